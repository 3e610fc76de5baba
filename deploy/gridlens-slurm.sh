#!/usr/bin/env bash
# Serves on one GPU of a cluster until the job's time is up. From a built checkout:
#     sbatch deploy/gridlens-slurm.sh [FLAG]...
# The job's output names the node and the port. Other users share the node, so it always asks for a token.
#SBATCH --job-name=gridlens
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=08:00:00
#SBATCH --signal=B:TERM@60
set -euo pipefail
daemon=${GRIDLENSD:-build/gridlensd}
export GRIDLENS_TOKENS=${GRIDLENS_TOKENS:-$HOME/.config/gridlens/tokens}

if [ ! -s "$GRIDLENS_TOKENS" ]; then
    echo "There is no token yet. Make one with:" >&2
    echo "    mkdir -p '${GRIDLENS_TOKENS%/*}' && $daemon --tokens '$GRIDLENS_TOKENS' --new-token NAME" >&2
    exit 1
fi
echo "gridlens is starting on ${SLURMD_NODENAME:-$HOSTNAME}" >&2
exec "$daemon" --listen 0.0.0.0:0 --drain 30 "$@"

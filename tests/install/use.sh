#!/usr/bin/env bash
# Uses a server as a newcomer would: the main job, kernels that need the toolkit's headers, and the explorer.
# It needs only curl, and gridlens on the PATH. CLIENT_PYTHON may name the Python of a venv with the wheel.
# Usage: use.sh              uses the server in GRIDLENS_URL, with GRIDLENS_TOKEN
#    or: use.sh COMMAND...   starts a server with the command, uses it, and stops it
set -euo pipefail
scratch=$(mktemp -d)
server=
trap 'if [ -n "$server" ]; then kill -TERM -- "-$server"; wait; fi; rm -r "$scratch"' EXIT

start() {
    touch "$scratch/log"
    GRIDLENS_LISTEN=127.0.0.1:0 setsid "$@" >"$scratch/log" 2>&1 </dev/null &
    server=$!
    until GRIDLENS_URL=$(grep -oP 'listening on \K\S+' "$scratch/log"); do
        kill -0 "$server" 2>/dev/null || { server= && cat "$scratch/log" && exit 1; }
        sleep 0.2
    done
    export GRIDLENS_URL
}

# Usage: expect TEXT COMMAND...
expect() {
    local output
    output=$("${@:2}" 2>&1) || true
    if [[ $output != *"$1"* ]]; then
        printf 'Expected "%s" from %s, but got:\n%s\n' "$1" "${*:2}" "${output:0:2000}" >&2
        exit 1
    fi
    echo "ok: $1 from ${*:2:3}"
}

call() {
    curl -sS --noproxy '*' ${GRIDLENS_TOKEN:+-H "Authorization: Bearer $GRIDLENS_TOKEN"} "$GRIDLENS_URL$1" "${@:2}"
}

# Usage: expect_collision HEADER VALUE. Two threads write each element, with a value that needs the header.
expect_collision() {
    local file=$scratch/${1##*/}.cu
    printf '#include <%s>\n__global__ void pairs(float *x) { x[threadIdx.x / 2] = %s; }\n' "$1" "$2" >"$file"
    expect '[collision]' gridlens check "$file" --grid 1 --block 32 --arg x:16
}

if [ $# -gt 0 ]; then start "$@"; fi
expect '"index":[0,2,4,1,3,5]' call /v1/map -d '{"grid": 2, "block": 3, "scheme": "thread_major"}'
expect '"norms":[5,3]' call /v1/norm -d '[[3, 4, 0], [1, -2, 2]]'
expect '"verdict":"ok"' call /v1/check -d '{"grid": 1, "block": 8, "args": [{"length": 8}],
    "source": "__global__ void fill(int *x) { x[threadIdx.x] = 1; }"}'
expect_collision cuda_fp16.h '__half2float(__uint2half_rn(threadIdx.x))'
expect_collision cooperative_groups.h 'cooperative_groups::this_thread_block().thread_rank()'
expect_collision cub/cub.cuh 'threadIdx.x + cub::BlockReduce<float, 32>().Sum(1.0f)'
expect 'assets/main.js' call /
expect 'import ' call /assets/main.js
expect 'function CodeMirror(' call /assets/codemirror/lib/codemirror.js
if [ -n "${CLIENT_PYTHON:-}" ]; then "$CLIENT_PYTHON" "$(dirname "$0")/use.py"; fi

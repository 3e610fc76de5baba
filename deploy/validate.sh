#!/usr/bin/env bash
# Checks the files in deploy/ and a live /metrics with their own tools. Run `make build` first.
# Everything that it starts listens on loopback, and ends with it.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy/dependencies.sh deploy
PATH=$PWD/.deps/kubernetes/bin:$PWD/.deps/promtool/usr/bin:$PATH:/usr/sbin
scratch=$(mktemp -d)
started=()
trap 'kill -KILL "${started[@]}" 2>/dev/null || true; rm -rf "$scratch"' EXIT

# Usage: start LOG COMMAND...
start() {
    "${@:2}" >"$scratch/$1" 2>&1 &
    started+=($!)
    disown
}

eventually() {
    for _ in {1..120}; do
        if "$@" >/dev/null 2>&1; then return; fi
        sleep 0.5
    done
    "$@"
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

echo "HAProxy"
haproxy -c -f deploy/haproxy.cfg

echo "systemd"
sed "s|/usr/local/bin|$PWD/build|" deploy/gridlens.service >"$scratch/gridlens.service"
complaints=$(systemd-analyze verify --man=no "$scratch/gridlens.service" 2>&1)
if grep gridlens <<<"$complaints"; then exit 1; fi
systemd-analyze security --offline=true --threshold=25 "$scratch/gridlens.service" | tail -n 1

echo "The Slurm script, outside Slurm, and its /metrics"
shellcheck deploy/gridlens-slurm.sh
export GRIDLENS_TOKENS=$scratch/tokens
token=$(build/gridlensd --new-token ada)
start gridlens.log deploy/gridlens-slurm.sh --listen "unix:$scratch/socket"
call=(curl -fsS --unix-socket "$scratch/socket" -H "Authorization: Bearer $token")
eventually "${call[@]}" http://localhost/v1/norm -d '[3, 4]'
"${call[@]}" http://localhost/metrics | promtool check metrics

echo "Kubernetes, by a real API server under the restricted Pod Security Standard"
store=http://127.0.0.1:$(free_port) port=$(free_port)
openssl genrsa -out "$scratch/key.pem" 2048 2>/dev/null
echo "$token,ada,1,system:masters" >"$scratch/users.csv"
start etcd.log etcd --data-dir "$scratch/etcd" --listen-client-urls "$store" --advertise-client-urls "$store" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)"
start api.log kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
    --endpoint-reconciler-type none --secure-port "$port" --cert-dir "$scratch" --token-auth-file "$scratch/users.csv" \
    --service-account-issuer gridlens --service-account-{key,signing-key}-file="$scratch/key.pem"
control=(kubectl --kubeconfig /dev/null --cache-dir "$scratch/cache" --server "https://127.0.0.1:$port" --token "$token"
    --certificate-authority "$scratch/apiserver.crt")
eventually "${control[@]}" label namespace default pod-security.kubernetes.io/warn=restricted
"${control[@]}" apply --dry-run=server --validate=strict --warnings-as-errors -f deploy/kubernetes.yaml
echo "All valid"

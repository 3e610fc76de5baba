#!/usr/bin/env bash
# Installs what is missing for a job, on Debian 12 and Ubuntu 24.04.
# Usage: dependencies.sh build|package|test|microhttpd|clean-tree|fuzz|lint|bench|deploy
#    or: dependencies.sh nvcc   (prints the compiler's path)
#
# System packages come from apt. Anything from conda-forge goes into .deps/ in the checkout.
set -euo pipefail
deps=$(cd "$(dirname "$0")/.." && pwd)/.deps
cuda_version=13.0
oldest_cuda=12.8

fail() {
    echo "dependencies.sh: $*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This system has no apt, so the build assumes the equivalents of: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq || true # one unreachable source need not stop the install
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

conda_client() {
    command -v micromamba || command -v mamba || command -v conda
}

# Usage: install_environment NAME PACKAGE...
install_environment() {
    local prefix=$deps/$1 client
    shift
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
    client=$(conda_client) || fail "$* come from conda-forge. Install micromamba, mamba or conda."
    echo "Installing $* into $prefix" >&2
    rm -rf "$prefix"
    "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
    echo "$*" >"$prefix/.packages"
}

has_nvrtc() {
    echo '#include <nvrtc.h>' | "$1" -E -x c++ - >/dev/null 2>&1
}

find_nvcc() {
    local nvcc version
    for nvcc in "${CUDACXX:-}" "$(command -v nvcc || true)" /usr/local/cuda/bin/nvcc \
        "/usr/local/cuda-$cuda_version/bin/nvcc" "$deps/cuda/bin/nvcc"; do
        [ -x "$nvcc" ] || continue
        version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
        if printf '%s\n' "$oldest_cuda" "$version" | sort -C -V && has_nvrtc "$nvcc"; then
            echo "$nvcc"
            return
        fi
    done
    return 1
}

# The compilers, the runtime library and their headers only. The driver is the machine owner's business.
install_cuda_from_nvidia() {
    local system architecture keyring suffix=${cuda_version/./-}
    # shellcheck disable=SC1091
    system=$(. /etc/os-release && echo "$ID${VERSION_ID//./}")
    architecture=$(uname -m | sed s/aarch64/sbsa/)
    install_packages ca-certificates curl
    keyring=$(mktemp -d)/cuda-keyring.deb
    curl -fsSL -o "$keyring" \
        "https://developer.download.nvidia.com/compute/cuda/repos/$system/$architecture/cuda-keyring_1.1-1_all.deb" ||
        fail "cannot reach NVIDIA's packages for $system. Install micromamba, or CUDA $oldest_cuda or later."
    as_root dpkg -i "$keyring"
    rm -r "$(dirname "$keyring")"
    install_packages "cuda-nvcc-$suffix" "cuda-cudart-dev-$suffix" "cuda-cccl-$suffix" "cuda-nvrtc-dev-$suffix"
}

install_cuda() {
    if find_nvcc >/dev/null; then
        return
    elif conda_client >/dev/null; then
        install_environment cuda "cuda-version=$cuda_version" cuda-nvcc-impl cuda-cudart-static cuda-cccl cuda-nvrtc-dev
    else
        install_cuda_from_nvidia
    fi
}

# Unpacked and not installed, because the package would start a Prometheus server.
unpack_promtool() {
    [ ! -x "$deps/promtool/usr/bin/promtool" ] || return 0
    mkdir -p "$deps/promtool"
    as_root apt-get update -qq || true
    (cd "$deps/promtool" && apt-get download -qq prometheus && dpkg-deb -x prometheus_*.deb . && rm prometheus_*.deb)
}

# Ubuntu ships Chromium only as a snap, so there the explorer's tests run if the PATH has it, and are skipped if not.
install_browser() {
    if grep -qx ID=debian /etc/os-release; then install_packages chromium chromium-driver; fi
}

install_packagers() {
    install_packages dpkg-dev file python3-build python3-setuptools python3-venv python3-wheel
}

# Only one test needs it, and that is skipped without it.
install_cuobjdump() {
    if ! command -v cuobjdump >/dev/null && conda_client >/dev/null; then
        install_environment cuobjdump "cuda-version=$cuda_version" cuda-cuobjdump
    fi
}

case ${1:-} in
nvcc) find_nvcc || fail "there is no CUDA compiler of version $oldest_cuda or later with NVRTC." ;;
build)
    install_packages build-essential cmake pkgconf python3 libmicrohttpd-dev libgnutls28-dev libjansson-dev \
        libseccomp-dev uthash-dev
    install_packages libcurl4-openssl-dev libcsv-dev libjs-codemirror # for the command line and the explorer
    install_cuda
    ;;
package) install_packagers ;;
test)
    install_packages curl haproxy libcmocka-dev openssl python3-numpy python3-pytest
    install_packages groff-base python3-jsonschema python3-pandas python3-selenium python3-urllib3 # for the clients
    install_browser
    install_packagers
    install_cuobjdump
    ;;
microhttpd) install_environment microhttpd libmicrohttpd=1.0 ;;
clean-tree) install_packages debootstrap git lintian systemd-container ;;
fuzz) install_packages clang-14 libclang-rt-14-dev ;;
lint)
    install_packages clang-format-14 clang-tidy-14 git mypy shellcheck
    install_packages libdragonbox-dev libsimdjson-dev # so that the benchmarks are compiled and checked too
    install_environment lint ruff=0.16
    install_environment lint-clients python=3.12 mypy numpy pandas-stubs urllib3 nodejs=22
    ;;
bench)
    install_packages curl libdragonbox-dev
    install_browser
    cupy=()
    if nvidia-smi -L >/dev/null 2>&1; then cupy=(cupy); fi
    install_environment bench python=3.12 fastapi-core orjson uvicorn httptools uvloop numpy simdjson \
        matplotlib-base selenium urllib3 "${cupy[@]}"
    ;;
deploy)
    install_packages curl haproxy openssl shellcheck systemd
    unpack_promtool
    install_environment kubernetes etcd kubernetes-client kubernetes-server
    ;;
*) fail "usage: dependencies.sh build|package|test|microhttpd|clean-tree|fuzz|lint|bench|deploy|nvcc" ;;
esac

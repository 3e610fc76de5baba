#!/usr/bin/env bash
# Proves the installation in new, minimal trees of Debian 12. Run it as root.
# Usage: clean_tree.sh [STEP]...      The default is: clone deb service
#
#   clone    clones HEAD, runs `make run`, `make package` and `make install`, deletes the clone, and uses the rest
#   test     clones HEAD and runs `make test`
#   deb      installs the .deb and the wheel with no toolkit in sight, uses them, upgrades, removes and purges
#   service  boots systemd, and does the same with the .deb's service
#
# PACKAGES    where `clone` leaves the .deb and the wheel, and the other steps find them. The default is build/packages
# MIRROR      Debian's archive, if debootstrap's own will not do
# COPY        files that each tree gets from this machine, such as a proxy's settings for apt
#
# The trees also get this machine's local certificates, proxy variables and micromamba. Without micromamba the toolkit
# comes from NVIDIA's apt repository.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
"$root/deploy/dependencies.sh" clean-tree
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$work"' EXIT
packages=$(realpath -m "${PACKAGES:-$root/build/packages}")

make_base() {
    debootstrap --variant=minbase bookworm "$work/base" ${MIRROR:+"$MIRROR"} >"$work/log" || { tail "$work/log" && exit 1; }
    local file
    for file in /usr/local/share/ca-certificates /etc/hosts ${COPY:-}; do
        if [ -e "$file" ]; then cp -rL --parents "$file" "$work/base"; fi
    done
    if file=$(command -v micromamba); then cp "$file" "$work/base/usr/local/bin/"; fi
    cp -r "$root/tests/install" "$work/base/checks"
    git clone -q --bare "$root" "$work/gridlens.git"
}

# Usage: enter TREE ARGUMENT-OF-NSPAWN...
enter() {
    local name settings=()
    for name in http_proxy https_proxy no_proxy; do
        if [ -n "${!name:-}" ]; then settings+=("--setenv=$name=${!name}"); fi
    done
    SYSTEMD_NSPAWN_TMPFS_TMP=0 systemd-nspawn --quiet --register=no --keep-unit --console=pipe --resolv-conf=copy-host --link-journal=no \
        --system-call-filter='landlock_create_ruleset landlock_add_rule landlock_restrict_self' \
        --directory="$work/$1" "${settings[@]}" "${@:2}" </dev/null
}

run_step() {
    local inside=(--as-pid2 /checks/steps.sh) source=(--bind-ro="$work/gridlens.git:/srv/gridlens.git")
    case $1 in
    clone)
        mkdir -p "$packages"
        enter "$1" "${source[@]}" --bind="$packages:/packages" "${inside[@]}" clone
        ;;
    test) enter "$1" "${source[@]}" "${inside[@]}" test ;;
    deb)
        lintian --fail-on error,warning "$packages"/*.deb
        enter "$1" --bind-ro="$packages:/packages" "${inside[@]}" deb
        ;;
    service)
        # With a network of its own, so that it can take the unit's port.
        enter "$1" --bind-ro="$packages:/packages" "${inside[@]}" before_boot
        enter "$1" --bind-ro="$packages:/packages" --private-network --boot >"$work/log" 2>&1 || cat "$work/log"
        cat "$work/$1/service.log"
        [ -e "$work/$1/service.passed" ]
        ;;
    esac
}

if [ $# = 0 ]; then set -- clone deb service; fi
for step; do
    [[ $step =~ ^(clone|test|deb|service)$ ]] || { echo "The steps are clone, test, deb and service." >&2 && exit 2; }
done
make_base
for step; do
    SECONDS=0
    cp -a "$work/base" "$work/$step"
    run_step "$step"
    rm -rf --one-file-system "${work:?}/$step"
    echo "== $step passed in $SECONDS s"
done

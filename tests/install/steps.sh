#!/usr/bin/env bash
# The steps of clean_tree.sh that run inside a tree. They change the whole system, so they run nowhere else.
set -euo pipefail
[ "$0" = /checks/steps.sh ] || { echo "Run clean_tree.sh." >&2 && exit 2; }
trap 'echo "Failed on line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
export DEBIAN_FRONTEND=noninteractive
tokens=/etc/gridlens/tokens

apt_get() {
    apt-get -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@" >/apt.log 2>&1 || { cat /apt.log && false; }
}

as_nobody() {
    setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
}

# As a user with sudo, in a home folder that others cannot enter.
as_builder() {
    runuser -u builder -- bash -ec "cd; $1"
}

clone() {
    apt_get install ca-certificates curl git make sudo
    useradd --create-home builder
    chmod 700 /home/builder
    printf 'builder ALL=(ALL) NOPASSWD: ALL\nDefaults env_keep += "*_proxy"\nDefaults !fqdn\n' >/etc/sudoers.d/builder
    git config --system safe.directory /srv/gridlens.git
    as_builder 'git clone -q file:///srv/gridlens.git'
}

step_clone() {
    clone
    # shellcheck disable=SC2016
    as_builder 'cd gridlens; PATH=$PWD/build:$PATH /checks/use.sh make run'
    as_builder 'cd gridlens; make package install >../log 2>&1 || { cat ../log; false; }'
    cp /home/builder/gridlens/build/packages/*.{deb,whl} /packages/
    rm -rf /home/builder /usr/local/cuda*
    as_nobody /checks/use.sh gridlensd
    /usr/local/lib/gridlens/prepare-service
    grep -Fx 'ExecStart="/usr/local/bin/gridlensd"' /usr/local/lib/systemd/system/gridlens.service
}

step_test() {
    clone
    as_builder 'cd gridlens; make test'
}

use_wheel() {
    apt_get install python3-venv python3-numpy python3-urllib3
    python3 -m venv --system-site-packages /opt/venv
    /opt/venv/bin/pip install -q --no-index /packages/*.whl
    CLIENT_PYTHON=/opt/venv/bin/python as_nobody /checks/use.sh gridlensd
}

leftovers() {
    find /usr /etc /var/lib /run -ipath '*gridlens*' -not -path '/var/lib/dpkg/*' -not -path '/run/host/*' "$@"
}

# As with a package without headers, and a conda environment that has them.
use_headers_of_cuda_home() {
    local own=/usr/lib/gridlens/cuda/include target
    target=/opt/conda/targets/$(uname -m | sed s/aarch64/sbsa/)-linux
    mkdir -p /opt/conda/include "$target"
    mv $own "$target"
    CUDA_HOME=/opt/conda as_nobody /checks/use.sh gridlensd
    mv "$target/include" $own
}

step_deb() {
    apt_get install /packages/*.deb curl
    test -z "$(dpkg --verify gridlens)"
    test -s /usr/share/man/man1/gridlensd.1.gz
    as_nobody /checks/use.sh gridlensd
    use_headers_of_cuda_home
    use_wheel

    [ "$(stat -c '%a %U:%G' $tokens)" = "640 root:gridlens" ]
    gridlensd --tokens $tokens --new-token ada >/dev/null
    cp $tokens /kept
    apt_get install --reinstall /packages/*.deb
    cmp $tokens /kept
    apt_get remove gridlens
    cmp $tokens /kept
    [ -z "$(leftovers -not -path '/etc/gridlens*')" ]
    apt_get purge gridlens
    [ -z "$(leftovers)" ]
}

step_before_boot() {
    apt_get install systemd curl procps /packages/*.deb
    apt_get purge gridlens # which leaves what it depends on, for a boot without a network
    cat >/etc/systemd/system/check.service <<'END'
[Unit]
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=exec
ExecStart=/checks/steps.sh service
RuntimeMaxSec=900
StandardOutput=file:/service.log
[Install]
WantedBy=multi-user.target
END
    systemctl --quiet enable check.service
}

await_service() {
    curl -fs --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null "$GRIDLENS_URL/readyz"
}

service_is() {
    [ "$(systemctl show --value --property=ActiveState gridlens)" = "$1" ]
}

step_service() {
    trap 'journalctl --no-pager --lines=8 --unit=gridlens' EXIT
    export GRIDLENS_URL=http://127.0.0.1:8470 GRIDLENS_TOKEN
    dpkg --install /packages/*.deb
    service_is inactive
    systemctl enable --now gridlens
    await_service
    curl -sS "$GRIDLENS_URL/v1/devices" | grep -F -- --new-token

    GRIDLENS_TOKEN=$(gridlensd --tokens $tokens --new-token ada)
    systemctl reload gridlens
    until gridlens devices >/dev/null 2>&1; do sleep 0.2; done
    /checks/use.sh
    local before
    before=$(systemctl show --value --property=MainPID gridlens)
    [ "$(ps -o user= -p "$before")" = gridlens ]
    grep -E ' /home .*inaccessible|inaccessible.* /home ' "/proc/$before/mountinfo"

    dpkg --install /packages/*.deb
    await_service
    [ "$(systemctl show --value --property=MainPID gridlens)" != "$before" ]
    gridlens devices >/dev/null

    dpkg --remove gridlens
    service_is inactive
    [ -z "$(pgrep --uid gridlens || true)" ]
    dpkg --purge gridlens
    [ -z "$(leftovers)" ]
    touch /service.passed
}

"step_$1"

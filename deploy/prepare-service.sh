#!/bin/sh
# Makes the user and the files that gridlens.service needs, and leaves alone those that exist. Run it as root.
set -eu
PATH=$PATH:/usr/sbin
folder=/etc/gridlens

getent group gridlens >/dev/null || groupadd --system gridlens
getent passwd gridlens >/dev/null ||
    useradd --system --gid gridlens --home-dir /nonexistent --shell /usr/sbin/nologin gridlens

[ -d $folder ] || install -d -m 755 $folder
[ -e $folder/tokens ] || install -m 640 -g gridlens /dev/null $folder/tokens
[ -e $folder/environment ] || install -m 644 /dev/stdin $folder/environment <<'END'
# Settings of gridlens.service, which `man gridlensd` lists. After a change: systemctl restart gridlens
# The group gridlens must be able to read any file that is named here.
#GRIDLENS_LISTEN=0.0.0.0:8470
#GRIDLENS_TLS_CERT=/etc/gridlens/chain.pem
#GRIDLENS_TLS_KEY=/etc/gridlens/key.pem
END

if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi

[ -s $folder/tokens ] || cat <<END
To use gridlens by yourself, run gridlensd and open http://127.0.0.1:8470. To run it as a service:
    sudo gridlensd --tokens $folder/tokens --new-token NAME
    sudo systemctl enable --now gridlens
END

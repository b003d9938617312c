#!/bin/sh
# Installs Dovecot's IMAP server if it is missing. The tests start their own, so its service is kept from starting.
set -eu
PATH="$PATH:/usr/sbin"
if command -v dovecot >/dev/null && [ -x /usr/lib/dovecot/imap ]; then exit 0; fi
command -v apt-get >/dev/null || { echo "Install Dovecot 2.3 with its IMAP server, and run this again." >&2; exit 1; }
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
# The packaged service would listen on every interface.
if [ -d /run/systemd/system ]; then $sudo systemctl mask --quiet dovecot.service dovecot.socket; fi
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends dovecot-imapd >/dev/null

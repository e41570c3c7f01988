#!/bin/sh
# Usage: AGENTS=DIR [STATE=DIR] [KEEP=DIR:DIR] jail.sh COMMAND...
#
# Runs COMMAND with a scrubbed environment in fresh network (loopback only), mount, pid and uts
# namespaces. /tmp, /run, the home directories and system-wide agent configuration are hidden.
# Everything started inside ends when COMMAND ends.
#
#   AGENTS  what install.sh made; its programs are on PATH
#   STATE   its home/ and demo/ appear as /home/user and /tmp/demo, and so outlive the jail
#   KEEP    more directories that stay visible, such as the checkout and Python
set -eu
: "${AGENTS:?set AGENTS to the directory that install.sh made}"
[ "$(id -u)" = 0 ] && as_root= || as_root=--map-root-user
exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin AGENTS="$AGENTS" STATE="${STATE:-}" KEEP="${KEEP:-}" \
  unshare $as_root --net --mount --uts --pid --fork --kill-child --mount-proc sh -euc '
    ip link set lo up
    hostname demo
    IFS=:
    mount -t tmpfs tmpfs /run
    show() { mkdir -p "$2"; mount --bind "$1" "$2"; }
    for kept in $AGENTS $KEEP $STATE; do show "$kept" "/run/kept$kept"; done
    for hidden in /tmp /home /root /etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode; do
      if [ -d "$hidden" ]; then mount -t tmpfs tmpfs "$hidden"; fi
    done
    mkdir -p /home/user /tmp/demo
    if [ -n "$STATE" ]; then
      show "/run/kept$STATE/home" /home/user
      show "/run/kept$STATE/demo" /tmp/demo
    fi
    for kept in $AGENTS $KEEP; do show "/run/kept$kept" "$kept"; done
    cd /tmp/demo
    exec env -i PATH="$AGENTS/node_modules/.bin:$AGENTS/node/bin:/usr/bin:/bin" HOME=/home/user \
      LANG=C.UTF-8 TERM=xterm-256color COLORTERM=truecolor SHELL=/bin/bash USER=user \
      DO_NOT_TRACK=1 METADATA_SERVER_DETECTION=none AWS_EC2_METADATA_DISABLED=true "$@"
  ' jail "$@"

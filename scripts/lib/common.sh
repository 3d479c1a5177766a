# shellcheck shell=bash
# Names and helpers that the scripts share. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
state=$root/.gate

# The private engine and the downloaded tools belong to the machine, not to one clone. The paths are short because
# they hold Unix sockets.
private_home=${GATE_PRIVATE_HOME:-/var/lib/buildgate}
private_run=${GATE_PRIVATE_RUN:-/run/buildgate}
private_netns=$(basename "$private_run")
private_host=unix://$private_run/docker.sock

say() { printf '==> %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
have() { command -v "$1" >/dev/null 2>&1; }

# wait_for SECONDS COMMAND... retries the command until it succeeds.
wait_for() {
  local until=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < until)) || return 1
    sleep 0.2
  done
}

# stop_recorded PIDFILE NAME ends the process that PIDFILE names, if it still runs the program NAME.
stop_recorded() {
  local pid
  pid=$(cat "$1" 2>/dev/null) || return 0
  if [ "$(cat "/proc/$pid/comm" 2>/dev/null)" = "$2" ]; then
    kill "$pid"
    wait_for 60 has_ended "$pid" || die "$2 (process $pid) did not stop"
  fi
  rm -f "$1"
}
has_ended() { ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"; }

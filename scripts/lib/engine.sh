# shellcheck shell=bash
# A private Docker engine, for a machine that has none. It lives in its own network namespace, so it changes nothing in
# the host's network and reaches nothing outside.

engine_answers() { have docker && docker version --format '{{.Server.Version}}' >/dev/null 2>&1; }

start_private_engine() {
  export DOCKER_HOST=$private_host
  engine_answers && return
  [ "$(uname -s)" = Linux ] && [ "$(id -u)" = 0 ] ||
    die "no Docker engine answers: start one, or run this as root on Debian to get a private one"
  need_debian dockerd docker.io
  need_debian docker docker-cli # a package of its own since Debian 13
  need_debian ip iproute2
  say "starting a private Docker engine (data in $private_home/engine; 'make down' stops it)"
  mkdir -p "$private_run" "$private_home/engine"
  if ! nsenter "--net=/var/run/netns/$private_netns" true 2>/dev/null; then
    ip netns delete "$private_netns" 2>/dev/null || true
    ip netns add "$private_netns"
  fi
  ip -n "$private_netns" link set lo up
  stop_recorded "$private_run/docker.pid" dockerd
  # After a crash, a new engine would wait in vain for the old one's containerd.
  stop_recorded "$private_run/exec/containerd/containerd.pid" containerd
  echo '{}' >"$private_run/daemon.json"
  # nsenter, because `ip netns exec` would hide the cgroup mounts.
  setsid nsenter "--net=/var/run/netns/$private_netns" dockerd --config-file "$private_run/daemon.json" \
    --data-root "$private_home/engine" --exec-root "$private_run/exec" --pidfile "$private_run/docker.pid" \
    -H "$private_host" </dev/null >"$private_run/docker.log" 2>&1 &
  wait_for 90 engine_answers || die "the engine did not start: $(tail -n 5 "$private_run/docker.log")"
}

stop_private_engine() {
  [ -e "$private_run/docker.pid" ] || return 0
  say "stopping the private Docker engine"
  stop_recorded "$private_run/docker.pid" dockerd
  ip netns delete "$private_netns" 2>/dev/null || true
}

# shellcheck shell=bash
# A second engine on this machine, with its own folders and network namespace. One runs at a time.

local_netns=buildgate-engines
local_run=/run/$local_netns
local_home=${private_home:?}/engines
local_host=unix://$local_run/engine.sock

# start_local_engine userns|podman
start_local_engine() {
  stop_local_engine
  need_debian ip iproute2
  mkdir -p "$local_run" "$local_home"
  ip netns add "$local_netns"
  ip -n "$local_netns" link set lo up
  local command
  if [ "$1" = podman ]; then
    need_debian podman podman runc
    command=(
      podman --root "$local_home/podman" --runroot "$local_run/run" --tmpdir "$local_run/tmp" --runtime runc
      --network-config-dir "$local_run/networks" --cgroup-manager cgroupfs --events-backend none
      system service --time 0 "$local_host"
    )
  else
    need_debian dockerd docker.io
    echo '{}' >"$local_run/daemon.json"
    # With "default", Docker adds the user dockremap to this machine, and a range for it to /etc/subuid.
    command=(
      dockerd --config-file "$local_run/daemon.json" --userns-remap default --data-root "$local_home/userns"
      --exec-root "$local_run/exec" --pidfile "$local_run/dockerd.pid" -H "$local_host"
    )
  fi
  # nsenter, because `ip netns exec` would hide the cgroup mounts. Podman's monitor writes a file, oom, where it starts.
  # The engine's own mounts stay in a mount namespace that ends with it.
  nsenter "--wd=$local_run" "--net=/var/run/netns/$local_netns" unshare --mount --propagation slave \
    "${command[@]}" </dev/null >"$local_run/log" 2>&1 &
  echo $! >"$local_run/${command[0]}.started"
  DOCKER_HOST=$local_host wait_for 90 engine_answers || die "$1 did not start: $(tail -n 5 "$local_run/log")"
}

# The namespace is made for the engine alone, so every process in it is the engine's.
local_helpers() { ip netns pids "$local_netns" 2>/dev/null || true; }
local_helpers_ended() { [ -z "$(local_helpers)" ]; }

stop_local_engine() {
  stop_recorded "$local_run/podman.started" podman
  stop_recorded "$local_run/dockerd.started" dockerd
  # Podman's monitors outlive it. Each runs a clean-up when its container ends, which writes to its folders again.
  if ! wait_for 30 local_helpers_ended; then
    local_helpers | xargs -r kill -KILL || true
    wait_for 30 local_helpers_ended || die "the engine left processes behind: $(local_helpers | xargs)"
  fi
  ip netns delete "$local_netns" 2>/dev/null || true
  rm -rf "$local_run" "$local_home"
}

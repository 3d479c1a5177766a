#!/usr/bin/env bash
# Starts one engine in the guest, and runs the tests on it. Only those of the rootless engines run as another user.
set -euo pipefail
export HOME=/root

as_tester() { runuser -u tester -- env XDG_RUNTIME_DIR=/run/user/1000 HOME=/home/tester "$@"; }

# start_session gives a user a systemd of their own. Debian delegates the cpu, memory and pids controllers to that.
start_session() {
  useradd --create-home --uid 1000 tester
  loginctl enable-linger tester
  systemctl start user@1000.service
}

await_engine() {
  for _ in $(seq 120); do
    ! "$@" docker version >/dev/null 2>&1 || return 0
    sleep 1
  done
  journalctl -n 30 --no-pager
  return 1
}

run=(env)
case $1 in
docker) ;;
gvisor)
  runsc install -- --network=none # without that, it starts no container on this kernel
  systemctl restart docker
  await_engine env
  docker load -q -i /kit/image.tar
  # It cannot pass the checks. The test is that doctor says so.
  said=$(GATE_RUNTIME=runsc GATE_TOOLCHAINS=go GATE_IMAGE_GO=$(cat /kit/image-name) /kit/bin/gate doctor) || true
  echo "$said"
  grep -q '^FAULT.*gVisor.*set GATE_RUNTIME=runc' <<<"$said"
  echo "all tests passed"
  exit
  ;;
rootless-docker)
  start_session
  as_tester systemd-run --user --property Delegate=yes --setenv PATH=/usr/sbin:/usr/bin /usr/share/docker.io/contrib/dockerd-rootless.sh
  run=(as_tester DOCKER_HOST=unix:///run/user/1000/docker.sock)
  ;;
rootless-podman)
  # One test gives a container a network. For that, pasta copies the machine's route, which here leads nowhere.
  ip link add nowhere type veth peer name nowhere-else
  ip address add 192.0.2.2/24 dev nowhere
  ip link set nowhere-else up
  ip link set nowhere up
  ip route add default via 192.0.2.1
  start_session
  # Started by its socket, it would end whenever it is idle, and an emulated start takes longer than the gate waits.
  as_tester mkdir -p /run/user/1000/podman
  as_tester systemd-run --user --property Delegate=yes podman system service --time 0 unix:///run/user/1000/podman/podman.sock
  run=(as_tester DOCKER_HOST=unix:///run/user/1000/podman/podman.sock)
  ;;
esac
await_engine "${run[@]}"
"${run[@]}" /kit/suite.sh load
echo "all tests passed"

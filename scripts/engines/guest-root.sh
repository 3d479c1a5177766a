# shellcheck shell=bash
# The root file system of a QEMU guest: Debian 13 with cgroup v2, Docker, Podman and gVisor.

guest_root=${private_home:?}/guest/root

make_guest_root() {
  [ ! -e "$guest_root/.complete" ] || return 0
  need_debian debootstrap debootstrap
  update_apt
  local release packages=(
    systemd-sysv udev dbus dbus-user-session libpam-systemd linux-image-cloud-amd64 initramfs-tools kmod iptables iproute2
    docker.io docker-cli podman crun runsc rootlesskit slirp4netns passt uidmap
  )
  # shellcheck source=/dev/null
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  say "making the guest's root with debootstrap, in $guest_root"
  rm -rf "$guest_root"
  mkdir -p "$guest_root"
  # In its own mount namespace, so that an interrupted run leaves nothing mounted.
  unshare --mount debootstrap --variant=minbase "--include=$(IFS=, && echo "${packages[*]}")" \
    trixie "$guest_root" "$(debian_mirror "$release")" >"${state:?}/guest-root.log" 2>&1 ||
    die "debootstrap failed: $(tail -n 5 "$state/guest-root.log")"
  rm -rf "$guest_root"/var/cache/apt/archives/*.deb "$guest_root"/var/lib/apt/lists/*
  touch "$guest_root/.complete"
}

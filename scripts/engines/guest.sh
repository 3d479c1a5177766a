# shellcheck shell=bash
# Runs the kit in a QEMU guest with no network. The processor is emulated, which works anywhere and is slow.

# run_in_guest KIT ENGINE
run_in_guest() {
  need_debian qemu-system-x86_64 qemu-system-x86
  make_guest_root
  local disk=$1.img log=${state:?}/guest-$2.log
  rm -rf "${guest_root:?}/kit"
  cp -r "$1" "$guest_root/kit"
  chmod 755 "$guest_root/kit"
  cat >"$guest_root/etc/systemd/system/kit.service" <<END
[Unit]
After=multi-user.target
[Service]
ExecStart=/kit/in-guest.sh $2
ExecStopPost=/sbin/poweroff -f
StandardOutput=tty
TTYPath=/dev/ttyS0
END
  mkfs.ext4 -q -F -d "$guest_root" "$disk" 8G >/dev/null
  rm -rf "${guest_root:?}/kit"
  # A plain processor, since emulated vector instructions are slower than the code that they replace.
  qemu-system-x86_64 -m 4096 -smp 2 -cpu qemu64,+popcnt,+ssse3,+sse4.1,+sse4.2 -accel tcg,thread=multi -nographic -nic none -no-reboot \
    -kernel "$guest_root"/boot/vmlinuz-* -initrd "$guest_root"/boot/initrd.img-* \
    -append 'root=/dev/vda rw console=ttyS0 quiet mitigations=off systemd.wants=kit.service systemd.mask=serial-getty@ttyS0.service' \
    -drive "file=$disk,format=raw,if=virtio,cache=unsafe" </dev/null | tee "$log" || true
  rm -f "$disk"
  grep -q '^all tests passed' "$log"
}

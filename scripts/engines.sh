#!/usr/bin/env bash
# Runs the tests that depend on the engine, on engines that it starts itself. It needs root on Debian.
#   engines.sh [ENGINE...]   by default all of them; RUN is a regular expression that picks tests
# here:     docker userns podman
# in QEMU:  guest-docker guest-rootless-docker guest-rootless-podman guest-gvisor
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
for part in lib/install lib/engine lib/bases engines/local engines/guest-root engines/guest; do
  # shellcheck source=/dev/null
  . "$root/scripts/$part.sh"
done
# shellcheck source=/dev/null
. "$state/env"

[ "$(id -u)" = 0 ] || die "starting other engines needs root"
[ $# -gt 0 ] || set -- docker userns podman guest-docker guest-rootless-docker guest-rootless-podman guest-gvisor
image=${GATE_IMAGE_GO:-buildgate/go-build:latest}

# The kit is all that the tests need on a machine with no Go and no checkout.
kit=$(mktemp -d /tmp/gate-kit.XXXXXX)
trap 'stop_local_engine; rm -rf "$kit"' EXIT
say "building the tests"
mkdir -p "$kit/bin" "$kit/test/engines" "$kit/test/programs" "$kit/internal/sandbox" "$kit/internal/toolchain"
(cd "$root" && export CGO_ENABLED=0 && go build -o "$kit/bin/" ./cmd/gate &&
  go test -c -o "$kit/bin/" ./test/engines ./internal/sandbox ./internal/toolchain)
cp -r "$root/test/programs/testdata" "$kit/test/programs/"
cp -r "$root/internal/toolchain/testdata" "$kit/internal/toolchain/"
cp "$root"/scripts/engines/{suite,in-guest}.sh "$kit/"
echo "$image" >"$kit/image-name"
echo "${RUN:-.}" >"$kit/run"
docker save -o "$kit/image.tar" "$image"
chmod -R a+rX "$kit"

failed=()
for engine in "$@"; do
  say "$engine"
  case $engine in
  docker) "$kit/suite.sh" || failed+=("$engine") ;;
  userns | podman)
    start_local_engine "$engine"
    DOCKER_HOST=${local_host:?} "$kit/suite.sh" load || failed+=("$engine")
    stop_local_engine
    ;;
  guest-docker | guest-rootless-docker | guest-rootless-podman | guest-gvisor)
    run_in_guest "$kit" "${engine#guest-}" || failed+=("$engine")
    ;;
  *) die "there is no engine $engine; see the top of $0" ;;
  esac
done
[ ${#failed[@]} = 0 ] || die "the tests failed on: ${failed[*]}"
say "the tests passed on: $*"

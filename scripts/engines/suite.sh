#!/usr/bin/env bash
# Runs the kit's tests on the engine at DOCKER_HOST. With "load", it first gives that engine the image.
set -euo pipefail
cd "$(dirname "$0")"
GATE_IMAGE_GO=$(cat image-name)
export GATE_IMAGE_GO TEST_BINARIES=$PWD/bin
[ "${1:-}" != load ] || docker load -q -i image.tar

run=$(cat run)
failed=0
# tests FOLDER SUBTESTS [SKIP]
tests() {
  (cd "$1" && "$TEST_BINARIES/$(basename "$1").test" -test.v -test.parallel 2 -test.timeout 3h -test.run "($run)$2" -test.skip "${3:-}") 2>&1 |
    grep --line-buffered -v '^=== ' || failed=1
}
tests test/engines ''
# These two read Docker's own report on a container, and listen on its bridge. `make test` runs them.
tests internal/sandbox '' 'TestTheEngineReportsTheBoundary|TestASandboxCannotReachAListener'
tests internal/toolchain '/^go$'
exit $failed

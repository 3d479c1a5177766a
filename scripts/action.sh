#!/usr/bin/env bash
# The steps of action.yml. They leave the job's PATH, variables and Go as they are: all that they make is in RUNNER_TEMP.
#   action.sh install  builds gate and, unless a service does the building, its images
#   action.sh build    builds what the action's inputs name
set -euo pipefail

own=$RUNNER_TEMP/buildgate
gate=$own/gate

install_gate() {
  local toolchains
  # Since 1.21, Go fetches the version that go.mod names.
  if ! [[ $(GOTOOLCHAIN=local go version 2>/dev/null) =~ go1\.([0-9]+) && ${BASH_REMATCH[1]} -ge 21 ]]; then
    fail "the action needs Go 1.21 or later on the PATH; set one up before it, and any older Go after it"
  fi
  # The job's own settings, such as GOOS, are for its own code.
  (cd "$GITHUB_ACTION_PATH" && env -u GOOS -u GOARCH -u GOEXPERIMENT GOTOOLCHAIN=auto GOFLAGS=-modcacherw GOWORK=off CGO_ENABLED=0 \
    GOPATH="$own/go" XDG_CACHE_HOME="$own/cache" go build -trimpath -o "$gate" ./cmd/gate)
  IFS=', ' read -r -a toolchains <<<"${GATE_TOOLCHAINS:-dotnet}"
  [ -n "${GATE_URL:-}" ] || "$gate" image build "${toolchains[@]}"
}

build() {
  local flags files=() file since
  read -r -a flags <<<"${INPUT_ARGS//[$'\r\n']/ }"
  if [ -z "$INPUT_CHANGED_SINCE" ]; then
    files=("$INPUT_PATH")
  elif since=$(git merge-base -- "$INPUT_CHANGED_SINCE" HEAD); then
    flags+=(--changed)
    [ -d "$INPUT_PATH" ] || fail "with changed-since, path must be a folder"
    git diff -z --name-only --no-renames --relative "$since" -- "$INPUT_PATH" >"$RUNNER_TEMP/buildgate-changed"
    while IFS= read -r -d '' file; do files+=("$file"); done <"$RUNNER_TEMP/buildgate-changed"
  else
    fail "changed-since names no commit that shares history with this one; check out with fetch-depth: 0"
  fi
  [ -n "$INPUT_SARIF_FILE" ] || exec "$gate" build --format github "${flags[@]}" -- "${files[@]}"
  mkdir -p "$(dirname "$INPUT_SARIF_FILE")"
  exec "$gate" build --format sarif --repository-paths "${flags[@]}" -- "${files[@]}" >"$INPUT_SARIF_FILE"
}

fail() {
  echo "::error title=buildgate::$1"
  exit 2
}

case ${1:-} in
install) install_gate ;;
build) build ;;
*) fail "usage: $0 install | build" ;;
esac

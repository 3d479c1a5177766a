#!/usr/bin/env bash
# The steps of action.yml.
#   action.sh install  builds gate for the job's later steps and, unless a service does the building, its images
#   action.sh build    builds what the action's inputs name
set -euo pipefail

install_gate() {
  local bin=$RUNNER_TEMP/buildgate toolchains
  (cd "$GITHUB_ACTION_PATH" && CGO_ENABLED=0 go build -trimpath -o "$bin/" ./cmd/gate)
  echo "$bin" >>"$GITHUB_PATH"
  IFS=', ' read -r -a toolchains <<<"${GATE_TOOLCHAINS:-dotnet}"
  [ -n "${GATE_URL:-}" ] || "$bin/gate" image build "${toolchains[@]}"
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
  [ -n "$INPUT_SARIF_FILE" ] || exec gate build --format github "${flags[@]}" -- "${files[@]}"
  mkdir -p "$(dirname "$INPUT_SARIF_FILE")"
  exec gate build --format sarif --repository-paths "${flags[@]}" -- "${files[@]}" >"$INPUT_SARIF_FILE"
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

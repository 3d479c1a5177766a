#!/usr/bin/env bash
# Builds the release archives and their checksums: dist.sh VERSION FOLDER [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
shift 2
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

umask 022
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
archives=()
for target in "$@"; do
  name=buildgate_${version}_${target/\//_}
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath \
    -ldflags "-s -X $(go list -m)/internal/version.release=$version" -o "$stage/$name/" ./cmd/gate ./cmd/gate-api ./cmd/gate-worker
  cp -R LICENSE README.md docs "$stage/$name/"
  tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  archives+=("$name.tar.gz")
done
cd "$out"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi | tee SHA256SUMS

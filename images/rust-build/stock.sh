#!/bin/sh
# Compiles the usual crates while the image is built. Cargo's builds start from a copy of /opt/gate/target, and a file with
# no manifest links to /opt/gate/stock. A base image without /opt/packages gets none.
set -eu
mkdir -p /opt/gate/stock /opt/gate/target /opt/packages
[ -n "$(ls /opt/packages)" ] || exit 0
crates="itertools rand regex serde serde_json"

mkdir -p /tmp/crates /tmp/work/src
for crate in /opt/packages/*; do
  echo '{"files": {}}' >"$crate/.cargo-checksum.json" # the gate leaves the checksums out of lock files too
  ln -s "$crate" /tmp/crates/
done
cd /tmp/work
touch src/lib.rs
{
  printf '[package]\nname = "stock"\nedition = "2021"\n[features]\ndefault = ["serde/derive"]\n[dependencies]\n'
  for crate in $crates; do echo "$crate = \"*\""; done
} >Cargo.toml
CARGO_HOME=/tmp/cargo /opt/gate/cargo --config /opt/gate/config.toml build
cp -a .gate-bin/target/. /opt/gate/target
for crate in $crates; do ln -s /opt/gate/target/debug/deps/"lib$crate"-*.rlib "/opt/gate/stock/lib$crate.rlib"; done
chmod -R a+rX,go-w /opt/gate /opt/packages
rm -r /tmp/crates /tmp/work /tmp/cargo

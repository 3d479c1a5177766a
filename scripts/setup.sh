#!/usr/bin/env bash
# Gets what the make targets need, and writes .gate/env. It is quick when all is there.
#   setup.sh demo     an engine, the base images and the default toolchain's image
#   setup.sh image    the same for each of TOOLCHAINS: names with commas between, or all. It is remembered
#   setup.sh stack    those, and compose
#   setup.sh service  those, and a Redis server on this machine
#   setup.sh test     those, two browsers, the clients' tools and two real NuGet packages
#   setup.sh lint     only golangci-lint, shellcheck, ESLint, TypeScript, ruff, mypy and javac
#   setup.sh down     stops the private engine, if there is one
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
for part in install engine bases language-bases; do
  # shellcheck source=/dev/null
  . "$root/scripts/lib/$part.sh"
done

umask 022
tools=$state/tools
[ "$(id -u)" != 0 ] || tools=$private_home/tools
mkdir -p "$state" "$tools/bin"
export PATH=$tools/bin:$PATH
settings=()

find_engine() {
  if [ "${DOCKER_HOST:-}" != "$private_host" ] && engine_answers; then return; fi
  start_private_engine
  settings+=("DOCKER_HOST=$private_host" "GATE_ENGINE_NETNS=/var/run/netns/$private_netns")
}

pinned() { sed -n "s/^ARG $1=//p" "$root/images/dotnet-build/Dockerfile"; }

# base SETTING OFFICIAL LOCAL MAKE... names a base image: the user's choice, else the official one where the engine has
# it or can pull it, else LOCAL, which the command MAKE... makes.
base() {
  local setting=$1 official=$2 local=$3 image=${!1:-}
  shift 3
  if [ -z "$image" ] || [[ $image == buildgate/base-* ]]; then
    if has_image "$official"; then
      image=$official
    elif ! has_image "$local" && [ "${DOCKER_HOST:-}" != "$private_host" ] && docker pull "$official" >&2; then
      image=$official
    else
      image=$local
      has_image "$local" || [ "$(id -u)" = 0 ] ||
        die "$official cannot be pulled: set $setting to an image that you have, or run this as root on Debian to make one"
      mkdir -p "$private_home" 2>/dev/null || true
      "$@"
    fi
  fi
  settings+=("$setting=$image")
}

sdk() {
  local setting=$1 official version
  official=$(pinned "$2")
  version=${official##*:}
  base "$setting" "$official" "buildgate/base-$3:$version" "$3_base" "buildgate/base-$3:$version" "$version"
}

write_env() {
  {
    echo "# Written by 'make setup'. Source it before you run the commands in bin."
    # shellcheck disable=SC2016 # expanded when the file is sourced
    printf 'export PATH=%q:"$PATH"\n' "$tools/bin"
    local setting
    for setting in ${settings[@]+"${settings[@]}"}; do printf 'export %s=%q\n' "${setting%%=*}" "${setting#*=}"; done
  } >"$state/env.new"
  mv "$state/env.new" "$state/env"
}

# chosen_toolchains prints the list for GATE_TOOLCHAINS: the one asked for, else the last one, else the default.
chosen_toolchains() {
  local list=${TOOLCHAINS:-}
  # shellcheck source=/dev/null
  [ -n "$list" ] || [ ! -e "$state/env" ] || list=$(unset GATE_TOOLCHAINS && . "$state/env" && echo "${GATE_TOOLCHAINS:-}")
  # shellcheck disable=SC2086 # split into words
  "$root/bin/gate" image list ${list//,/ } | cut -d ' ' -f 1 | paste -s -d , -
}

# image [TOOLCHAIN...] builds those images, or else those of all the chosen toolchains.
image() {
  local toolchains
  toolchains=$(chosen_toolchains)
  settings+=("GATE_TOOLCHAINS=$toolchains")
  # shellcheck disable=SC2086 # split into words
  [ $# -gt 0 ] || set -- ${toolchains//,/ }
  find_engine
  sdk GATE_BASE_IMAGE BASE_IMAGE dotnet
  local go redis major name
  for major in 6 7 8 9; do sdk "GATE_NET${major}_IMAGE" "NET${major}_IMAGE" packs; done
  go=buildgate/base-go:$(go env GOVERSION)
  base GATE_GO_IMAGE "$(pinned GO_IMAGE)" "$go" go_base "$go"
  redis=$(sed -n 's/.*GATE_REDIS_IMAGE:-\(.*\)}.*/\1/p' "$root/deploy/compose.yaml")
  base GATE_REDIS_IMAGE "$redis" buildgate/base-debian:1 debian_base
  for name in "$@"; do language_base "$name"; done
  write_env
  say "building the sandbox's image for: $*"
  # shellcheck source=/dev/null
  (. "$state/env" && "$root/bin/gate" image build "$@" >"$state/image.log" 2>&1) || die "$(tail -n 20 "$state/image.log")"
}

stack() {
  image
  docker compose version >/dev/null 2>&1 || need_conda docker-compose docker-compose
}

service() {
  stack
  need_debian redis-server redis-server
}

test_tools() {
  TOOLCHAINS=all service
  have cc || need_debian gcc gcc libc6-dev # for the race detector
  need_debian python3 python3
  python_tools
  typescript_client
  need_conda valkey-server valkey-server
  have promtool || unpack_promtool
  need_debian jq jq
  need_debian git git
  need_conda actionlint actionlint
  need_conda pre-commit pre-commit
  need_debian curl curl
  need_debian chromedriver chromium chromium-driver
  have firefox || need_debian firefox-esr firefox-esr
  real_package Newtonsoft.Json 6.0.8
  real_package NUnit 2.6.4
}

# unpack_promtool takes it from Debian's package, since installing that would also start a Prometheus server.
unpack_promtool() {
  can_install_debian || die "promtool is missing: install it, or run this as root on Debian"
  local package=prometheus
  update_apt
  if apt-cache show promtool 2>/dev/null | grep -q '^Version'; then package=promtool; fi # from Debian 13 on
  say "unpacking promtool from Debian's $package into $tools/bin"
  (cd "$state" && apt-get download -qq "$package" >apt.log 2>&1) || die "could not download $package: $(tail -n 5 "$state/apt.log")"
  dpkg-deb --fsys-tarfile "$state/$package"_*.deb | tar -x -C "$tools/bin" --strip-components 3 ./usr/bin/promtool
  rm "$state/$package"_*.deb
}

# real_package NAME VERSION puts a NuGet package into .gate/nupkg: Debian's where that can be had, else NuGet's own.
real_package() {
  local file=$1.$2.nupkg lower
  lower=$(tr '[:upper:]' '[:lower:]' <<<"$1.$2")
  mkdir -p "$state/nupkg"
  [ ! -e "$state/nupkg/$file" ] || return 0
  if [ -e "/usr/share/nupkg/$file" ] || can_install_debian; then
    need_debian "/usr/share/nupkg/$file" "nupkg-$lower"
    cp "/usr/share/nupkg/$file" "$state/nupkg/"
  else
    # shellcheck source=/dev/null
    (. "$state/env" && GATE_FEED_DIR=$state/fetched "$root/bin/gate" packages add "$1@$2" >&2)
    cp "$state"/fetched/*/*/"$lower.nupkg" "$state/nupkg/$file"
  fi
}

# script_linters installs them under names of their own, so that they never hide a user's eslint or tsc.
script_linters() {
  local modules name
  modules=$(need_npm lint eslint@9.39.5 @eslint/js@9.39.5 typescript@5.9.3)
  for name in eslint tsc; do
    printf '#!/usr/bin/env bash\nNODE_PATH=%q exec %q "$@"\n' "$modules" "$modules/.bin/$name" >"$tools/bin/gate-$name"
    chmod +x "$tools/bin/gate-$name"
  done
}

# python_tools installs gate-python: the oldest Python that the client supports, with what builds, checks and tests it.
python_tools() {
  local pins=(python=3.11 httpx=0.28.1 hatchling=1.32.4 pip=26.2.1 pytest=9.1.1 ruff=0.16.9 mypy=2.3.0) prefix
  prefix=$(conda_prefix "python-$(cksum <<<"${pins[*]}" | cut -d ' ' -f 1)" "${pins[@]}")
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$prefix/bin/python" >"$tools/bin/gate-python"
  ln -sf "$prefix/bin/ruff" "$tools/bin/gate-ruff"
  chmod +x "$tools/bin/gate-python"
}

# typescript_client installs the packages that the TypeScript example is tested with.
typescript_client() {
  local modules
  modules=$(need_npm clients openapi-typescript@7.13.0 openapi-fetch@0.17.0 typescript@5.9.3 @types/node@20.19.9)
  ln -sfn "$modules" "$state/client_modules"
}

case ${1:-} in
demo) image dotnet ;;
image | stack | service) "$1" ;;
test) test_tools ;;
lint)
  if have golangci-lint || have micromamba; then
    need_conda golangci-lint golangci-lint
  else
    say "installing golangci-lint into $tools/bin"
    GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
  fi
  if have micromamba; then need_conda shellcheck shellcheck; else need_debian shellcheck shellcheck; fi
  script_linters
  image_linters
  python_tools
  [ -e "$state/env" ] || write_env
  ;;
down) [ "$(id -u)" != 0 ] || stop_private_engine ;;
*) die "usage: $0 demo | image | stack | service | test | lint | down" ;;
esac

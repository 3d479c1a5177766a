# shellcheck shell=bash
# Installs programs from Debian and conda-forge, and says so first.

# One unreachable third-party source must not stop the set-up; the install reports what really matters.
update_apt() {
  [ -n "${apt_updated:-}" ] || apt-get update -qq >/dev/null 2>&1 || true
  apt_updated=yes
}

can_install_debian() { have apt-get && [ "$(id -u)" = 0 ]; }

# need_debian COMMAND_OR_PATH PACKAGE... installs the packages unless the command or path is there.
need_debian() {
  if have "$1" || [[ $1 == /* && -e $1 ]]; then return; fi
  local missing=$1
  shift
  can_install_debian || die "$missing is missing: install it (on Debian: $*), or run this as root on Debian"
  say "installing Debian's $*"
  update_apt
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >"$state/apt.log" 2>&1 ||
    die "could not install $*: $(tail -n 5 "$state/apt.log")"
}

# conda_prefix NAME SPEC... installs conda-forge packages once, and prints their folder.
conda_prefix() {
  local prefix=$tools/conda/$1
  shift
  if [ ! -e "$prefix/.complete" ]; then
    have micromamba || die "$* is missing: install it, or install micromamba so that set-up can"
    say "installing conda-forge's $* into $prefix"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 || die "could not install $*"
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# need_conda COMMAND SPEC links the command from conda-forge into the tools folder, unless it is on the PATH.
need_conda() {
  have "$1" && return
  local prefix
  prefix=$(conda_prefix "$1" "$2")
  ln -sf "$(find "$prefix" -name "$1" -type f -perm -u+x | head -n 1)" "$tools/bin/$1"
}

# need_npm NAME SPEC... installs exact versions from npm, unless they are there, and prints their node_modules folder.
need_npm() {
  local prefix=$tools/npm/$1
  shift
  if [ "$(cat "$prefix/.complete" 2>/dev/null)" != "$*" ]; then
    need_debian npm npm
    say "installing npm's $* into $prefix"
    rm -rf "$prefix"
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error "$@" >&2 ||
      die "could not install $*"
    echo "$*" >"$prefix/.complete"
  fi
  echo "$prefix/node_modules"
}

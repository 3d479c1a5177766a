# shellcheck shell=bash
# Base images made without a container registry: a minimal Debian, plus the SDK, Go or Redis.

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk -v release="$1" '$2 == release && $1 ~ /debian\/?$/ { print $1; exit }'
}

debian_base() {
  has_image buildgate/base-debian:1 && return
  need_debian debootstrap debootstrap
  update_apt
  local release folder
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  folder=$(mktemp -d "$private_home/rootfs.XXXXXX")
  say "making a minimal Debian image with debootstrap"
  local icu
  icu=$(apt-cache pkgnames libicu | grep -E '^libicu[0-9]+$' | sort -V | tail -n 1 || true)
  # In its own mount namespace, so that an interrupted run leaves nothing mounted.
  unshare --mount debootstrap --variant=minbase "--include=${icu:-libicu72},libstdc++6,zlib1g,ca-certificates,redis-server" \
    "$release" "$folder" "$(debian_mirror "$release")" >"$state/debootstrap.log" 2>&1 ||
    die "debootstrap failed: $(tail -n 5 "$state/debootstrap.log")"
  chmod 755 "$folder"
  rm -rf "$folder"/var/cache/apt/archives/*.deb "$folder"/var/lib/apt/lists/* "$folder/usr/share/doc"
  tar -C "$folder" -c . |
    docker import -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - buildgate/base-debian:1 >/dev/null
  rm -rf "$folder"
}

# layer_on_debian IMAGE TARGET PROGRAM adds the tar stream on standard input at TARGET, and puts PROGRAM on the PATH.
layer_on_debian() {
  local container
  container=$(docker create buildgate/base-debian:1 ln -s "$2/$3" /usr/local/bin/)
  docker cp - "$container:$(dirname "$2")"
  docker start -a "$container"
  docker commit -c 'CMD ["bash"]' "$container" "$1" >/dev/null
  docker rm "$container" >/dev/null
}

# tar_as NAME FOLDER PATH... writes the paths of FOLDER as a tar stream below NAME, readable by all.
tar_as() {
  local name=$1 folder=$2
  shift 2
  tar -C "$folder" --owner=0 --group=0 --mode=a+rX --hard-dereference --transform "s,^\.,$name,S" -c "$@"
}

# sdk_base IMAGE VERSION PATH... makes an image with those paths of conda-forge's SDK.
sdk_base() {
  local image=$1 version=$2 prefix
  shift 2
  has_image "$image" && return
  debian_base
  prefix=$(conda_prefix "dotnet-$version" "dotnet-sdk=$version")
  say "making $image"
  tar_as dotnet "$prefix/lib/dotnet" "$@" | layer_on_debian "$image" /usr/share/dotnet dotnet
}

go_base() {
  has_image "$1" && return
  debian_base
  say "making $1 from this machine's Go"
  tar_as go "$(go env GOROOT)" --exclude=./test --exclude=testdata . | layer_on_debian "$1" /usr/local/go bin/go
}

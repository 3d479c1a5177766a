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

# dotnet_base IMAGE VERSION makes an image with conda-forge's SDK. Its ASP.NET Core runtime, which is of another patch,
# cannot be installed beside that, so it is copied in.
dotnet_base() {
  has_image "$1" && return
  local sdk web
  sdk=$(conda_prefix "dotnet-$2" "dotnet-sdk=$2")
  web=$(conda_prefix "aspnetcore-${2%.*}" --no-deps "dotnet-aspnetcore=${2%.*}")
  cp -a "$web/lib/dotnet/shared/Microsoft.AspNetCore.App" "$sdk/lib/dotnet/shared/"
  sdk_base "$1" "$sdk" .
}

# packs_base IMAGE VERSION makes one with only that SDK's reference packs.
packs_base() {
  has_image "$1" && return
  local sdk
  sdk=$(conda_prefix "dotnet-$2" --no-deps "dotnet-sdk=$2")
  sdk_base "$1" "$sdk" ./packs
}

sdk_base() {
  debian_base
  say "making $1"
  tar_as dotnet "$2/lib/dotnet" "$3" | layer_on_debian "$1" /usr/share/dotnet dotnet
}

go_base() {
  has_image "$1" && return
  debian_base
  say "making $1 from this machine's Go"
  tar_as go "$(go env GOROOT)" --exclude=./test --exclude=testdata . | layer_on_debian "$1" /usr/local/go bin/go
}

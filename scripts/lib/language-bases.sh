# shellcheck shell=bash disable=SC2154 # setup.sh and its other parts set the variables
# The base images of Python, Node, Java, GCC and Rust. Where the official one cannot be pulled, a stand-in has the same
# version from conda-forge, with its programs and packages where the official one has them.

# argument FILE NAME prints the default of a Dockerfile's argument. FILE is below images/.
argument() { sed -n "s/^ARG $2=//p" "$root/images/$1" | tr -d '"'; }

# version_of IMAGE prints the numbers with which its tag starts.
version_of() { sed -E 's/.*:([0-9.]+).*/\1/' <<<"$1"; }

# language_base TOOLCHAIN names the base image of a toolchain, if it is one of these.
language_base() {
  case $1 in
  go) go_packages ;;
  python) stand_in GATE_PYTHON_IMAGE python base.Dockerfile OFFICIAL_IMAGE ;;
  typescript | javascript) stand_in GATE_NODE_IMAGE node base.Dockerfile OFFICIAL_IMAGE ;;
  java) stand_in GATE_JAVA_IMAGE java base.Dockerfile OFFICIAL_IMAGE ;;
  rust) stand_in GATE_RUST_IMAGE rust base.Dockerfile OFFICIAL_IMAGE ;;
  cpp | c) stand_in GATE_GCC_IMAGE gcc base.Dockerfile OFFICIAL_IMAGE ;;
  esac
}

# stand_in SETTING NAME FILE ARGUMENT is `base` for the image that this argument of a file in images/NAME-build names.
stand_in() {
  local setting=$1 name=$2 file=$2-build/$3 official packages image
  [[ " ${settings[*]} " != *" $setting="* ]] || return 0
  official=$(argument "$file" "$4")
  packages=$(argument "$file" PACKAGES)
  image=$(stand_in_name "$name" "$(version_of "$official")" "$packages")
  # shellcheck disable=SC2086 # split into words
  base "$setting" "$official" "$image" make_stand_in "$name" "$image" "$(version_of "$official")" $packages
  # With the setting empty, `gate image build` adds the packages to the official image.
  [ -z "$packages" ] || settings=("${settings[@]/%"$setting=$official"/$setting=}")
}

# stand_in_name NAME VERSION PACKAGES prints a name that changes with the packages and with the recipe, so that an image
# from an older one is not taken for it.
stand_in_name() {
  local recipe
  recipe=$(declare -f "$1_stand_in")
  echo "buildgate/base-$1:$2-$(cksum <<<"$3 $recipe" | cut -d ' ' -f 1)"
}

# make_stand_in NAME IMAGE VERSION PACKAGE...
make_stand_in() {
  has_image "$2" && return
  debian_base
  say "making $2"
  "$1_stand_in" "${@:2}"
}

# layer IMAGE PARENT SCRIPT unpacks the tar streams on standard input at the root of PARENT, and then runs SCRIPT there.
layer() {
  local container
  container=$(docker create -i --network none "$2" sh -ec "tar -x -i --keep-directory-symlink -C /; $3")
  docker start -a -i "$container" >&2 || die "could not make $1"
  docker commit -c 'CMD ["bash"]' "$container" "$1" >/dev/null
  docker rm "$container" >/dev/null
}

# go_packages names the base that has Go's stock modules. This machine's own go command fetches them.
go_packages() {
  local packages parent image
  packages=$(argument go-build/base.Dockerfile PACKAGES)
  parent=$(printf '%s\n' "${settings[@]}" | sed -n 's/^GATE_GO_IMAGE=//p')
  image=$(stand_in_name go packages "$packages $parent")
  # shellcheck disable=SC2086 # split into words
  has_image "$image" || go_stand_in "$image" "$parent" $packages
  settings+=("GATE_GO_PACKAGES_IMAGE=$image")
}

go_stand_in() {
  local folder=$tools/go-stock
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && export GOMODCACHE=$folder/modules GOFLAGS=-modcacherw && go mod init stock && go get "${@:3}" && go mod download all) >&2 ||
    die "could not download ${*:3}"
  tar_as opt/packages "$folder/modules" --exclude=sumdb ./cache/download | layer "$1" "$2" true
}

python_stand_in() {
  local prefix
  prefix=$(conda_prefix "sandbox-python-${1##*:}" "python=$2" pip "${@:3}")
  tar_as usr/local "$prefix" --exclude='*.a' --exclude=__pycache__ --exclude='./lib/python*/test' --exclude='./lib/python*/'{pandas,scipy,sympy}'*/tests' \
    ./bin/python3 "./bin/python${2%.*}" ./bin/python ./lib ./share/zoneinfo |
    layer "$1" buildgate/base-debian:1 'ln -s /usr/local/share/zoneinfo /usr/share/ 2>/dev/null || true'
}

node_stand_in() {
  local prefix modules
  prefix=$(conda_prefix "node-$2" "nodejs=$2")
  modules=$(need_npm sandbox "${@:3}")
  # Without a manifest, npm would remove these when an operator adds another.
  printf '{"dependencies": {%s}}\n' "$(printf '%s\n' "${@:3}" | sed -E 's/(.+)@(.+)/"\1": "\2"/' | paste -s -d ,)" >"$modules/../package.json"
  {
    tar_as usr/local "$prefix" ./bin/node ./bin/npm ./lib
    tar_as opt/packages "$modules/.." ./node_modules ./package.json
  } | layer "$1" buildgate/base-debian:1 true
}

java_stand_in() {
  local prefix jars maven
  prefix=$(conda_prefix "java-$2" --no-deps "openjdk=$2") # what it depends on is for drawing and printing
  jars=$(debian_jars)
  maven=$(maven_home)
  {
    tar_as opt/maven "$maven" ./lib
    tar_as opt/java/openjdk "$prefix/lib/jvm" --exclude=src.zip --exclude='classes_*.jsa' .
    tar_as opt/packages "$jars" --dereference ./junit-jupiter-{api,engine,params}.jar ./junit-platform-{commons,engine,launcher}.jar \
      ./junit-vintage-engine.jar ./junit4.jar ./hamcrest.jar ./opentest4j.jar ./apiguardian-api.jar ./univocity-parsers.jar ./javatuples.jar \
      ./assertj-core.jar ./mockito-core.jar ./byte-buddy.jar ./byte-buddy-agent.jar ./objenesis.jar
  } | layer "$1" buildgate/base-debian:1 'ln -s /opt/java/openjdk/bin/* /usr/local/bin/'
}

maven_home() {
  local version
  version=$(version_of "$(argument java-build/base.Dockerfile MAVEN_IMAGE)")
  echo "$(conda_prefix "maven-$version" --no-deps "maven=$version")/opt/maven"
}

# debian_files PACKAGE... unpacks Debian's packages, without what installing them would bring, and prints their folder.
debian_files() {
  local folder package
  folder=$tools/debian/$(cksum <<<"$*" | cut -d ' ' -f 1)
  if [ ! -e "$folder/.complete" ]; then
    update_apt
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$@" >&2) || die "could not download Debian's $*"
    for package in "$folder"/*.deb; do dpkg -x "$package" "$folder"; done
    touch "$folder/.complete"
  fi
  echo "$folder"
}

# The official base's one JUnit jar also runs JUnit 3 and 4, and has Hamcrest.
debian_jars() { echo "$(debian_files junit{4,5} lib{hamcrest,opentest4j,apiguardian,univocity-parsers,javatuples,assertj-core,mockito,byte-buddy,objenesis}-java)/usr/share/java"; }

# compiler_base prints the name of the image that has GCC and no packages, which it makes if need be.
compiler_base() {
  local version image
  version=$(version_of "$(argument gcc-build/base.Dockerfile OFFICIAL_IMAGE)")
  image=$(stand_in_name compiler "$version" '')
  make_stand_in compiler "$image" "$version" >&2
  echo "$image"
}

# Of the official image's many libraries, this has those that programs use most: OpenSSL, GMP and zlib.
compiler_stand_in() {
  local prefix libraries target
  prefix=$(conda_prefix "gcc-$2" "gxx_impl_linux-$(conda_architecture)=$2")
  libraries=$(conda_prefix gcc-libraries --no-deps openssl=3 gmp zlib libzlib)
  target=$(uname -m)-conda-linux-gnu
  {
    # The file specs names the folder that it was installed in. Without it, GCC finds its parts from where it is.
    tar_as usr/local "$prefix" --exclude={specs,plugin,'sysroot/*/locale',i18n,gconv,'cc1obj*',lto1,'lib*san*'} ./bin ./lib ./libexec "./$target"
    tar_as usr/local "$libraries" --exclude='*.a' ./lib
    tar_as "usr/local/$target/sysroot/usr" "$libraries" ./include
  } | layer "$1" buildgate/base-debian:1 "cd /usr/local/bin; for name in gcc g++ cc c++ cpp as ld nm ar ranlib strip objcopy objdump addr2line; do ln -s $target-\$name \$name; done; ldconfig"
}

conda_architecture() { if [ "$(uname -m)" = x86_64 ]; then echo 64; else uname -m; fi; }

# The packages go where gcc-build/base.Dockerfile puts them. This GCC looks for headers only below its own root.
gcc_stand_in() {
  local base packages
  base=$(compiler_base)
  packages=$(conda_prefix "gcc-packages-${1##*:}" "${@:3}")
  {
    (cd "$packages" && tar_as opt/tools . --exclude=Help ./bin/{cmake,ctest,make} ./lib/*.so* ./share/cmake-*)
    (cd "$packages" && tar_as usr/local . ./include/{boost,gtest,gmock} ./lib/libg{test,mock}* ./lib/cmake/GTest)
  } | layer "$1" "$base" "ln -s /opt/tools/bin/* /usr/local/bin/; ldconfig
    ln -s /usr/local/include/* /usr/local/$(uname -m)-conda-linux-gnu/sysroot/usr/include/"
}

# Rust links with GCC, so it is a layer on that. The crates are Debian's, with all that they depend on.
rust_stand_in() {
  local base prefix crates
  base=$(compiler_base)
  prefix=$(conda_prefix "rust-$2" "rust=$2")
  crates=$(debian_files librust-{rand,rand-core,rand-chacha,ppv-lite86,getrandom,libc,cfg-if,itertools,either,regex,regex-syntax}-dev \
    librust-{aho-corasick,memchr,serde,serde-derive,serde-json,itoa,ryu,syn,quote,proc-macro2,unicode-ident}-dev)
  {
    (cd "$prefix" && tar_as usr/local . --exclude={'llvm-*',llc,opt,analysis,'wasm-*','librustc-*_rt*'} \
      ./bin/{rustc,rustdoc,cargo} ./lib/librustc_driver* ./lib/libLLVM* ./lib/rustlib)
    tar_as opt/packages "$crates/usr/share/cargo/registry" .
  } | layer "$1" "$base" true
}

# image_linters installs what scripts/lint-images.sh needs: the images' own JDK, JUnit, TypeScript and types.
image_linters() {
  local java jdk jars modules
  java=$(version_of "$(argument java-build/base.Dockerfile OFFICIAL_IMAGE)")
  jdk=$(conda_prefix "java-$java" --no-deps "openjdk=$java")
  jars=$(debian_jars)
  # shellcheck disable=SC2046 # split into words
  modules=$(need_npm sandbox $(argument node-build/base.Dockerfile PACKAGES))
  printf '#!/usr/bin/env bash\nexec %q -cp %q "$@"\n' "$jdk/lib/jvm/bin/javac" "$jars/*:$(maven_home)/lib/*" >"$tools/bin/gate-javac"
  printf '#!/usr/bin/env bash\necho %q\n' "$modules" >"$tools/bin/gate-node-modules"
  chmod +x "$tools/bin/gate-javac" "$tools/bin/gate-node-modules"
  have cc || need_debian gcc gcc libc6-dev
}

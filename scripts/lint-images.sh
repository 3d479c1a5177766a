#!/usr/bin/env bash
# Checks the JavaScript, Java, C and C++ that run in the images, against the versions that the images pin.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

gate-eslint --config internal/service/dashboard/lint/eslint.config.cjs --max-warnings 0 images/node-build/tool/*.cjs
# In the image, too, the packages are in a folder above.
cp images/node-build/tool/*.cjs "$scratch"
ln -s "$(gate-node-modules)" "$scratch/node_modules"
(cd "$scratch" && node_modules/.bin/tsc --checkJs --allowJs --noEmit --strict --skipLibCheck --target esnext --module nodenext --types node ./*.cjs)

gate-javac -Xlint:all,-path -Xdoclint:all,-missing -Werror -d "$scratch" images/java-build/tool/*.java images/java-build/Fetch.java

cc -c -O2 -Wall -Wextra -Werror -fanalyzer -DADDR2LINE='""' -o "$scratch/crash.o" images/gcc-build/crash.c
c++ -c -std=gnu++17 -Wall -Wextra -Werror -o "$scratch/call.o" images/gcc-build/call.cpp

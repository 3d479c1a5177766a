#!/usr/bin/env bash
# Fails if the product's Go or Lua, outside a language's own folder, names that language's files or tools.
# A translator's table of languages is another service's vocabulary, and a benchmark's format is its own.
# Imports are golangci-lint's to check.
set -euo pipefail
cd "$(dirname "$0")/.."

# only_in FOLDER PATTERN [':!EXCEPTION'...]
only_in() {
  if git grep --untracked -n -i -E "$2" -- api client cmd 'internal/*.go' 'internal/*.lua' \
    ':!*_test.go' ':!internal/gatetest' ':!internal/service/protocol/*/languages.go' ':!internal/cli/benchmark' \
    ":!internal/toolchain/$1" "${@:3}"; then
    echo "only internal/toolchain/$1 may know what the lines above name" >&2
    exit 1
  fi
}

only_in dotnet '\.(cs|csproj|slnx?|nupkg)([^a-z]|$)|msbuild|nuget|roslyn|c#|"obj"|"CS[0-9]'
only_in dotnet '"bin"' ':!internal/toolchain/rust' # Cargo has targets of that kind
only_in golang '"(\.go|go\.mod)"|GOCACHE|GOFLAGS'
only_in python '"\.py"|pytest|mypy|conftest'
only_in node '"\.[cm]?[jt]s"' ':!internal/service/dashboard' # it serves scripts of its own
only_in node 'node_modules' ':!internal/toolchain/dotnet'     # the SDK's globs know that folder
only_in node 'tsconfig|package\.json|node:test'
only_in java '"\.java"|javac|pom\.xml'
only_in rust '"\.rs"|rustc|cargo'
only_in gcc '"\.(c|cpp|h|hpp)"|\<g\+\+|stdc\+\+|cmake|gtest'

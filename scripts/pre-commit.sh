#!/usr/bin/env bash
# The hook of .pre-commit-hooks.yaml. pre-commit passes its flags and the files that are there; this adds the deleted ones.
set -euo pipefail
command -v gate >/dev/null || {
  echo "gate is not on the PATH: install it as buildgate's README says" >&2
  exit 3
}
range=(--cached)
[ -z "${PRE_COMMIT_FROM_REF:-}" ] || range=("$PRE_COMMIT_FROM_REF...$PRE_COMMIT_TO_REF")
while IFS= read -r -d '' file; do
  set -- "$@" "./$file"
done < <(git diff -z --name-only --no-renames --diff-filter=D "${range[@]}")
exec gate build --changed "$@"

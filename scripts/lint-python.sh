#!/usr/bin/env bash
# Runs ruff on all the Python that is not test data, and mypy on what of it is not a test.
set -euo pipefail
cd "$(dirname "$0")/.."

python_files() { git ls-files --cached --others --exclude-standard -- '*.py' ':!*/testdata/*' "$@"; }

mapfile -t files < <(python_files)
gate-ruff check --no-cache "${files[@]}"
gate-ruff format --no-cache --diff --quiet "${files[@]}"

# Each folder is checked alone, since two of them may hold modules of the same name.
python_files ':!*/tests/*' | xargs -n 1 dirname | sort -u | while read -r folder; do
  MYPYPATH=clients/python/src gate-python -m mypy --strict --cache-dir .gate/mypy "$folder"/*.py
done

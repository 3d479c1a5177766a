#!/usr/bin/env bash
# Runs ESLint and the type check on those of the dashboard's scripts that have JSDoc types: the ones in folders below assets.
set -euo pipefail
cd "$(dirname "$0")/../internal/service/dashboard"

typed=(assets/*/*.js)
gate-eslint --config lint/eslint.config.cjs --max-warnings 0 "${typed[@]}"
gate-tsc --checkJs --allowJs --noEmit --noResolve --strict --target es2023 --module preserve lint/untyped.d.ts "${typed[@]}"

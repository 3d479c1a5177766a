#!/usr/bin/env bash
# Shows the main job: three files by three authors whose contract has drifted fail, and the mended set passes.
# It exits nonzero if the gate says anything else. `make demo` sets up what it needs.
set -euo pipefail
cd "$(dirname "$0")/.."

gate=${1:-bin/gate}
authors=(--author Contracts.cs=design-agent --author Pricing.cs=pricing-agent --author Checkout.cs=checkout-agent)
unset GATE_URL # the demo needs no service, and must not send its files to one

fail() {
  echo "demo: $*" >&2
  exit 1
}

# build FOLDER CODE shows the verdict on a folder, keeps it in $report, and checks the exit code.
build() {
  local code=0
  printf '$ gate build %s --all-errors --author …\n\n' "$1"
  report=$("$gate" build "$1" --all-errors "${authors[@]}") || code=$?
  printf '%s\n\n' "$report"
  [ "$code" = "$2" ] || fail "gate exited with $code, not $2"
}

expect() { grep -q -- "$1" <<<"$report" || fail "the report has no line like: $1"; }

cat <<'TEXT'
Three agents wrote a shop. The contract says: decimal PriceOf(Item item).
pricing-agent returns a double, and checkout-agent calls it GetPrice.

TEXT
build examples/shop/drifted 1
expect 'Checkout.cs:5:78: error CS1061: .*\[checkout-agent\]$'
expect 'Pricing.cs:3:75: error CS0738: .*\[pricing-agent\]$'

printf 'Each has mended its own file.\n\n'
build examples/shop/mended 0
expect '^PASSED: 0 errors, 0 warnings; 3 of 3 source files compiled; isolation verified'

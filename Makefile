# Each target sets up what it needs. CONTRIBUTING.md describes them.
SHELL := bash
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
ENV := . .gate/env &&

.PHONY: build setup demo test test-long lint engines vulns bench parity chaos stress fuzz dist up down
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X $$(go list -m)/internal/version.release=$(VERSION)" -o bin/ ./cmd/gate ./cmd/gate-api ./cmd/gate-worker

setup: build
	@scripts/setup.sh service

demo: build
	@scripts/setup.sh demo
	@$(ENV) scripts/demo.sh

# Only root can start the second engine that one test needs.
NOT_ROOT := $(if $(filter 0,$(shell id -u)),,-skip TwoEngines)

# These have goroutines that share memory, so they run under the race detector. The other tests mostly wait for a compiler.
CONCURRENT := ./client/... ./internal/service/... ./internal/sandbox/... ./internal/executor/... ./internal/cli/... \
	./internal/buildgate/lru ./internal/toolchain/dotnet/... ./test/service ./test/programs

# Two packages at a time, since each starts sandboxes.
define go_test
	@scripts/setup.sh test
	$(ENV) go test -count=1 -p 2 -timeout 30m $(1) $(ARGS) -race $(CONCURRENT)
	$(ENV) go test -count=1 -p 2 -timeout 30m $(1) $(ARGS) $$(go list ./... | grep -vxF "$$(go list $(CONCURRENT))")
endef

# A test whose name ends in _long is left to test-long.
test: build
	$(call go_test,-skip '_long$$')

test-long: build
	$(call go_test,-run '_long$$' $(NOT_ROOT))

# golangci-lint's cache holds absolute paths, so two checkouts cannot share one.
lint:
	@scripts/setup.sh lint
	go vet ./...
	$(ENV) shellcheck -x scripts/action.sh scripts/pre-commit.sh scripts/check-seam.sh scripts/lint-dashboard.sh scripts/lint-python.sh scripts/lint-images.sh scripts/lib/language-bases.sh scripts/engines.sh scripts/engines/*.sh images/dotnet-build/shell/sh images/rust-build/stock.sh images/rust-build/doctests
	scripts/check-seam.sh
	$(ENV) scripts/lint-dashboard.sh
	$(ENV) scripts/lint-python.sh
	$(ENV) scripts/lint-images.sh
	$(ENV) GOLANGCI_LINT_CACHE='$(CURDIR)/.gate/lint-cache' golangci-lint run ./...

engines: build
	@TOOLCHAINS=all scripts/setup.sh image
	scripts/engines.sh $(ENGINES)

vulns:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 $(ARGS) ./cmd/...

bench: build
	@TOOLCHAINS=all scripts/setup.sh service
	$(ENV) go run ./test/bench $(ARGS)

parity: build
	@TOOLCHAINS=all scripts/setup.sh service
	$(ENV) go test ./test/languages -count=1 -timeout 60m -v -run TestMutations -all $(ARGS)
	$(ENV) go test ./test/lanes -count=1 -timeout 120m -v -run 'TestCases|TestMutations|TestASequence|TestRounds' -all $(ARGS)

chaos: setup
	$(ENV) go test ./test/chaos -count=1 -timeout 60m -v -builds 200 $(ARGS)

stress: setup
	$(ENV) go run ./test/stress $(ARGS)

FUZZTIME ?= 20s
fuzz:
	@set -e; git grep '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func ([A-Za-z]+).*| \1|' | while read -r dir name; do \
		echo "$$dir $$name"; go test "./$$dir" -short -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME); done

dist:
	scripts/dist.sh $(VERSION) dist

up: build
	@scripts/setup.sh stack
	@scripts/stack.sh up

down:
	@scripts/stack.sh down
	@scripts/setup.sh down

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

# The slowest tests, by the start of their names.
LONG := TestEveryAcceptedBuild|TestSuitesRunOnVSTest|TestASolutionWithAWebProject|TestABuildThatRunsOutOfTime|TestGoInstall|TestALimitBinds
LONG := $(LONG)|TestNoReaderEverGets|TestAThousandCases|TestHintsComeFromSymbols|TestAnUntidyBatch|TestMutationsGetThePlainCompilers
LONG := $(LONG)|TestTwoEngines|TestStoppedWorkerLeavesNothing|TestKilledWorkersBuildIsFinished

# Two packages at a time, since each starts sandboxes. All of it runs under the race detector.
GO_TEST := $(ENV) go test -race -count=1 -p 2 -timeout 30m

test: build
	@scripts/setup.sh test
	$(GO_TEST) -skip '$(LONG)' $(ARGS) ./...

test-long: build
	@scripts/setup.sh test
	$(GO_TEST) -run '$(LONG)' $(NOT_ROOT) $(ARGS) ./...

lint:
	@scripts/setup.sh lint
	go vet ./...
	$(ENV) shellcheck -x scripts/action.sh scripts/pre-commit.sh scripts/check-seam.sh scripts/lint-dashboard.sh scripts/lint-python.sh scripts/lint-images.sh scripts/lib/language-bases.sh scripts/engines.sh scripts/engines/*.sh images/dotnet-build/shell/sh
	scripts/check-seam.sh
	$(ENV) scripts/lint-dashboard.sh
	$(ENV) scripts/lint-python.sh
	$(ENV) scripts/lint-images.sh
	$(ENV) golangci-lint run ./...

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

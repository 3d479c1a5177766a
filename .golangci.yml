version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      rules:
        docker:
          files: ["$all", "!**/internal/sandbox/client.go", "!**/internal/sandbox/*_test.go"]
          deny:
            - { pkg: github.com/docker/docker, desc: "this module is frozen, so only one file knows it" }
        asynq:
          files: ["$all", "!**/internal/service/queue/**", "!$test"]
          deny:
            - { pkg: github.com/hibiken/asynq, desc: only internal/service/queue knows asynq }
        api-without-docker:
          files: ["**/internal/service/**", "**/cmd/gate-api/**", "**/internal/toolchain/**", "**/internal/report/**", "**/internal/run/**", "!$test"]
          deny:
            - { pkg: "github.com/buildgate/buildgate/internal/sandbox$", desc: only the executor reaches Docker }
            - { pkg: "github.com/buildgate/buildgate/internal/executor$", desc: only the executor reaches Docker }
        rules-stay-pure:
          files: ["**/internal/buildgate/**", "**/internal/diagnostics/**", "!$test"]
          deny:
            - { pkg: net/http, desc: the rules know no HTTP }
            - { pkg: github.com/redis, desc: the rules know no Redis }
            - { pkg: github.com/buildgate/buildgate/internal/sandbox, desc: the rules know no Docker }
            - { pkg: github.com/buildgate/buildgate/internal/toolchain, desc: the rules know no language }
        languages-behind-the-seam:
          list-mode: lax
          files: ["$all", "!**/internal/toolchain/**"]
          allow: [github.com/buildgate/buildgate/internal/toolchain/registry, github.com/buildgate/buildgate/internal/toolchain/packages]
          deny:
            - { pkg: github.com/buildgate/buildgate/internal/toolchain/, desc: only the registry imports a language }
        guest:
          list-mode: strict
          files: ["**/cmd/gate-init/*.go", "**/internal/sandbox/guest/**", "!$test"]
          allow: [$gostd, github.com/buildgate/buildgate/internal/sandbox/guest]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

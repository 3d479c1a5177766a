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
          files: ["$all", "!**/internal/sandbox/**"]
          deny:
            - { pkg: github.com/docker/docker, desc: only internal/sandbox knows Docker }
        asynq:
          files: ["$all", "!**/internal/service/queue/**", "!$test"]
          deny:
            - { pkg: github.com/hibiken/asynq, desc: only internal/service/queue knows asynq }
        api-without-docker:
          files: ["**/internal/service/httpapi/**", "**/cmd/gate-api/**", "**/internal/toolchain/dotnet/*.go"]
          deny:
            - { pkg: github.com/buildgate/buildgate/internal/sandbox, desc: the API never touches Docker }
            - { pkg: github.com/buildgate/buildgate/internal/executor, desc: the API never touches Docker }
        rules-stay-pure:
          files: ["**/internal/buildgate/*.go", "!$test"]
          deny:
            - { pkg: net/http, desc: the rules know no HTTP }
            - { pkg: github.com/redis, desc: the rules know no Redis }
            - { pkg: github.com/buildgate/buildgate/internal/sandbox, desc: the rules know no Docker }
            - { pkg: github.com/buildgate/buildgate/internal/toolchain/dotnet, desc: the rules know no .NET }
        gate-init:
          list-mode: strict
          files: ["**/cmd/gate-init/*.go", "**/internal/sandbox/guest/frame/*.go", "**/internal/sandbox/guest/isolation/*.go", "**/internal/sandbox/guest/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/buildgate/buildgate/internal/sandbox/guest/frame
            - github.com/buildgate/buildgate/internal/sandbox/guest/isolation
            - github.com/buildgate/buildgate/internal/sandbox/guest
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

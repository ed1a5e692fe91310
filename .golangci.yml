version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - wastedassign
  settings:
    depguard: # docs/architecture.md explains the layers
      rules:
        product:
          list-mode: lax
          files: ["$all", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: github.com/nearset-search/nearset/internal/dev
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/nearset-search/nearset/worker
        feature:
          list-mode: lax
          files: ["**/internal/feature/**", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/feature/matrix
          deny:
            - pkg: github.com/nearset-search/nearset/internal/server
            - pkg: github.com/nearset-search/nearset/worker
            - pkg: github.com/nearset-search/nearset/internal/feature
        matrix-is-for-evaluation:
          list-mode: lax
          files: ["**/internal/feature/**", "!**/feature/evaluation/**", "!$test"]
          deny:
            - pkg: github.com/nearset-search/nearset/internal/feature/matrix
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/nearset-search/nearset/internal/server
            - pkg: github.com/nearset-search/nearset/internal/feature
            - pkg: github.com/nearset-search/nearset/worker
        tasks:
          list-mode: lax
          files: ["**/tasks/*.go", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/job
            - github.com/nearset-search/nearset/internal/store
            - github.com/nearset-search/nearset/internal/base
          deny:
            - pkg: github.com/nearset-search/nearset/internal/
            - pkg: github.com/nearset-search/nearset/worker
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/job
            - github.com/nearset-search/nearset/internal/store
            - github.com/nearset-search/nearset/internal/base
            - github.com/nearset-search/nearset/storage
          deny:
            - pkg: github.com/nearset-search/nearset/
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/store
            - github.com/nearset-search/nearset/internal/base
            - github.com/nearset-search/nearset/storage
          deny:
            - pkg: github.com/nearset-search/nearset/
        method:
          list-mode: lax
          files: ["**/internal/method/**", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/method
            - github.com/nearset-search/nearset/internal/imaging
            - github.com/nearset-search/nearset/internal/base
          deny:
            - pkg: github.com/nearset-search/nearset/
            - pkg: net/http
        imaging:
          list-mode: lax
          files: ["**/internal/imaging/**", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/imaging
            - github.com/nearset-search/nearset/internal/base
          deny:
            - pkg: github.com/nearset-search/nearset/
            - pkg: net/http
        base:
          list-mode: lax
          files: ["**/internal/base/**", "**/storage/*.go", "!$test"]
          allow:
            - github.com/nearset-search/nearset/internal/base
          deny:
            - pkg: github.com/nearset-search/nearset/
        queue:
          list-mode: lax
          files: ["$all", "!**/internal/job/**", "!**/internal/dev/**", "!**/internal/server/monitor/**", "!$test"]
          deny:
            - pkg: github.com/hibiken/asynq
            - pkg: github.com/redis/go-redis
    govet:
      enable: [nilness, unusedwrite]
    errorlint:
      errorf: false # %v hides a cause on purpose
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

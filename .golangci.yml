version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        # Linking terraform-plugin-testing beside SDKv2 panics at start, so a
        # package that a provider links may import neither.
        library:
          files: ["!$test"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: only tests may import SDKv2
            - pkg: github.com/hashicorp/terraform-plugin-testing
              desc: only tests may import terraform-plugin-testing
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

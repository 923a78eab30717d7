# The tests start thousands of short processes, in which collecting less garbage saves a quarter of the time.
export GOGC ?= 400

# TESTFLAGS is passed to go test, for example: make test TESTFLAGS='-race -run Import'
TESTFLAGS ?=
STEPS ?= 1000
SEED ?= 100

.PHONY: demo test sandbox lint checks histories walk mutants fuzz bench

# STORY picks examples, for example: make demo STORY=secrets
demo:
	@scripts/with-cli go -C examples run ./internal/demo $(STORY)

test:
	scripts/with-cli go test -vet=off -timeout 20m $(TESTFLAGS) ./...
	scripts/with-cli go -C examples test -vet=off -timeout 20m $(TESTFLAGS) ./...

sandbox:
	go -C examples run ./internal/sandbox/serve

lint:
	go vet ./...
	go -C examples vet ./...
	lint=$$(scripts/tool golangci-lint 2.12.2) && "$$lint" run ./... && cd examples && "$$lint" run ./...

# These need Vault: scripts/with-vault make checks
checks: export PROVIDERKIT_TEST_LONG = 1
checks:
	scripts/with-cli go test -timeout 20m ./cmd/providercheck
	scripts/with-cli go -C examples test -timeout 20m ./internal/checked ./tutorial

histories:
	scripts/with-cli go test -timeout 2h ./internal/testkit/histories -run RandomHistories -seed $(SEED) -steps $(STEPS)

walk:
	go test ./writeonly -run EveryShortHistory -every-option

# ONLY picks mutants by name, for example: make mutants ONLY=KeepOrder
mutants:
	scripts/with-cli go test -v -count=1 -timeout 60m ./internal/testkit/mutants -run 'Caught/($(ONLY))' -plant

fuzz:
	go test ./internal/record -run '^$$' -fuzz Decode -fuzztime 1m

bench: GOGC = 100
bench:
	scripts/with-cli go test -p 1 -run '^$$' -bench . -timeout 60m ./...

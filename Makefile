# TESTFLAGS is passed to go test, for example: make test TESTFLAGS='-race -run Import'
TESTFLAGS ?=

.PHONY: demo test bench lint

# STORY picks examples, for example: make demo STORY=secrets
demo:
	@scripts/with-cli go -C examples run ./internal/demo $(STORY)

test:
	scripts/with-cli go test -timeout 20m $(TESTFLAGS) ./...
	scripts/with-cli go -C examples test -timeout 20m $(TESTFLAGS) ./...

bench:
	go test -p 1 -run '^$$' -bench . -timeout 60m ./...

lint:
	go vet ./...
	go -C examples vet ./...
	lint=$$(scripts/tool golangci-lint 2.12.2) && "$$lint" run ./... && cd examples && "$$lint" run ./...

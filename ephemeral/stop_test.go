//go:build unix

package ephemeral_test

import (
	"context"
	"os"
	"testing"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// It replaces os.Stderr, so it is not parallel.
func TestOnlyABrokenLogMeansThatTheCLIHasGone(t *testing.T) {
	cli, log, err := os.Pipe()
	must(t, err)
	defer log.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = log

	api, request, err := os.Pipe()
	must(t, err)
	defer request.Close()

	err = new(expiry.Keeper).Run(t.Context(), func(ctx context.Context) error {
		_ = api.Close()
		_, _ = request.WriteString("GET")
		if pause(ctx, 200*time.Millisecond) != nil {
			t.Error("an API that hung up stopped the provider")
		}
		_ = cli.Close()
		_, _ = log.WriteString("an entry")
		_ = pause(ctx, 20*time.Second)
		return context.Cause(ctx)
	})
	expectText(t, err, "the CLI has exited")
}

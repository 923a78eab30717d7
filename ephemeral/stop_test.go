//go:build unix

package ephemeral_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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

// A provider that logs nothing gets no SIGPIPE. Here a shell stands for the CLI, and
// a copy of this test for the provider.
func TestSilentProviderNoticesThatTheCLIHasGone(t *testing.T) {
	if os.Getenv("PROVIDERKIT_TEST_ORPHAN") != "" {
		fmt.Println(new(expiry.Keeper).Run(t.Context(), func(ctx context.Context) error {
			fmt.Println("serving")
			_ = pause(ctx, 20*time.Second)
			return context.Cause(ctx)
		}))
		return
	}
	t.Parallel()
	cli := exec.Command("sh", "-c", `"$@" & wait`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	cli.Env = append(cli.Environ(), "PROVIDERKIT_TEST_ORPHAN=1", "TF_PLUGIN_MAGIC_COOKIE=1")
	stdout, err := cli.StdoutPipe()
	must(t, err)
	must(t, cli.Start())
	defer cli.Wait() //nolint:errcheck // It says that the shell was killed.

	provider := bufio.NewReader(stdout)
	first, _ := provider.ReadString('\n')
	must(t, cli.Process.Kill())
	rest, _ := io.ReadAll(provider)
	if said := first + string(rest); !strings.HasPrefix(said, "serving\nthe CLI has exited\n") {
		t.Errorf("the provider said:\n%s", said)
	}
}

package ephemeral

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

var errCLIGone = errors.New("the CLI has exited")

// untilStopped returns a context that ends on SIGTERM or SIGHUP, or once the CLI
// has died without stopping the provider.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{syscall.SIGTERM}
	// Catching SIGHUP would undo nohup, under which the CLI carries on.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stopSignals := signal.NotifyContext(ctx, signals...)
	ctx, cancel := context.WithCancelCause(ctx)

	// The log is a pipe to the CLI, so the first entry after the CLI's death would
	// kill the provider. Serve replaces os.Stderr, so it is read before that.
	log, brokenPipe := os.Stderr, make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-brokenPipe:
				// An API that hangs up raises the same signal.
				if _, err := log.WriteString("\n"); errors.Is(err, syscall.EPIPE) {
					cancel(errCLIGone)
				}
			}
		}
	}()

	// An idle provider logs nothing, and would never notice.
	if startedByCLI() {
		parent := os.Getppid()
		go func() {
			if awaitParentExit(ctx, parent) {
				cancel(errCLIGone)
			}
		}()
	}
	return ctx, func() {
		cancel(nil)
		stopSignals()
		signal.Stop(brokenPipe)
	}
}

// startedByCLI is false in a Go test and with -debug, where the parent process
// is not the CLI.
func startedByCLI() bool { return os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" }

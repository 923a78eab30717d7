// Command providercheck finds a resource's lifecycle faults, from its schema and
// one valid configuration, under a real Terraform or OpenTofu.
//
//	providercheck [-provider BINARY]... [-api URL] [-sandbox] [-from OLD_BINARY] [-json] [-auto-approve] DIR...
//
// Each DIR is a root module with a resource block named subject, or a provider's
// repository with examples/resources. The command exits
// with 0 if it finds nothing, 2 if it has findings, and 1 if it could not check.
// Run it with -help for all flags, and see docs/providercheck.md for the method.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/providerkit/providerkit/internal/check"
	"github.com/providerkit/providerkit/internal/check/report"
)

const (
	clean    = 0
	failed   = 1
	findings = 2
)

func main() {
	// A reader that has gone, such as head, must not end the clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, check.Signals()...)
	os.Exit(run(os.Args[1:], os.Environ(), signals, os.Stdin, os.Stdout, os.Stderr))
}

func run(args, env []string, signals <-chan os.Signal, stdin io.Reader, stdout, stderr io.Writer) int {
	o, err := parse(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return clean
	}
	r := &report.Report{}
	if err == nil {
		r = o.execute(env, signals, stdin, stderr)
	} else {
		r.Error = err.Error()
	}

	if o.json {
		err = r.WriteJSON(stdout)
	} else {
		_, err = io.WriteString(stdout, r.Text())
	}
	fmt.Fprint(stderr, r.Trouble())
	if o.junit != "" {
		if failure := os.WriteFile(o.junit, r.JUnit(), 0o666); failure != nil {
			err = failure
			fmt.Fprintln(stderr, "providercheck: cannot write the JUnit file:", failure)
		}
	}
	switch {
	case err == nil && len(r.Findings) > 0 && !o.interrupted:
		return findings
	case err != nil || r.Trouble() != "":
		return failed
	}
	return clean
}

var errInterrupted = errors.New("interrupted before the check was finished")

func (o *options) execute(env []string, signals <-chan os.Signal, stdin io.Reader, stderr io.Writer) *report.Report {
	ctx, stop := context.WithCancelCause(context.Background())
	cleanup, abort := context.WithCancelCause(context.Background())
	defer stop(nil)
	defer abort(nil)
	go func() {
		for interrupted := false; cleanup.Err() == nil; {
			select {
			case <-cleanup.Done():
			case received := <-signals:
				// A terminal that is closed sends SIGHUP twice, and nobody is left to finish the job.
				if interrupted && received != syscall.SIGHUP {
					abort(errors.New("the clean-up was interrupted"))
				} else if ctx.Err() == nil {
					fmt.Fprintln(stderr, "\nStopping, and destroying what was made. A second interrupt leaves that to you.")
					stop(errInterrupted)
				}
				interrupted = interrupted || received != syscall.SIGHUP
			}
		}
	}()

	c := o.check
	c.Env, c.Progress, c.Cleanup = env, stderr, cleanup
	if !o.autoApprove {
		c.Approve = func(question string) bool { return ask(ctx, question, stdin, stderr) }
	}
	limited := ctx
	if o.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("the time limit of %s passed before the check was finished", o.timeout))
		defer cancel()
	}
	r := c.Run(limited)
	if o.interrupted = ctx.Err() != nil; o.interrupted && r.Error == "" {
		r.Error = errInterrupted.Error()
	}
	for _, part := range r.Parts() {
		if o.tests == "" {
			break
		}
		if err := part.WriteTests(o.tests); err != nil {
			r.Error = strings.TrimSpace(r.Error + "\ncannot write the tests: " + err.Error())
		}
	}
	return r
}

func ask(ctx context.Context, question string, stdin io.Reader, stderr io.Writer) bool {
	fmt.Fprintf(stderr, "%s\nGo on? Only yes is accepted: ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(stdin).ReadString('\n') // the end of input is no yes
		answer <- line
	}()
	defer fmt.Fprintln(stderr)
	select {
	case line := <-answer:
		return strings.EqualFold(strings.TrimSpace(line), "yes")
	case <-ctx.Done():
		return false
	}
}

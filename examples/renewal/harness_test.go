//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

var (
	binaries string
	build    = sync.OnceValue(func() error { return cli.Build(binaries, "renewal", ".") })
)

func TestMain(m *testing.M) {
	// These tests mostly wait. The command line, parsed later, can still overrule this.
	err := flag.Set("test.parallel", "8")
	if err == nil {
		binaries, err = os.MkdirTemp("", "renewal")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binaries)
	// Under nohup, each CLI would ignore SIGHUP too. A handler is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	m.Run()
}

// A module is a workspace whose CLI starts the built provider, so that main runs.
type module struct {
	*clitest.Workspace
	t        *testing.T
	launcher []string // a command to run an apply under
	api      *sandbox.Server
	tokens   *sandbox.Tokens
}

func newModule(t *testing.T, features ...cli.Feature) *module {
	t.Helper()
	t.Parallel()
	w := clitest.Binary(t, binaries, []string{"renewal"}, append(features, cli.Ephemeral)...)
	must(t, build())
	api := sandbox.Start()
	t.Cleanup(api.Close)
	m := &module{Workspace: w, t: t, api: api, tokens: api.Tokens}
	m.provider("endpoint = %q", api.URL)
	return m
}

func (m *module) provider(format string, args ...any) {
	must(m.t, m.Write("settings.tf", "provider \"renewal\" {\n"+fmt.Sprintf(format, args...)+"\n}\n"))
}

func (m *module) path(name string) string { return filepath.Join(m.Dir, name) }

// An apply is a running CLI, with a consumer that works until it is told to stop.
type apply struct {
	*module
	cmd    *exec.Cmd
	output bytes.Buffer
	exited chan struct{}
	handed []string // what the consumer was given
}

// hold starts an apply of the configuration plus a consumer of the expressions,
// and returns once the consumer is running. It needs no write-only attribute.
func (m *module) hold(config string, expressions ...string) *apply {
	m.t.Helper()
	m.Config(`%s
resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command     = "echo $VALUES >part; mv part handed; while [ -e handed ] && [ ! -s status ]; do sleep 0.2; done; exit $(cat status)"
    environment = { VALUES = join(" ", [%s]) }
  }
}`, config, strings.Join(expressions, ", "))

	a := &apply{module: m, cmd: m.Command("apply", "-auto-approve"), exited: make(chan struct{})}
	if m.launcher != nil {
		launched := exec.Command(m.launcher[0], append(m.launcher[1:], a.cmd.Args...)...)
		a.cmd.Path, a.cmd.Args = launched.Path, launched.Args
	}
	a.cmd.Stdout, a.cmd.Stderr = &a.output, &a.output
	a.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(m.t, a.cmd.Start())
	go func() { _ = a.cmd.Wait(); close(a.exited) }() // The exit code is read from the command.
	m.t.Cleanup(func() {
		select {
		case <-a.exited:
		default:
			a.signal(syscall.SIGKILL)
			<-a.exited
		}
	})

	for {
		if handed, err := os.ReadFile(m.path("handed")); err == nil {
			a.handed = strings.Fields(string(handed))
			return a
		}
		select {
		case <-a.exited:
			m.t.Fatalf("the consumer never ran:\n%s", &a.output)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// signal reaches the CLI and its providers, as a terminal's or a CI runner's does.
func (a *apply) signal(s syscall.Signal) { must(a.t, syscall.Kill(-a.cmd.Process.Pid, s)) }

// finish makes the consumer exit with the code, which the CLI must do too.
func (a *apply) finish(code int) string {
	a.t.Helper()
	must(a.t, a.Write("status", fmt.Sprint(code)))
	return a.wait(code)
}

func (a *apply) wait(code int) string {
	a.t.Helper()
	<-a.exited
	if got := a.cmd.ProcessState.ExitCode(); got != code {
		a.t.Fatalf("the CLI exited with %d, want %d:\n%s", got, code, &a.output)
	}
	return a.output.String()
}

// eventually waits for what a provider does after its CLI has gone.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func expectOutput(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !clitest.Contains(output, text) {
			t.Errorf("want %q in:\n%s", text, output)
		}
	}
}

// expectQuiet allows only the CLI's own warning about a locally built provider.
func expectQuiet(t *testing.T, output string) {
	t.Helper()
	if strings.Count(output, "Warning:") != strings.Count(output, "Warning: Provider development overrides") {
		t.Errorf("a healthy run gave a warning:\n%s", output)
	}
}

func expectCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

func expectGone(t *testing.T, file string) {
	t.Helper()
	if _, err := os.Lstat(file); !os.IsNotExist(err) {
		t.Errorf("%s was not removed", filepath.Base(file))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

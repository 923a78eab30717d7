//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestSignalDuringACreateLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prefix  []string
		signals []syscall.Signal
		code    int
	}{
		"Ctrl-C":            {nil, []syscall.Signal{syscall.SIGINT}, failed},
		"a closed terminal": {nil, []syscall.Signal{syscall.SIGHUP, syscall.SIGHUP}, failed},
		"nohup":             {[]string{"nohup"}, []syscall.Signal{syscall.SIGHUP, syscall.SIGHUP}, clean},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			resourceType, at := "faulty_sound", 5
			if c.code == clean {
				resourceType, at = "faulty_patient", 2
			}
			b := newBench(t, map[string]string{"main.tf": preamble + subject(resourceType) + `resource "faulty_small" "parent" { name = "parent" }`})
			scratch := t.TempDir()
			var stderr strings.Builder
			args := slices.Concat(c.prefix, []string{os.Args[0]}, b.args("-auto-approve", "-sandbox"))
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Env, cmd.Stderr = slices.Concat(b.env, []string{"PROVIDERCHECK_TEST_MAIN=1", "TMPDIR=" + scratch}), &stderr
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			started := make(chan struct{})
			b.api.OnCreate(func(created int) {
				if <-started; created != at {
					return
				}
				// A terminal signals the whole group. The object exists, and its answer is yet to come.
				for _, s := range c.signals {
					_ = syscall.Kill(-cmd.Process.Pid, s)
					time.Sleep(300 * time.Millisecond)
				}
			})
			// A signal that this process handles is not ignored in its children, even under nohup.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
			must(t, cmd.Start())
			close(started)
			_ = cmd.Wait()

			created, _ := b.api.Counts()
			scraps, _ := filepath.Glob(filepath.Join(scratch, "providercheck*"))
			// With a slow machine the copies go ten at a time. The batch has over twenty.
			if left := b.api.Names(); cmd.ProcessState.ExitCode() != c.code || len(left) > 0 || created > 20 || len(scraps) > 0 {
				t.Errorf("exit %d, %d objects made, %q and %q left:\n%s", cmd.ProcessState.ExitCode(), created, left, scraps, &stderr)
			}
		})
	}
}

func TestKeptStateAndItsCommandFinishTheJob(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_small") + `resource "faulty_small" "parent" { name = "parent" }`})
	b.api.Lock(true)
	o := command(t, b.env, "", b.args("-json", "-auto-approve")...)
	o.expect(t, failed)
	if o.Kept == nil || o.Kept.Objects != 2 || len(b.api.Names()) != 2 {
		t.Fatalf("want the subject and its prerequisite kept, and no more made; the server has %q:\n%s", b.api.Names(), o.stderr)
	}
	defer os.RemoveAll(filepath.Dir(o.Kept.Dir))
	expectText(t, o.stderr, "the object is protected", o.Kept.Command)

	b.api.Lock(false)
	cmd := exec.Command("sh", "-c", o.Kept.Command)
	cmd.Env, cmd.Stdin = slices.Concat(b.env, []string{"CHECKPOINT_DISABLE=1"}), strings.NewReader("yes\n")
	if out, err := cmd.CombinedOutput(); err != nil || len(b.api.Names()) > 0 {
		t.Errorf("%v, and %q are left:\n%s", err, b.api.Names(), out)
	}
}

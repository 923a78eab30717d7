package ephemeral

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// When a run of "terraform test" or "tofu test" fails, the CLI neither closes its
// blocks nor stops its provider, and tells that provider nothing. The next run
// starts another, which finds the token file taken.
//
// So under those commands, and no other, the newcomer leaves a request beside the
// file. The holder removes the file if its own run is over, and answers by
// removing the request. Nobody ever removes a file that another process wrote.

const (
	// heartbeat is how often Terraform is asked to call Renew, and how often each
	// side looks at the request.
	heartbeat = 200 * time.Millisecond

	// longestSilence is how long a block of a live run may show no sign of life.
	longestSilence = renewLimit + 2*heartbeat

	// answerLimit is the wait for a holder that may not exist.
	answerLimit = 4 * longestSilence
)

// A testCommand is the "terraform test" or "tofu test" that started the provider.
type testCommand struct {
	// self is what this process writes into a request.
	self fileRequest
	// stopsRenewing is true of Terraform. OpenTofu renews the blocks of a failed
	// run until it exits, so there a Renew is no sign of life.
	stopsRenewing bool
}

// A fileRequest says who asks for a token file.
type fileRequest struct {
	CLI     int       `json:"cli_pid"`
	Started time.Time `json:"provider_started"`
}

// newTestCommand returns nil unless the CLI's arguments are those of a test.
func newTestCommand(pid int, args []string) *testCommand {
	if len(args) == 0 {
		return nil
	}
	// Options such as -chdir=DIR come before the command.
	command := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if command < 0 || args[1+command] != "test" {
		return nil
	}
	return &testCommand{
		self:          fileRequest{CLI: pid, Started: now()},
		stopsRenewing: !strings.Contains(strings.ToLower(filepath.Base(args[0])), "tofu"),
	}
}

func requestPath(file string) string {
	return filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".wanted")
}

// request asks whoever holds a token file to give it up, and waits for an answer.
// Writing the file again shows what the answer was.
func (c *testCommand) request(ctx context.Context, file string) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()

	// If the request exists, another block has asked, and the answer serves both.
	if request, err := os.OpenFile(requestPath(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		defer os.Remove(request.Name())
		if errors.Join(json.NewEncoder(request).Encode(c.self), request.Close()) != nil {
			return
		}
	}
	for exists(file) && exists(requestPath(file)) {
		if !pause(ctx, heartbeat) {
			return
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// answerRequests runs for as long as the entry holds its file.
func (e *entry) answerRequests() {
	var asked time.Time // when the waiting request was first seen
	for {
		select {
		case <-e.released:
			return
		case <-time.After(heartbeat):
		}
		var request fileRequest
		if content, err := os.ReadFile(requestPath(e.file.path)); err != nil || json.Unmarshal(content, &request) != nil {
			asked = time.Time{}
			continue
		}
		if asked.IsZero() {
			asked = time.Now()
		}

		e.mu.Lock()
		seen := e.seen
		e.mu.Unlock()
		// Each run starts providers of its own, once the last run has ended.
		laterRun := request.CLI == e.test.self.CLI && request.Started.After(e.opened)
		switch {
		case !laterRun || seen.After(asked):
			_ = os.Remove(requestPath(e.file.path)) // If this fails, the other side gives up in time.
			asked = time.Time{}
		case time.Since(seen) > longestSilence && e.giveUpFile():
			_ = os.Remove(requestPath(e.file.path))
			return
		}
	}
}

// giveUpFile leaves the credential alone, which is revoked as the CLI exits.
func (e *entry) giveUpFile() (done bool) {
	e.mu.Lock()
	e.lostFile = true
	e.mu.Unlock()
	tflog.Debug(e.ctx, "Giving the token file of a failed test run to the next run")
	return e.file.remove() == nil
}

func (e *entry) hasLostFile() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lostFile
}

// hasHeartbeat reports whether Renew is called between renewals too, to show
// that the run is alive.
func (e *entry) hasHeartbeat() bool { return e.file != nil && e.test != nil && e.test.stopsRenewing }

// showLife records a call from the CLI.
func (e *entry) showLife() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seen = time.Now()
}

// callAt returns the RenewAt for a renewal that is due at next, or never if that
// is zero.
func (e *entry) callAt(next time.Time) time.Time {
	if beat := now().Add(heartbeat); e.hasHeartbeat() && (next.IsZero() || next.After(beat)) {
		return beat
	}
	return notTooSoon(next)
}

package ephemeral_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

// Each Keeper stands for a provider process. The real commands are run in
// examples/renewal.
func TestWhoGetsATokenFileThatIsTaken(t *testing.T) {
	for name, c := range map[string]struct {
		command                              string
		failed, otherCLI, startedEarly, wins bool
	}{
		"after a failed run":         {command: "terraform test", failed: true, wins: true},
		"with options":               {command: "/bin/terraform -chdir=x test -verbose", failed: true, wins: true},
		"OpenTofu goes on renewing":  {command: "/bin/tofu test", wins: true},
		"a run that is alive":        {command: "terraform test"},
		"an alias in the same run":   {command: "tofu test", startedEarly: true},
		"another CLI's run":          {command: "tofu test", otherCLI: true},
		"not a test":                 {command: "tofu apply test", failed: true},
		"no command":                 {command: "tofu -help", failed: true},
		"a parent that is not known": {failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, dir := &issuer{ttl: time.Minute}, t.TempDir()
				file, args := filepath.Join(dir, "token"), strings.Fields(c.command)
				holder, newcomer := new(expiry.Keeper), new(expiry.Keeper)
				expiry.StartedBy(holder, 1, args...)
				expiry.StartedBy(newcomer, 1, args...)

				first := simulate(t, providertest.Terraform, holder, inFile(s.rotating, file))
				held := first.Open("kit_token", "")
				time.Sleep(40*time.Second + time.Millisecond)
				expectEqual(t, "tokens after one rotation", s.count("issue"), 2)
				if c.failed {
					first.Fail()
				}
				if c.otherCLI {
					expiry.StartedBy(newcomer, 2, args...)
				} else if !c.startedEarly {
					expiry.StartedBy(newcomer, 1, args...)
				}
				second := simulate(t, providertest.Terraform, newcomer, inFile(s.rotating, file))
				block := second.Open("kit_token", "")

				owner, token := holder, held.Text("token")
				if c.wins {
					owner, token = newcomer, block.Text("token")
				} else {
					second.ExpectError(t, "Unable to Write Token File")
				}
				time.Sleep(2 * time.Minute)
				expectEqual(t, "the file", read(t, file), owner.Current(token))
				expectFiles(t, dir, 1)

				held.Close()
				if c.wins && !c.failed {
					first.ExpectError(t, "Token File Used by Two Blocks")
				}
				must(t, holder.Shutdown())
				if c.wins {
					expectEqual(t, "the file, once its first holder has gone", read(t, file), owner.Current(token))
				}
				must(t, newcomer.Shutdown())
				expectFiles(t, dir, 0)
				s.expectClean(t)
			})
		})
	}
}

func TestTestCommandLeavesAUsersFileAlone(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		file := filepath.Join(dir, "token")
		must(t, os.WriteFile(file, []byte("mine"), 0o600))
		expiry.StartedBy(w.keeper, 1, "terraform", "test")
		w.open(inFile(s.fixed, file))
		w.ExpectError(t, "Unable to Write Token File")
		expectEqual(t, "the file", read(t, file), "mine")
		expectFiles(t, dir, 1)
	})
}

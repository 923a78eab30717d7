//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The clean-up of "object" needs the token file. It comes after a failed run,
// whose provider the CLI has left running.
const failingModule = `
variable "exit" { type = number }
ephemeral "renewal_api_token" "ci" {
  ttl        = "6s"
  token_file = "token"
}
resource "terraform_data" "object" {
  provisioner "local-exec" {
    when    = destroy
    command = "echo destroyed >>log"
  }
}
resource "terraform_data" "consumer" {
  depends_on = [terraform_data.object]
  provisioner "local-exec" {
    command     = "sleep $((4 - 4 * ${var.exit})); echo $TOKEN $(cat token) >>log; exit ${var.exit}"
    environment = { TOKEN = ephemeral.renewal_api_token.ci.token }
  }
}`

func TestFailedTestRunLeavesTheTokenFileToTheNext(t *testing.T) {
	m := newModule(t)
	m.Config("%s", failingModule)
	for name, exit := range map[string]int{"a": 1, "b": 0} {
		must(t, m.Write(name+".tftest.hcl", fmt.Sprintf("run %q {\n  variables { exit = %d }\n}\n", name, exit)))
	}
	out := m.Fails("1 passed, 1 failed", "test")
	if strings.Contains(out, "Token File") {
		t.Errorf("a block was refused the file:\n%s", out)
	}

	// Each run logs its block's first token and the file's, and then its clean-up.
	log := strings.Fields(string(m.Read("log")))
	if len(log) != 6 || log[2] != "destroyed" || log[5] != "destroyed" {
		t.Fatalf("the runs logged %q", log)
	}
	if log[3] == log[4] {
		t.Error("the second run's file was not rotated")
	}
	expectCount(t, "live tokens", m.tokens.Live(), 0)
	left, err := filepath.Glob(m.path("*token*"))
	if err != nil || len(left) > 0 {
		t.Errorf("files are left: %v %v", left, err)
	}
}

// The alias is a second process, which starts once the first block is open: to
// that block's provider it looks much like a later run.
func TestTwoLiveBlocksNeverShareAFileUnnoticed(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"apply -auto-approve", "test"} {
		t.Run(command, func(t *testing.T) {
			m := newModule(t)
			must(t, m.Write("a.tftest.hcl", `run "a" {}`))
			m.Config(`
provider "renewal" {
  alias       = "late"
  endpoint    = %q
  vault_token = ephemeral.renewal_api_token.first.token
}
ephemeral "renewal_api_token" "first" {
  ttl        = "1h"
  token_file = "token"
}
ephemeral "renewal_api_token" "second" {
  provider   = renewal.late
  ttl        = "1h"
  token_file = "token"
}`, m.api.URL)

			want := "Unable to Write Token File"
			if command == "test" && m.CLI.OpenTofu {
				want = "Token File Used by Two Blocks"
			}
			m.Fails(want, strings.Fields(command)...)
			expectCount(t, "live tokens", m.tokens.Live(), 0)
			expectGone(t, m.path("token"))
		})
	}
}

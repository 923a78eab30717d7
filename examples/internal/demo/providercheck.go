package main

import (
	_ "embed" // for the cures
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const checker = "providercheck"

//go:embed naive/connector/cures.go
var cures string

func providercheckStory(s *stage) {
	s.use("naive", "internal/demo/naive/connector")
	if out, err := exec.Command("go", "build", "-o", s.Dir, strings.TrimSuffix(examples, "examples/")+"cmd/"+checker).CombinedOutput(); err != nil {
		s.check(fmt.Errorf("building %s: %w\n%s", checker, err, out))
	}
	s.provider("variable \"api\" {}\nvariable \"unique\" {}\nprovider \"naive\" { endpoint = var.api }\n")

	s.say("A naive resource stores whatever its API answers. providercheck needs only one valid block of it.")
	s.config(`
resource "naive_connector" "subject" {
  name    = "billing-${var.unique}"
  api_key = "example-key"
}`)
	s.checks(false, 2, "naive_connector: 2 findings", "planmodifiers.PreserveSecret()", "planmodifiers.KeepOrder()")

	s.say("Each cure is one line in the schema.")
	_, rules, _ := strings.Cut(cures, "var cures = rules{\n")
	s.print("\n" + indent(strings.ReplaceAll(strings.TrimSuffix(rules, "}\n"), "\t", "")))
	s.checks(true, 0, "naive_connector: no findings")

	left := s.sandbox.Connectors.Len()
	if s.say("The server is left with %d connectors.", left); left > 0 {
		s.check(fmt.Errorf("%s left %d objects behind", checker, left))
	}
}

// checks shows a run of providercheck, which must end with this code and print all that is wanted.
func (s *stage) checks(cured bool, wantCode int, wanted ...string) {
	if s.err != nil {
		return
	}
	args := []string{"-provider", "terraform-provider-naive", "-api", s.sandbox.URL, "-sandbox", "-auto-approve", "."}
	s.print("\n$ " + checker + " " + strings.Join(args, " ") + "\n")
	cmd := exec.Command(filepath.Join(s.Dir, checker), args...)
	cmd.Dir = s.Dir
	cmd.Env = []string{"TF_ACC_TERRAFORM_PATH=" + s.CLI.Path, "HOME=" + s.Dir, "TMPDIR=" + os.TempDir(), fmt.Sprint("NAIVE_CURED=", cured)}
	out, _ := cmd.CombinedOutput() // the exit code tells
	s.print(indent(string(out)))
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		s.check(fmt.Errorf("%s exited with %d; the story expects %d", checker, code, wantCode))
	}
	for _, want := range wanted {
		if !strings.Contains(string(out), want) {
			s.check(fmt.Errorf("%s did not print %q", checker, want))
		}
	}
}

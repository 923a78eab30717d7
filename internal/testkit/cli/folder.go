package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Source is the source address of the example or test provider with this name.
func Source(name string) string { return "example.com/providerkit/" + name }

// Build compiles a main package into dir, as the provider with this name.
func Build(dir, name, pkg string) error {
	out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "terraform-provider-"+name), pkg).CombinedOutput()
	if err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// A Folder is a root module that needs no init.
type Folder struct {
	CLI CLI
	Dir string
	// Env is added to the environment of each command.
	Env []string
}

// Write creates or replaces a file in the folder.
func (f *Folder) Write(name, content string) error {
	return os.WriteFile(filepath.Join(f.Dir, name), []byte(content), 0o600)
}

// Require declares the providers that the module uses.
func (f *Folder) Require(names ...string) error {
	var lines strings.Builder
	for _, name := range names {
		fmt.Fprintf(&lines, "    %s = { source = %q }\n", name, Source(name))
	}
	return f.Write("providers.tf", "terraform {\n  required_providers {\n"+lines.String()+"  }\n}\n")
}

// Override makes the CLI run the providers that [Build] put in dir.
func (f *Folder) Override(dir string, names ...string) error {
	var lines strings.Builder
	for _, name := range names {
		fmt.Fprintf(&lines, "    %q = %q\n", Source(name), dir)
	}
	f.Env = append(f.Env, "TF_CLI_CONFIG_FILE="+filepath.Join(f.Dir, "cli.tfrc"))
	return f.Write("cli.tfrc", "provider_installation {\n  dev_overrides {\n"+lines.String()+"  }\n}\n")
}

// Command prepares a run of the CLI in the folder, without colour.
func (f *Folder) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(f.CLI.Path, args...)
	cmd.Dir = f.Dir
	cmd.Env = append(environ(os.DevNull), "TF_CLI_ARGS=-no-color")
	cmd.Env = append(cmd.Env, f.Env...)
	return cmd
}

// Run runs the CLI and returns all that it printed, and its exit code. The
// error is for a CLI that could not be run.
func (f *Folder) Run(args ...string) (string, int, error) {
	out, err := f.Command(args...).CombinedOutput()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return string(out), exit.ExitCode(), nil
	}
	return string(out), 0, err
}

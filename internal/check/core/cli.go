// Package core runs a real Terraform or OpenTofu in a scratch module, and reads
// what it prints.
//
// Only init goes through terraform-exec. That library refuses an environment with
// TF_VAR_ variables, which the other commands need, and on Linux it has the CLI killed
// in the middle of an apply if this process dies.
package core

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Find returns the CLI that TF_ACC_TERRAFORM_PATH names in env, or else the one on PATH.
func Find(env []string) (string, error) {
	if named := lookup(env, "TF_ACC_TERRAFORM_PATH"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("TF_ACC_TERRAFORM_PATH does not name a program: %w", err)
		}
		return filepath.Abs(path)
	}
	terraform, _ := exec.LookPath("terraform")
	tofu, _ := exec.LookPath("tofu")
	if terraform == "" && tofu == "" {
		return "", errors.New("there is no terraform or tofu on PATH: install one, or name it in TF_ACC_TERRAFORM_PATH")
	}
	return filepath.Abs(cmp.Or(terraform, tofu))
}

// IsOpenTofu reports whether the CLI at path is OpenTofu.
func IsOpenTofu(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	return strings.Contains(filepath.Base(path)+filepath.Base(resolved), "tofu")
}

func lookup(env []string, name string) (value string) {
	for _, entry := range env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// A Workspace is a scratch module with local state.
type Workspace struct {
	CLI string
	Dir string
	// Runs counts the times that the CLI was started.
	Runs int
	// Release says which of the provider's binaries the next command runs.
	Release Release

	env     []string
	scratch string // for files that must not be in the module
	// overrides are the CLI configurations that name provider binaries, if there are any.
	overrides map[Release]string
}

// A Release is one build of the subject's provider.
type Release int

// The releases. Only a check of an upgrade has an Old one.
const (
	Current Release = iota
	Old
)

// VariablesFile holds the variables that the checker sets.
const VariablesFile = "providercheck.tfvars.json"

// New returns a workspace for the module in dir, which lies below scratch.
func New(cli, scratch, dir string, env []string) *Workspace {
	// These would lead to the user's own state, or change what a command does.
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return slices.ContainsFunc([]string{"TF_CLI_ARGS", "TF_DATA_DIR=", "TF_WORKSPACE=", "TF_LOG", "TF_CLOUD_", "TF_ENCRYPTION="},
			func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	if file := lookup(env, "TF_CLI_CONFIG_FILE"); file != "" {
		if absolute, err := filepath.Abs(file); err == nil {
			env = append(env, "TF_CLI_CONFIG_FILE="+absolute)
		}
	}
	// Only the provider's own log is wanted. The SDKs' logs cost more than the work
	// that they describe, and what they print is out of an author's hands.
	env = append(env, "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_LOG_PROVIDER=TRACE",
		"TF_LOG_SDK=OFF", "TF_LOG_SDK_FRAMEWORK=OFF", "TF_LOG_SDK_PROTO=OFF", "TF_LOG_SDK_HELPER_SCHEMA=OFF", "TF_LOG_SDK_MUX=OFF")
	return &Workspace{CLI: cli, Dir: dir, env: env, scratch: scratch, overrides: map[Release]string{}}
}

// Write creates or replaces a file of the module.
func (w *Workspace) Write(name, text string) error {
	return os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600)
}

// An output is all that one command gave.
type output struct {
	stdout, stderr []byte
	failed         bool
}

// failure is the error for a command that prints text, not JSON.
func (o output) failure(what string) error {
	return fmt.Errorf("%s:\n\n%s", what, strings.TrimSpace(withoutLog(string(o.stderr))))
}

// killAfter is how long an interrupted CLI gets to save its state.
const killAfter = time.Minute

// execute runs the CLI. When ctx ends the CLI is interrupted, and is waited for.
func (w *Workspace) execute(ctx context.Context, env []string, stdin string, args ...string) (output, error) {
	// A file, unlike a pipe, lets Applying see all that has been printed so far.
	stdout, err := os.Create(w.stdoutPath())
	if err != nil {
		return output{}, err
	}
	defer os.Remove(stdout.Name())
	defer stdout.Close()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, w.CLI, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.Dir, env, stdout, &stderr, killAfter
	cmd.Stdin = strings.NewReader(stdin)
	detach(cmd)
	w.Runs++
	if err := cmd.Run(); cmd.ProcessState == nil {
		return output{}, cmp.Or(context.Cause(ctx), fmt.Errorf("running %s: %w", w.CLI, err))
	}
	printed, err := os.ReadFile(stdout.Name())
	return output{stdout: printed, stderr: stderr.Bytes(), failed: !cmd.ProcessState.Success()}, cmp.Or(context.Cause(ctx), err)
}

func (w *Workspace) stdoutPath() string { return filepath.Join(w.scratch, "stdout") }

func (w *Workspace) environment() []string {
	if config := w.overrides[w.Release]; config != "" {
		return append(slices.Clip(w.env), "TF_CLI_CONFIG_FILE="+config)
	}
	return w.env
}

func (w *Workspace) run(ctx context.Context, args ...string) (output, error) {
	return w.execute(ctx, w.environment(), "", args...)
}

var evaluated = regexp.MustCompile(`"(\d+):([\w+/=]+)"`)

// Evaluate returns, by their index, the values of those expressions that the CLI can
// work out from the module and its state. It configures no provider.
func (w *Workspace) Evaluate(ctx context.Context, expressions []string) map[int]any {
	const file = "providercheck_values.tf"
	var tries strings.Builder
	for _, e := range expressions {
		fmt.Fprintf(&tries, "try(\nephemeralasnull(\n%s\n),\n%[1]s\n, null),\n", e)
	}
	values := map[int]any{}
	if len(expressions) == 0 || w.Write(file, "locals {\nprovidercheck_values = [\n"+tries.String()+"]\n}\n") != nil {
		return values
	}
	defer os.Remove(filepath.Join(w.Dir, file))
	// What is wrong with the module shows in the next command.
	out, _ := w.execute(ctx, w.environment(), `[for i, v in local.providercheck_values : nonsensitive(sensitive("${i}:${base64encode(jsonencode(v))}"))]`+"\n", "console", "-var-file="+VariablesFile)
	for _, match := range evaluated.FindAllStringSubmatch(string(out.stdout), -1) {
		var value any
		i, _ := strconv.Atoi(match[1])
		if json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(match[2]))).Decode(&value) == nil {
			values[i] = value
		}
	}
	return values
}

// Run runs a command that has the flag -json. The error is for a CLI that could
// not be run or was interrupted, and the result then holds what it had printed.
func (w *Workspace) Run(ctx context.Context, command string, args ...string) (Result, error) {
	out, err := w.run(ctx, append([]string{command, "-json"}, args...)...)
	return parse(out), err
}

// Applying reports whether the command now running has begun to apply the
// resource with this address. It may be called from any goroutine.
func (w *Workspace) Applying(address string) bool {
	printed, _ := os.ReadFile(w.stdoutPath()) // between commands there is no such file
	return slices.ContainsFunc(parse(output{stdout: printed}).Events, func(e Event) bool { return e.Type == Started && e.Address == address })
}

// ShellCommand writes a run of the CLI in the workspace, for a user to paste into a
// POSIX shell or, if goos is "windows", into PowerShell.
func (w *Workspace) ShellCommand(goos string, args ...string) string {
	quote := func(word string) string {
		if goos == "windows" {
			return "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=./") == "" {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	setting, call := "TF_CLI_CONFIG_FILE=%s ", ""
	if goos == "windows" {
		setting, call = "$env:TF_CLI_CONFIG_FILE = %s; ", "& "
	}
	if config := lookup(w.environment(), "TF_CLI_CONFIG_FILE"); config != "" {
		call = fmt.Sprintf(setting, quote(config)) + call
	}
	call += quote(w.CLI)
	for _, arg := range append([]string{"-chdir=" + w.Dir}, args...) {
		call += " " + quote(arg)
	}
	return call
}

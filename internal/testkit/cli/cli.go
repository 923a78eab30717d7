// Package cli runs a real Terraform or OpenTofu in a scratch folder, for the
// project's tests and its demo.
package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// CLI is an installed Terraform or OpenTofu.
type CLI struct {
	Path     string
	Version  string
	OpenTofu bool
}

// Find returns the CLI that TF_ACC_TERRAFORM_PATH names, or else the terraform
// or tofu on PATH.
func Find() (CLI, error) {
	terraform, _ := exec.LookPath("terraform")
	tofu, _ := exec.LookPath("tofu")
	path := cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), terraform, tofu)
	if path == "" {
		return CLI{}, errors.New("no terraform or tofu on PATH: `make test` and `make demo` install one")
	}

	cmd := exec.Command(path, "version", "-json")
	cmd.Env = environ(os.DevNull)
	out, err := cmd.Output()
	var answer struct {
		Version string `json:"terraform_version"`
	}
	if err := cmp.Or(err, json.Unmarshal(out, &answer)); err != nil {
		return CLI{}, fmt.Errorf("asking %s for its version: %w", path, err)
	}
	return CLI{Path: path, Version: answer.Version, OpenTofu: strings.Contains(filepath.Base(path), "tofu")}, nil
}

// A Feature is something that only newer CLIs support.
type Feature struct {
	Name                string
	terraform, openTofu string // the first versions that have it, if any does
}

// The features that tests and stories depend on.
var (
	MoveState = Feature{"moves between resource types", "1.8", "1.10"}
	Ephemeral = Feature{"ephemeral resources", "1.10", "1.11"}
	WriteOnly = Feature{"write-only attributes", "1.11", "1.11"}
	Identity  = Feature{"resource identity", "1.12", "1.12"}
	Query     = Feature{"list resources", "1.14", ""}
)

// Supports reports whether the CLI has the feature.
func (c CLI) Supports(f Feature) bool {
	first := f.terraform
	if c.OpenTofu {
		first = f.openTofu
	}
	return first != "" && version.Compare("go"+c.Version, "go"+first) >= 0
}

// String gives the CLI's name and version.
func (c CLI) String() string {
	if c.OpenTofu {
		return "OpenTofu " + c.Version
	}
	return "Terraform " + c.Version
}

// environ is the process's environment, less whatever could point the CLI or a
// provider at the user's own settings or servers.
func environ(configFile string) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "TF_") || strings.HasPrefix(v, "VAULT_") || strings.HasPrefix(v, "DOCKER_")
	})
	return append(env, "TF_CLI_CONFIG_FILE="+configFile, "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0")
}

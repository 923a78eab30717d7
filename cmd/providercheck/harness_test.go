package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/faulty"
)

var built string

// TestMain also lets a test run the command as a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("PROVIDERCHECK_TEST_MAIN") != "" {
		main()
	}
	m.Run()
	if built != "" {
		_ = os.RemoveAll(built)
	}
}

var buildProvider = sync.OnceValues(func() (_ string, err error) {
	if built, err = os.MkdirTemp("", "faulty"); err != nil {
		return "", err
	}
	return filepath.Join(built, "terraform-provider-faulty"), cli.Build(built, "faulty", "../../internal/testkit/faulty/terraform-provider-faulty")
})

const preamble = `terraform {
  required_providers {
    faulty = { source = "example.com/providerkit/faulty" }
  }
}
variable "api" {}
variable "unique" {}
provider "faulty" { endpoint = var.api }
`

func subject(resourceType string) string {
	return fmt.Sprintf("resource %q \"subject\" {\n  name = \"n-${var.unique}\"\n}\n", resourceType)
}

// A bench is a module, an API and the faulty provider.
type bench struct {
	t        testing.TB
	dir, url string
	api      *faulty.API
	provider string
	env      []string
	// habit, if set, stands between the provider and the API.
	habit func(w http.ResponseWriter, r *http.Request)
}

func newBench(t testing.TB, files map[string]string, features ...cli.Feature) *bench {
	t.Helper()
	b := &bench{t: t, dir: filepath.Join(t.TempDir(), "module"), api: &faulty.API{}, env: environment(t, features...)}
	var err error
	b.provider, err = buildProvider()
	must(t, err)
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(b.dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.habit == nil {
			b.api.ServeHTTP(w, r)
		} else {
			b.habit(w, r)
		}
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

// environment has nothing that could lead a provider to a server of the user's.
func environment(t testing.TB, features ...cli.Feature) []string {
	return append([]string{"TF_ACC_TERRAFORM_PATH=" + clitest.Require(t, features...).Path, "TF_CLI_CONFIG_FILE=" + os.DevNull, "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, clitest.Cheap...)
}

func simple(t testing.TB, resourceType string, features ...cli.Feature) *bench {
	return newBench(t, map[string]string{"main.tf": preamble + subject(resourceType)}, features...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type outcome struct {
	report.Report
	code           int
	stdout, stderr string
}

func (b *bench) args(more ...string) []string {
	return slices.Concat([]string{"-provider", b.provider, "-api", b.url}, more, []string{b.dir})
}

func command(t testing.TB, env []string, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	o := outcome{code: run(args, env, nil, strings.NewReader(stdin), &stdout, &stderr)}
	o.stdout, o.stderr = stdout.String(), stderr.String()
	if slices.Contains(args, "-json") {
		must(t, json.Unmarshal([]byte(o.stdout), &o.Report))
	}
	return o
}

// sandbox is check with guessed values.
func (b *bench) sandbox(more ...string) outcome {
	b.t.Helper()
	return b.check(append(more, "-sandbox")...)
}

// check runs the command, which must leave the server and the module as they were.
func (b *bench) check(more ...string) outcome {
	b.t.Helper()
	before, objects := b.snapshot(), b.api.Names()
	o := command(b.t, b.env, "", b.args(append(more, "-json", "-auto-approve")...)...)
	if left := b.api.Names(); !slices.Equal(left, objects) || o.Kept != nil || len(o.Strays) > 0 {
		b.t.Errorf("%q are left on the server:\n%s", left, o.stderr)
	}
	if after := b.snapshot(); !maps.Equal(before, after) {
		b.t.Errorf("the module was written to: it now has %q", slices.Sorted(maps.Keys(after)))
	}
	return o
}

func (b *bench) snapshot() map[string]string {
	files := map[string]string{}
	must(b.t, filepath.WalkDir(b.dir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a folder has none
		files[path] = string(text)
		return err
	}))
	return files
}

func keys(findings []report.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.String())
	}
	return all
}

func (o outcome) expect(t testing.TB, code int, findings ...string) {
	t.Helper()
	if got := keys(o.Findings); o.code != code || !slices.Equal(got, findings) {
		t.Fatalf("exit %d with %q; want %d with %q\n%s\n%s", o.code, got, code, findings, o.Text(), o.stderr)
	}
}

func names(gaps []report.Gap) (all []string) {
	for _, gap := range gaps {
		all = append(all, gap.Name)
	}
	return all
}

func expectList(t testing.TB, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func expectText(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !clitest.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

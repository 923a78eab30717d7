package released

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

var release = flag.String("release", "", "write the state files of this release, such as v0.2.0, to testdata")

const (
	changedPassword = "-var=password=wo-other"
	nextGeneration  = "-var=generation=2"
)

func startReleased(t *testing.T) *cloudtest.Run {
	r := everything(true).Start(t, cli.WriteOnly)
	r.Config("%s", readFile(t, "testdata/main.tf"))
	return r
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// open starts from a released state file, and the server's object at the time.
func open(t *testing.T, base string) *cloudtest.Run {
	r := startReleased(t)
	id := r.Seed(object{})
	r.Edit(id, func(o object) {
		clear(o)
		if err := errors.Join(json.Unmarshal(readFile(t, base+".json"), &o), r.Folder.Write("terraform.tfstate", string(readFile(t, base+".tfstate")))); err != nil {
			t.Fatal(err)
		}
	})
	return r
}

func TestReleasedStateOpensWhole(t *testing.T) {
	releases, _ := filepath.Glob("testdata/v*")
	if len(releases) == 0 {
		t.Fatal("testdata has no release")
	}
	for _, dir := range releases {
		t.Run(dir+"/applied", func(t *testing.T) {
			r := open(t, dir+"/applied")
			r.NoChanges()
			r.ExpectNoWarning(t)
			r.Apply(changedPassword)
			r.Sent(object{"id": "1", "password_wo": "wo-other", "seal_wo": nil, "values_wo": nil, "api_key": nil, "generate_host_key": nil})
		})
		t.Run(dir+"/failed", func(t *testing.T) {
			// The user has gone back to the configuration from before the failure.
			r := open(t, dir+"/failed")
			r.Converges()
			r.Sent(object{"id": "1", "password_wo": "wo-password", "values_wo": object{"x": "wo-value"}, "generate_host_key": true, "seal_wo": nil})
		})
	}

	if *release != "" {
		t.Run("write", func(t *testing.T) { writeRelease(t, filepath.Join("testdata", *release)) })
	}
}

func writeRelease(t *testing.T, dir string) {
	r := startReleased(t)
	keep := func(name string) {
		r.Edit("1", func(o object) { delete(o, "show_host_key") })
		server, err := json.MarshalIndent(r.Stored("1"), "", "  ")
		base := filepath.Join(dir, name)
		if err := errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(base+".json", server, 0o644), os.WriteFile(base+".tfstate", r.Read("terraform.tfstate"), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	r.Apply()
	keep("applied")
	r.Fail(cloudtest.AfterWrite)
	r.ApplyFails(cloudtest.Outage, changedPassword, nextGeneration)
	keep("failed")
}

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

// A sample is a resource whose state files a release leaves in testdata: one after an
// apply that worked, and one after an update that failed.
type sample struct {
	prefix string // of the files' names
	cloud  func() *cloudtest.Cloud
}

var (
	firstRules = sample{"", func() *cloudtest.Cloud { return everything(true) }}
	laterRules = sample{"later-", later}
)

func (s sample) start(t *testing.T) *cloudtest.Run {
	r := s.cloud().Start(t, cli.WriteOnly)
	r.Config("%s", readFile(t, "testdata/"+s.prefix+"main.tf"))
	return r
}

// releases returns the folders of those that have the sample.
func (s sample) releases(t *testing.T) (dirs []string) {
	files, _ := filepath.Glob("testdata/v*/" + s.prefix + "applied.tfstate")
	if len(files) == 0 && *release == "" {
		t.Fatal("testdata has no release")
	}
	for _, file := range files {
		dirs = append(dirs, filepath.Dir(file))
	}
	return dirs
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
func (s sample) open(t *testing.T, dir, name string) *cloudtest.Run {
	r, base := s.start(t), filepath.Join(dir, s.prefix+name)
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
	for _, dir := range firstRules.releases(t) {
		t.Run(dir+"/applied", func(t *testing.T) {
			r := firstRules.open(t, dir, "applied")
			r.NoChanges()
			r.ExpectNoWarning(t)
			r.Apply(changedPassword)
			r.Sent(object{"id": "1", "password_wo": "wo-other", "seal_wo": nil, "values_wo": nil, "api_key": nil, "generate_host_key": nil})
		})
		t.Run(dir+"/failed", func(t *testing.T) {
			// The user has gone back to the configuration from before the failure.
			r := firstRules.open(t, dir, "failed")
			r.Converges()
			r.Sent(object{"id": "1", "password_wo": "wo-password", "values_wo": object{"x": "wo-value"}, "generate_host_key": true, "seal_wo": nil})
		})
	}
	firstRules.writeIfAsked(t)
}

func TestReleasedStateOfLaterRulesOpensWhole(t *testing.T) {
	for _, dir := range laterRules.releases(t) {
		t.Run(dir+"/applied", func(t *testing.T) {
			r := laterRules.open(t, dir, "applied")
			r.NoChanges()
			r.Apply(changedPassword)
			r.ExpectNoWarning(t)
			r.Sent(object{"id": "1", "token_wo": "wo-other-0123456789", "values_wo": nil})
			r.Has(object{"token_wo_version": 2.0})
			// The record says that the object never had an image, so its first one replaces it.
			r.Plans("delete create", changedPassword, "-var=image=first")
		})
		t.Run(dir+"/failed", func(t *testing.T) {
			// The server took a new token and a new owner, and the user has gone back.
			r := laterRules.open(t, dir, "failed")
			r.Converges()
			r.Sent(object{"id": "1", "token_wo": "wo-password-0123456789", "values_wo": nil})
			r.Holds(object{"owners": []any{"owner-1", "caller"}})
		})
	}
	laterRules.writeIfAsked(t)
}

func (s sample) writeIfAsked(t *testing.T) {
	if *release != "" {
		t.Run("write", func(t *testing.T) { s.write(t, filepath.Join("testdata", *release)) })
	}
}

func (s sample) write(t *testing.T, dir string) {
	r := s.start(t)
	keep := func(name string) {
		r.Edit("1", func(o object) { delete(o, "show_host_key") })
		server, err := json.MarshalIndent(r.Stored("1"), "", "  ")
		base := filepath.Join(dir, s.prefix+name)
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

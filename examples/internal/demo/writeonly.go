package main

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

func writeonlyStory(s *stage) {
	const name = "billing-app"
	first, second := rand.Text(), rand.Text()
	serverHolds := func(want string) {
		got := s.sandbox.Bundles.Get(name).Values["database"]
		s.say("The server holds %s.", got)
		if got != want {
			s.check(fmt.Errorf("the server should hold %s", want))
		}
	}
	s.provider(`provider "writeonly" { endpoint = %q }`, s.sandbox.URL)

	s.say("The secret goes from an ephemeral variable to a write-only map. Its keys are known at once, so they can drive for_each.")
	s.config(`
variable "password" {
  type      = string
  ephemeral = true
}

resource "writeonly_bundle" "app" {
  name      = %q
  values_wo = { database = var.password, cache = null }
}

resource "terraform_data" "mount" {
  for_each = writeonly_bundle.app.keys
}`, name)
	s.succeeds(`terraform_data.mount["database"] will be created`, "apply", "-auto-approve", "-var=password="+first)
	serverHolds(first)

	s.say("The same secret plans nothing. A new one plans an update, with no version to bump.")
	s.succeeds("No changes.", "plan", "-var=password="+first)
	s.succeeds("0 to add, 1 to change", "plan", "-out=saved.tfplan", "-var=password="+second)
	s.succeeds("1 changed", "apply", "-var=password="+second, "saved.tfplan")
	serverHolds(second)

	s.say("Search the state and the saved plan for both secrets. The bundle's name shows that the search works.")
	s.print("\n")
	folder := os.DirFS(s.Dir)
	for _, file := range []string{"terraform.tfstate", "terraform.tfstate.backup"} {
		s.searchFile(folder, "", file, name, first, second)
	}
	plan, err := zip.OpenReader(filepath.Join(s.Dir, "saved.tfplan"))
	if err != nil {
		s.check(err)
		return
	}
	defer plan.Close()
	for _, file := range plan.File {
		s.searchFile(plan, "saved.tfplan: ", file.Name, name, first, second)
	}
}

// privateState finds the base64 in which a state file holds a provider's private state.
var privateState = regexp.MustCompile(`"private":\s*"([^"]*)"`)

// searchFile prints how often a file holds the name and the secrets, and ends
// the story if it holds a secret.
func (s *stage) searchFile(in fs.FS, label, file, name string, secrets ...string) {
	content, err := fs.ReadFile(in, file)
	s.check(err)
	for _, match := range privateState.FindAllSubmatch(content, -1) {
		content, err = base64.StdEncoding.AppendDecode(content, match[1])
		s.check(err)
	}
	found := 0
	for _, secret := range secrets {
		found += bytes.Count(content, []byte(secret))
	}
	s.print(fmt.Sprintf("    %-40s name: %d   secrets: %d\n", label+file, bytes.Count(content, []byte(name)), found))
	if found > 0 {
		s.check(fmt.Errorf("%s holds a secret", label+file))
	}
}

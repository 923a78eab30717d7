//go:build unix

package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/faulty"
)

func TestEachRuleEndsTheFindingWhoseCureNamesIt(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	clitest.Require(t, cli.WriteOnly)
	ailments := slices.DeleteFunc(faulty.Ailments(false), func(a faulty.Ailment) bool {
		return a.Resource == "identified" && !clitest.Require(t).Supports(cli.Identity)
	})
	arguments, files := map[string]string{}, map[string]string{}
	for _, a := range ailments {
		arguments[a.Resource] += a.Arguments + "\n"
	}
	block := func(a faulty.Ailment, name, more string) string {
		return fmt.Sprintf("resource \"faulty_%s\" %q {\nname = \"n\"\n%s%s\n}\n", a.Resource, name, arguments[a.Resource], more)
	}
	for i, a := range ailments {
		file := example("faulty_" + a.Resource)
		if files[file] = cmp.Or(files[file], block(a, "first", "")); a.Other != "" {
			files[file] += block(a, fmt.Sprint("other", i), a.Other)
		}
	}

	for file, text := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			t.Parallel()
			b := repository(t, map[string]string{file: text})
			o := b.check("-copies", "100")
			for _, a := range ailments {
				if i := slices.Index(keys(o.Findings), a.Finding); example("faulty_"+a.Resource) != file {
					continue
				} else if i < 0 {
					t.Errorf("%s is not among %q\n%s", a.Finding, keys(o.Findings), o.Error)
				} else {
					expectText(t, o.Findings[i].Cure, a.Cure)
				}
			}
			b.env = append(b.env, faulty.Cured+"=1")
			o = b.check("-copies", "100")
			for _, f := range o.Findings {
				// No import can know a request that the server has overridden, or keeps to itself.
				if f.Kind != "import-gap" || !slices.Contains([]string{"disk", "headers", "image"}, f.Attribute) {
					t.Errorf("%s is left: %s", f, f.Happened)
				}
			}
			if o.Error != "" {
				t.Error(o.Error)
			}
		})
	}
}

package repo

import (
	"errors"
	"go/parser"
	"go/token"
	"regexp"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var elision = regexp.MustCompile(`(?m)^\s*(//|#) \.\.\.$`)

// whole says why a snippet could not be pasted as it stands, or returns nil.
func whole(language, code string) error {
	if elision.MatchString(code) {
		return errors.New("it leaves lines out")
	}
	if language != "go" {
		if _, diags := hclsyntax.ParseConfig([]byte(code), "snippet", hcl.InitialPos); diags.HasErrors() {
			return diags
		}
		return nil
	}
	var err error
	for _, file := range []string{code, "package p\n" + code, "package p\nfunc _() {\n" + code + "\n}"} {
		if _, err = parser.ParseFile(token.NewFileSet(), "", file, parser.SkipObjectResolution); err == nil {
			break
		}
	}
	return err
}

func TestCodeInMarkdownIsWhole(t *testing.T) {
	for name, page := range files(t, ".md") {
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			if err := whole(block[1], block[2]); err != nil {
				t.Errorf("%s has code that is not whole declarations or statements (%v):\n%s", name, err, block[2])
			}
		}
	}
}

func TestWholeRefusesFragments(t *testing.T) {
	for _, c := range []struct {
		language, code string
		want           bool
	}{
		{"go", "func f() {}\n\ntype t int\n", true},
		{"go", "x, err := f()\nif err != nil {\n\treturn\n}\n", true},
		{"go", "package main\n\nfunc main() {}\n", true},
		{"go", "if password.Changed() {\n", false},
		{"go", "x := f()\n// ...\ng(y)\n", false},
		{"go", `"name": schema.StringAttribute{Required: true},` + "\n", false},
		{"hcl", "resource \"a\" \"b\" {\n  c = 1\n}\n", true},
		{"hcl", "resource \"a\" \"b\" {\n  c = 1\n", false},
	} {
		if err := whole(c.language, c.code); (err == nil) != c.want {
			t.Errorf("whole(%q) = %v", c.code, err)
		}
	}
}

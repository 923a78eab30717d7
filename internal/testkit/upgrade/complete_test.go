package upgrade

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryRuleAndOptionHasAStory(t *testing.T) {
	for folder, stories := range map[string][]story{"planmodifiers": ordinaryStories(), "writeonly": writeOnlyStories()} {
		names := constructors(t, filepath.Join("..", "..", "..", folder))
		if len(names) == 0 {
			t.Errorf("found no rule in %s", folder)
		}
		for _, name := range names {
			word := regexp.MustCompile(`\b` + name + `\b`)
			if !slices.ContainsFunc(stories, func(s story) bool { return word.MatchString(s.name) }) {
				t.Errorf("no story is named after %s.%s: add one that says what users see on upgrade", folder, name)
			}
		}
	}
}

// constructors returns the exported functions of a package that make a rule or an option.
func constructors(t *testing.T, dir string) (names []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || f.Recv != nil || !f.Name.IsExported() || f.Type.Results == nil {
				continue
			}
			if result := types.ExprString(f.Type.Results.List[0].Type); result == "Rule" || strings.HasSuffix(result, "Option") {
				names = append(names, f.Name.Name)
			}
		}
	}
	return names
}

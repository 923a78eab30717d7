package repo

import (
	"bytes"
	"go/ast"
	"go/doc"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// pkg.go.dev shows an Example as a whole program, with the declarations that it uses,
// only if those are all in the Example's own file. Otherwise it shows a body that
// calls functions which the reader cannot see.
func TestExamplesCanBePasted(t *testing.T) {
	fset, programs := token.NewFileSet(), map[string]*ast.File{}
	imports := map[string]bool{}
	for name, source := range files(t, ".go") {
		if !strings.HasSuffix(name, "_test.go") || strings.Contains(name, "internal/") {
			continue
		}
		file, err := parser.ParseFile(fset, name, source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range doc.Examples(file) {
			title := "Example" + example.Name + " in " + name
			if example.Play == nil {
				t.Errorf("%s uses a name from another file, or is not in a _test package", title)
				continue
			}
			programs[title] = pasted(t, fset, example.Play)
			for _, spec := range programs[title].Imports {
				imports[strings.Trim(spec.Path.Value, `"`)] = true
				if strings.Contains(spec.Path.Value, "/internal/") {
					t.Errorf("%s imports %s, which no reader can", title, spec.Path.Value)
				}
			}
		}
	}
	if len(programs) == 0 {
		t.Fatal("found no Examples")
	}

	compiler := types.Config{Importer: compiled(t, fset, slices.Collect(maps.Keys(imports)))}
	for title, program := range programs {
		if _, err := compiler.Check("main", fset, []*ast.File{program}, nil); err != nil {
			t.Errorf("%s does not compile by itself: %v", title, err)
		}
	}
}

// pasted returns the program as it is once it has been printed and read again.
func pasted(t *testing.T, fset *token.FileSet, program *ast.File) *ast.File {
	t.Helper()
	var text bytes.Buffer
	if err := format.Node(&text, fset, program); err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(fset, "pasted.go", &text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// compiled returns an importer of these packages, which it has the go command compile.
func compiled(t *testing.T, fset *token.FileSet, packages []string) types.Importer {
	t.Helper()
	archives := map[string]string{}
	for line := range strings.Lines(goCommand(t, root, append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, packages...)...)) {
		pkg, archive, _ := strings.Cut(strings.TrimSpace(line), " ")
		archives[pkg] = archive
	}
	return importer.ForCompiler(fset, "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(archives[pkg]) })
}

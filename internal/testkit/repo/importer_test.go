package repo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/providerkit/providerkit"

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func TestImporterGetsNoTestHarnessAndNoAPIClient(t *testing.T) {
	dir := t.TempDir()
	library, _ := filepath.Abs(root)
	program := []string{"package main"}
	for pkg := range strings.FieldsSeq(goCommand(t, root, "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(pkg, "/internal/") {
			program = append(program, fmt.Sprintf("import _ %q", pkg))
		}
	}
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"main.go": strings.Join(append(program, "func main() {}"), "\n"),
		"go.mod":  fmt.Sprintf("module example.com/importer\ngo 1.25.8\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, library),
		"go.sum":  string(sums),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	linked := goCommand(t, dir, "list", "-mod=mod", "-deps", ".")
	if !strings.Contains(linked, module+"/providertest") {
		t.Fatalf("the importer does not link the library:\n%s", linked)
	}
	if found := regexp.MustCompile(`.*terraform-plugin-(sdk|testing|mux).*`).FindAllString(linked, -1); found != nil {
		t.Errorf("the importer links %q", found)
	}
	if found := regexp.MustCompile(`\S*(docker|moby|hashicorp/vault)\S*`).FindAllString(goCommand(t, dir, "mod", "graph"), -1); found != nil {
		t.Errorf("the importer's module graph has %q", found)
	}
}

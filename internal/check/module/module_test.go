package module

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
)

type files = map[string]string

func load(t *testing.T, module files) (*Module, error) {
	dir := t.TempDir()
	for name, text := range module {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir, false)
}

var schema = block.Compile(&tfjson.SchemaBlock{
	Attributes: map[string]*tfjson.SchemaAttribute{"name": {AttributeType: cty.String, Required: true}, "key": {AttributeType: cty.String, Optional: true, Sensitive: true}},
	NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {NestingMode: tfjson.SchemaNestingModeList, Block: &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{"port": {AttributeType: cty.Number, Required: true}},
	}}},
})

func TestEveryWayOfSavingASubjectGivesTheSameCopy(t *testing.T) {
	const (
		native = "resource \"x_y\" \"subject\" {\n  name = \"n-${var.unique}\"\n  rule {\n    port = 1\n  }\n}\n"
		json   = `{"resource": {"x_y": {"subject": {"//": "a comment", "name": "n-${var.unique}", "rule": [{"port": 1}]}}}}`
	)
	for name, module := range map[string]files{
		"plain":           {"main.tf": native},
		"Windows":         {"main.tf": "\ufeff" + strings.ReplaceAll(native, "\n", "\r\n")},
		"no last newline": {"main.tf": strings.TrimSpace(native)},
		"bare labels":     {"main.tf": strings.Replace(native, `"x_y" "subject"`, "x_y subject", 1)},
		"comments":        {"main.tf": "/*\n" + native + "*/\n" + strings.ReplaceAll(native, "\n", " # }\n")},
		"editor's files":  {"main.tf": native, ".#main.tf": native, "main.tf~": native, "main.tofu": native},
		"JSON":            {"main.tf.json": json},
		"JSON in arrays":  {"main.tf.json": "\ufeff" + `{"resource": [{"x_y": [{"subject": [{"name": "n-${var.unique}", "rule": {"port": 1}}]}]}]}`},
	} {
		m, err := load(t, module)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		subjects, err := m.Subjects(schema)
		if err != nil || len(subjects) != 1 {
			t.Fatalf("%s: %d subjects, %v", name, len(subjects), err)
		}
		if got := m.Personalize(schema.Body(subjects[0]), "copy", "u1"); got != "name = \"n-${\"u1\"}\"\nrule {\nport = 1\n}\n" || !subjects[0].UsesUnique() {
			t.Errorf("%s: the copy is:\n%s", name, got)
		}
	}
}

func TestWhatCannotBeTakenIsNamed(t *testing.T) {
	const subject = "resource \"x_y\" \"subject\" {}\n"
	for want, module := range map[string]files{
		"has no .tf or .tf.json file":           {"main.txt": subject},
		`no resource named "subject"`:           {"main.tf": `data "x_y" "subject" {}`},
		"at a.tf:1 and b.tf:1":                  {"a.tf": subject, "b.tf": subject},
		"main.tf:1: x_y.subject has count":      {"main.tf": `resource "x_y" "subject" { count = 1 }`},
		"x_y.subject has for_each":              {"main.tf.json": `{"resource": {"x_y": {"subject": {"for_each": {}}}}}`},
		"main.tf is not in UTF-8":               {"main.tf": "\xff\xfer\x00"},
		"main.tf:2: Argument or block":          {"main.tf": subject + "hunter2"},
		"would adopt an existing object":        {"main.tf": subject + "import {}"},
		"is in an override file":                {"override.tf": subject},
		"subject_b depends on a subject":        {"main.tf": subject + `resource "x_y" "subject_b" { name = x_y.subject.name }`},
		"a resource block needs two labels":     {"main.tf": `resource "subject" {}`},
		"main.tf.json:1: Root value must be":    {"main.tf.json": `"text"`},
		"main.tf.json:1: Unterminated template": {"main.tf.json": `{"locals": {"a": "${"}}`},
	} {
		if _, err := load(t, module); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecretsAreFoundWhereverTheyComeFrom(t *testing.T) {
	m, err := load(t, files{
		"main.tf": `
variable "a" { sensitive = true }
variable "b" {}
locals { key = "${var.b}" }
provider "x" { token = "in-the-provider" }
resource "x_y" "parent" { key = file("${path.module}/key.txt") }
resource "x_y" "subject" {
  name = upper(sensitive("in-a-call"))
  key  = local.key
}
resource "x_y" "subject_b" { name = "public" }`,
		"key.txt":            "in-a-file",
		"a.auto.tfvars.json": `{"a": "in-tfvars"}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	got := m.Secrets([]string{"TF_VAR_b=in-a-variable", "X_TOKEN=in-the-environment", "HOME=/somewhere"}, func(string, string) *block.Attribute { return schema })
	if want := []string{"in-a-call", "in-a-file", "in-a-variable", "in-tfvars", "in-the-environment", "in-the-provider"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

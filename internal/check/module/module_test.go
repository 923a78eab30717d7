package module

import (
	"fmt"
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

func loadFiles(t *testing.T, module files) (*Module, error) {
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
		"an override":     {"main.tf": strings.Replace(native, "name =", "key = 1\nname = 2 #", 1), "a_override.tf": "resource x_y subject {\nkey = null\nname = \"n-${var.unique}\"\n}"},
		"JSON":            {"main.tf.json": json},
		"JSON in arrays":  {"main.tf.json": "\ufeff" + `{"resource": [{"x_y": [{"subject": [{"name": "n-${var.unique}", "rule": {"port": 1}}]}]}]}`},
	} {
		m, err := loadFiles(t, module)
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
		"main.tf:1: the line ends in a bare":    {"main.tf": "# hunter2\r" + subject},
		"subject_b depends on a subject":        {"main.tf": subject + `resource "x_y" "subject_b" { name = x_y.subject.name }`},
		"a resource block needs two labels":     {"main.tf": `resource "subject" {}`},
		"main.tf.json:1: Root value must be":    {"main.tf.json": `"text"`},
		"main.tf.json:1: Unterminated template": {"main.tf.json": `{"locals": {"a": "${"}}`},
	} {
		if _, err := loadFiles(t, module); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecretsAreFoundWhereverTheyComeFrom(t *testing.T) {
	m, err := loadFiles(t, files{
		"main.tf": `
variable "a" { sensitive = true }
variable "b" {}
locals { key = "${var.b}" }
provider "x" {
 token = "in-the-provider"
 key = lower(var.c)
}
variable "c" {}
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
	got, hidden := m.Secrets([]string{"TF_VAR_b=in-a-variable", "X_TOKEN=in-the-environment", "HOME=/somewhere", "X_URL=https://me:in-a-url@host/"}, func(string, string) *block.Attribute { return schema })
	if want := []string{"in-a-call", "in-a-file", "in-a-url", "in-a-variable", "in-tfvars", "in-the-environment", "in-the-provider"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(hidden, []Hidden{{"lower(var.c)", true}}) {
		t.Errorf("the CLI is to evaluate %v", hidden)
	}
}

func TestEachObjectGetsANameOfItsOwnOrIsRefused(t *testing.T) {
	schemas := func(_, resourceType string) *block.Attribute {
		attributes := map[string]*tfjson.SchemaAttribute{"description": {AttributeType: cty.String, Optional: true}}
		for _, name := range map[string][]string{"x_named": {"name"}, "x_s3_bucket": {"bucket"}, "x_mount": {"path"}, "x_grant": {"role"}}[resourceType] {
			attributes[name] = &tfjson.SchemaAttribute{AttributeType: cty.String, Required: true}
		}
		return block.Compile(&tfjson.SchemaBlock{Attributes: attributes})
	}
	for text, want := range map[string]string{
		`x_named name = "prod"`:                                 `name = "prod${var.unique}"`,
		`x_named name = "MY_DB"`:                                `name = "MY_DB_${upper(var.unique)}"`,
		`x_named name = "example.com"`:                          `name = "${var.unique}example.com"`,
		`x_named name = local.n`:                                `name = format("%s%s", local.n, var.unique)`,
		`x_named name = "a-${var.unique}"`:                      `name = "a-${var.unique}"`,
		`x_named name = x_named.parent.name`:                    `name = x_named.parent.name`,
		`x_named name = "prod"; description = var.unique`:       `name = "prod${var.unique}"`,
		`x_s3_bucket bucket = "my-logs"`:                        `bucket = "my-logs-${var.unique}"`,
		`x_mount path = "kv/"`:                                  `path = "kv${var.unique}/"`,
		`x_grant role = x_named.parent.name`:                    `role = x_named.parent.name`,
		`x_grant role = "admin"`:                                "pass -sandbox",
		`x_grant role = "admin"; depends_on = [x_named.parent]`: "pass -sandbox",
		`x_settings description = var.unique`:                   "pass -sandbox",
	} {
		resourceType, body, _ := strings.Cut(text, " ")
		m, err := loadFiles(t, files{"main.tf": "resource x_named parent { name = \"prod\" }\nresource " + resourceType + " subject {\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}\n"})
		if err != nil {
			t.Fatal(err)
		}
		subjects, _ := m.Subjects(schemas("", resourceType))
		subjects, err = m.Name(schemas, subjects, false)
		got := fmt.Sprint(err)
		if err == nil {
			got = schemas("", resourceType).Body(subjects[0])
			if parent := fmt.Sprint(m.Additions(false)); !strings.Contains(parent, `name = "prod${var.unique}"`) {
				t.Errorf("%s: the prerequisite keeps its name: %s", text, parent)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

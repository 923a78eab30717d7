package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAwkwardModule(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-from-tfvars"
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	b := newBench(t, map[string]string{
		"main.tf": windows(preamble + `
terraform {
  backend "local" { path = "real.tfstate" }
}
variable "password" { sensitive = true }
locals {
  stem = "n-${var.unique}" # each copy needs its own
  name = upper(local.stem)
  id   = faulty_small.subject.id
}
/* resource "faulty_small" "subject" {} */
resource "faulty_small" "parent" {
  name = "parent-${var.unique}"
  note = <<-EOT
    ${file("${path.module}/files/note.txt")} ${file("../beside.txt")}
  EOT
  lifecycle { prevent_destroy = true }
}
resource "terraform_data" "after" { input = local.id }
module "inner" { source = "./inner" }
output "id" { value = local.id }
`),
		"subject.tf.json": windows(`{"//": "made by a script", "resource": {"faulty_small": {"subject": {
  "name": "${local.name}", "note": "say \"${faulty_small.parent.id}\"\n", "password": "${var.password}", "depends_on": ["module.inner"]}}}}`),
		"secret.auto.tfvars": windows(`password = "` + secret + `"` + "\n"),
		"inner/main.tf":      `resource "terraform_data" "inner" {}`,
		"files/note.txt":     "note",
		"../beside.txt":      "beside",
		"test_override.tf": `
resource "faulty_small" "parent" {
  lifecycle { prevent_destroy = true }
}
resource "faulty_small" "subject" { note = "overridden-${faulty_small.parent.id}" }
resource "terraform_data" "after" { triggers_replace = 1 }`,
		"tests/a.tftest.hcl": "run \"a\" {\n  module { source = \"./inner\" }\n}\n",
		"terraform.tfstate":  "not for the checker",
	})
	b.env = append(b.env, "TF_WORKSPACE=production", "TF_CLI_ARGS_apply=-bogus")
	parents := 0
	b.api.OnCreate(func(created int) {
		if names := b.api.Names(); created == 1 && strings.HasPrefix(names[0], "parent-") {
			parents++
		}
	})
	o := b.sandbox("-copies", "12")
	o.expect(t, clean)
	expectList(t, "reached", o.Reached, "note", "password")
	expectList(t, "notes", o.Notes, "terraform_data.after was left out, because it depends on the subject.")
	created, peak := b.api.Counts()
	if parents != 1 || created != o.Probes+1 || peak != 12+1 || o.Refused > 0 || strings.Contains(o.stdout+o.stderr, secret) {
		t.Errorf("%d objects, %d at once, %d prerequisites; want one for each probe, 12 and 1 more, and no refusal or secret:\n%s", created, peak, parents, o.stdout)
	}
}

func TestSubjectWithoutUniqueHasOneCopyAtATime(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"main.tf": preamble + `resource "faulty_small" "subject" { name = "only" }`})
	// The user's own installation serves, and here it is a development override.
	config := filepath.Join(t.TempDir(), "cli.tfrc")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n dev_overrides { \"example.com/providerkit/faulty\" = %q }\n}\n", filepath.Dir(b.provider)), 0o600))
	o := command(t, append(b.env, "TF_CLI_CONFIG_FILE="+config, "TF_VAR_api="+b.url), "yes\n", "-sandbox", "-ignore", "note,password", "-json", b.dir)
	o.expect(t, clean)
	if _, peak := b.api.Counts(); peak != 1 || o.Probes != 2 || o.Refused > 0 {
		t.Errorf("%d objects at once:\n%s", peak, o.stdout)
	}
	expectText(t, o.stderr, "about 2 real objects of type faulty_small, at most 1 at a time")
}

func TestNothingIsMadeWithoutApproval(t *testing.T) {
	t.Parallel()
	b := simple(t, "faulty_small")
	o := command(t, b.env, "", b.args()...)
	o.expect(t, failed)
	expectText(t, o.stderr, "Go on?", "nothing was made")

	o = command(t, b.env, "", b.args("-dry-run")...)
	o.expect(t, clean)
	expectText(t, o.stdout, `note: "Zulu-One" to ""`, `note: "Alpha-Two" to unset`)
	if created, _ := b.api.Counts(); created > 0 {
		t.Errorf("%d objects were made", created)
	}
}

func TestSubjectThatDoesNotApply(t *testing.T) {
	t.Parallel()
	// The API quotes the request in its refusal.
	o := newBench(t, map[string]string{"main.tf": preamble + `
resource "faulty_small" "parent" { name = "parent" }
resource "faulty_small" "subject" {
  name     = ""
  password = "hunter2 & <co>"
}`}).sandbox()
	o.expect(t, failed)
	expectText(t, o.stderr, "the subject, at main.tf:11, does not apply", "Error: Request Failed", "password:(redacted)")
	if strings.Contains(o.stdout+o.stderr, "hunter2") {
		t.Errorf("the secret is printed:\n%s", o.stderr)
	}
}

func TestOrphanThatRefusesToGoIsStillDestroyed(t *testing.T) {
	t.Parallel()
	simple(t, "faulty_two_step").sandbox("-ignore", "protected").expect(t, findings, "orphan")
}

func TestReplacementThatCannotDeleteIsARefusal(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_guarded") + `
resource "faulty_guarded" "subject_protected" {
  name      = "n-${var.unique}"
  image     = "old"
  protected = true
}`})
	o := b.check()
	if o.expect(t, clean); o.Refused == 0 || len(b.api.Names()) > 0 {
		t.Errorf("%q are left, and %d were refused:\n%s", b.api.Names(), o.Refused, o.stderr)
	}
}

func TestWhatCannotBeChecked(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, module, flags, want string }{
		{"no subject", `resource "faulty_small" "other" {}`, "", `no resource named "subject"`},
		{"unknown type", `resource "faulty_nothing" "subject" {}`, "", `no resource type "faulty_nothing"`},
		{"invalid subject", `resource "faulty_small" "subject" {}`, "", `The argument "name" is required`},
		{"invalid prerequisite", subject("faulty_small") + `resource "faulty_small" "other" {}`, "", "on main.tf line 12"},
		{"unknown attribute", subject("faulty_small"), "-ignore=nope", `cannot ignore "nope"`},
		{"no such binary", subject("faulty_small"), "-provider=nope", "cannot run the provider"},
		{"bad address", subject("faulty_small"), "-api=localhost", "must be a URL"},
		{"bad flag", subject("faulty_small"), "-copies=0", "-copies must be at least 1"},
		{"no time", subject("faulty_small"), "-timeout=1ns", "the time limit of 1ns passed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := newBench(t, map[string]string{"main.tf": preamble + c.module}).check(strings.Fields(c.flags)...)
			o.expect(t, failed)
			expectText(t, o.Error, c.want)
			expectText(t, o.stderr, c.want)
		})
	}
}

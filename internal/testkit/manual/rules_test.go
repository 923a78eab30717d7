package manual_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

func TestPagesDoWhatTheySay(t *testing.T) {
	t.Parallel()
	const config = mounts + `
resource "kit_queue" "a" {
  description = %s
  topics      = %s
  policy      = "[2, 1]"
}
resource "kit_database" "a" {
  category    = "A"
  performance = %q
}
resource "kit_connector" "a" {
  api_key        = "key"
  first_password = %[4]q
  users          = [{ name = "alice", password = "hers" }]
}
resource "kit_user" "a" { password_wo = "wo-%[4]s" }
resource "kit_bundle" "app" { values_wo = { database = "s3cret", cache = null } }
`
	api := new(cloud)
	w := clitest.Serve(t, fake.Name, providerserver.NewProtocol6(api.provider())(), cli.WriteOnly)
	if out := w.Config(config, "null", `["Z", "a"]`, "low", "one").Converges(); !clitest.Contains(out, "Requested Value Overridden") {
		t.Errorf("no warning of the override in:\n%s", out)
	}

	w.Config(config, `"jobs"`, `["a", "Z"]`, "medium", "two").Converges()
	if got, want := api.takeWrites(), []string{"password wo-two", "patch description", "performance medium"}; !slices.Equal(got, want) {
		t.Errorf("the updates sent %q, want %q", got, want)
	}
	state := w.State()
	if got := state["kit_database.a"].Attributes; got["performance"] != "medium" || got["effective_performance"] != "high" {
		t.Errorf("the database is %v", got)
	}
	_, database := state[`terraform_data.mount["database"]`]
	if _, cache := state[`terraform_data.mount["cache"]`]; cache || !database {
		t.Errorf("want a mount for the database alone in %v", state)
	}
	if file := w.Read("terraform.tfstate"); bytes.Contains(file, []byte("wo-two")) || bytes.Contains(file, []byte("****")) {
		t.Errorf("state has a write-only value or a mask:\n%s", file)
	}
}

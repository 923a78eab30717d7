//go:build unix

package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

// consumer is another provider, which logs in with its token for every request.
type consumer struct {
	fake.Provider
	token   atomic.Pointer[types.String]
	patient atomic.Bool // It puts off a refresh while the token is unknown.
}

func (*consumer) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"token": providerschema.StringAttribute{Optional: true, Sensitive: true}}
}

func (c *consumer) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var token types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("token"), &token)...)
	c.token.Store(&token)
}

// withConsumer adds that provider to the module, with the resource kit_thing.
func (m *module) withConsumer() *consumer {
	c := new(consumer)
	logIn := func(diags *diag.Diagnostics) {
		if !m.tokens.Accepts(c.token.Load().ValueString()) {
			diags.AddError("Unauthorized", "The token was refused.")
		}
	}
	c.Managed = append(c.Managed, fake.Resource{
		Attributes: map[string]schema.Attribute{"name": schema.StringAttribute{Optional: true}},
		OnCreate: func(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			logIn(&resp.Diagnostics)
			resp.State.Raw = req.Plan.Raw
		},
		OnRead: func(_ context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			if !c.patient.Load() || !c.token.Load().IsUnknown() {
				logIn(&resp.Diagnostics)
			}
		},
		OnDelete: func(_ context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
			logIn(&resp.Diagnostics)
		},
	}.New)
	m.Env = append(m.Env, clitest.Serve(m.t, fake.Name, providerserver.NewProtocol6(c)()).Env...)
	must(m.t, m.Require("renewal", fake.Name))
	return c
}

func TestOnlyTokenKeepsItsConsumersWorking(t *testing.T) {
	m := newModule(t)
	m.tokens.OnlyOne()
	other := m.withConsumer()
	configure := func(unrelated int) {
		m.Config(`
resource "renewal_account_token" "ci" {
  ttl = "12h"
}

provider "kit" { token = renewal_account_token.ci.token }
resource "kit_thing" "x" {}
resource "terraform_data" "holder" { input = renewal_account_token.ci.token }
resource "terraform_data" "unrelated" { input = %d }`, unrelated)
	}
	expectWorking := func(after string, issued int) {
		t.Helper()
		m.NoChanges() // The refresh logs in.
		held, _ := m.State()["terraform_data.holder"].Attributes["input"].(map[string]any)
		if !m.tokens.Accepts(fmt.Sprint(held["value"])) {
			t.Fatalf("after %s, the consumer holds a dead token", after)
		}
		expectCount(t, "tokens after "+after, len(m.tokens.Issued()), issued)
	}
	configure(1)
	m.Apply()
	expectWorking("a plan", 1)
	configure(2)
	m.Apply()
	expectWorking("an unrelated apply", 1)

	// A provider that cannot wait for its token needs the rotation in an apply of its own.
	m.tokens.Limit(time.Hour)
	m.ApplyFails("Unauthorized", "-replace=renewal_account_token.ci")
	m.Apply("-replace=renewal_account_token.ci", "-target=renewal_account_token.ci")
	m.tokens.Limit(12 * time.Hour)
	m.Apply("-target=renewal_account_token.ci") // That token was in its last hour.
	m.Apply()
	expectWorking("a rotation in two steps", 3)

	other.patient.Store(true)
	m.Apply("-replace=renewal_account_token.ci")
	expectWorking("a rotation", 4)
	m.Apply("-destroy")
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

// This is why that resource is not ephemeral: Open runs though nobody receives the token.
func TestEphemeralTokenEndsTheOnlyOneInAnUnrelatedApply(t *testing.T) {
	m := newModule(t, cli.WriteOnly)
	const config = `
ephemeral "renewal_api_token" "ci" {
  ttl    = "15m"
  revoke = false
}
resource "renewal_job" "deploy" { token_wo = ephemeral.renewal_api_token.ci.token }
resource "terraform_data" "unrelated" { input = %d }`
	m.tokens.OnlyOne()
	m.Config(config, 1).Apply()
	m.Config(config, 2).Plan()
	before := len(m.tokens.Issued())
	m.Apply(clitest.PlanFile)
	expectCount(t, "tokens issued by an apply that has no consumer", len(m.tokens.Issued())-before, 1)
	expectCount(t, "jobs", m.tokens.Jobs(), 1)
}

package writeonly_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/testkit/story"
	"github.com/providerkit/providerkit/writeonly"
)

const outside = "Secret Changed Outside Terraform"

// watched is an account whose sign changes with each secret that it is sent.
func watched(sensitive bool, opts ...writeonly.TrackOption) *cloudtest.Cloud {
	c, sends := account(append(opts, writeonly.DetectDrift("sign"))...), 0
	c.Attributes["sign"] = schema.StringAttribute{Computed: true, Sensitive: sensitive}
	c.Write = func(stored, previous, request object) {
		if stored["sign"] = previous["sign"]; request["secret"] != nil {
			sends++
			stored["sign"] = fmt.Sprint("sign-", sends)
		}
		cloudtest.Keep(stored, previous, "secret")
	}
	return c
}

func TestDetectDrift(t *testing.T) {
	const (
		tampered = `secret = "other"; sign = "theirs"`
		pinned   = setOne + "; revision = 1"
		nothing  = "secret = null"
	)
	type steps = []story.Step
	corrected := story.Step{Console: tampered, Plans: story.Update, Says: outside, Sent: setOne}
	stories := map[string]story.Story{
		"a time": {Cloud: watched(false), Steps: steps{
			{Config: setOne, Plans: story.Create, State: `sign = "sign-1"`},
			{Config: setOne + "; " + edited, Plans: story.Update, Sent: nothing},
			corrected,
			{Config: setTwo, Plans: story.Update, Sent: setTwo, State: `sign = "sign-3"`},
			{Console: "sign = null", Plans: story.Nothing},
			{Console: `sign = "sign-3"`, Plans: story.Nothing},
		}},
		"a hash, with a version": {Cloud: watched(true), Steps: steps{
			{Config: pinned, Plans: story.Create, State: "sign = null"},
			corrected,
			{Config: pinned + "; " + edited, Fault: cloudtest.AfterWrite, Plans: story.Update, State: "sign = null"},
			corrected,
		}},
		"never replaces": {Cloud: watched(false, writeonly.ReplaceOnChange()), Steps: steps{{Config: setOne, Plans: story.Create}, corrected}},
		"a kept version": {Cloud: watched(false, writeonly.KeepVersion()), Steps: steps{
			{Config: setOne, Plans: story.Create},
			{Console: tampered, Plans: story.Update, Says: outside, Sent: setOne, State: "revision = 2"},
		}},
		"never set": {Cloud: watched(false), Steps: steps{
			{Config: edited, Plans: story.Create},
			{Console: `sign = "first"`, Plans: story.Nothing},
			{Console: tampered, Plans: story.Nothing},
			{Config: setOne, Plans: story.Update, Sent: setOne},
		}},
		"imported": {Cloud: watched(true, writeonly.AssumeSent()), Steps: steps{
			{Config: setOne, Seed: setOne, Plans: story.Update, Sent: nothing},
			corrected,
		}},
		"after a crash": {Cloud: watched(false), Steps: steps{
			{Config: pinned, Plans: story.Create},
			{Crash: true, Plans: story.Nothing},
			corrected,
		}},
	}
	// The answer to a send still has the old sign.
	late := watched(false)
	late.Write = func(stored, previous, _ object) { cloudtest.Keep(stored, previous, "secret", "sign") }
	stories["a send that shows late"] = story.Story{Cloud: late, Steps: steps{
		{Config: setOne, Plans: story.Create},
		{Console: `sign = "first"`, Plans: story.Nothing},
		{Config: setTwo, Plans: story.Update},
		{Console: `sign = "second"`, Plans: story.Nothing},
		{Console: tampered, Plans: story.Update, Says: outside, Sent: setTwo},
	}}
	for name, s := range stories {
		s.Needs = cli.WriteOnly
		stories[name] = s
	}
	story.Run(t, stories)
}

func TestDriftBetweenAPlanAndItsApplyIsCorrected(t *testing.T) {
	r := start(t, watched(true))
	r.Set(setOne).Apply()
	r.Set(setOne, edited).Plans("update")
	r.Edit("1", func(o object) { o["secret"], o["sign"] = "other", "hash-of-theirs" })
	r.Apply(clitest.PlanFile)
	r.ExpectWarning(t, outside, "Run another apply")
	r.Converges()
	r.ExpectWarning(t, outside, "this plan sends the configured value again")
	r.Holds(sent(one))
	r.ExpectNoLeak(t, "hash-of-theirs")
}

// A login has a secret, a version that only the user sets, and nothing Computed with
// which a plan could show an update.
type login struct {
	server        string
	marksInCreate bool
}

func (l *login) serve(t *testing.T) *clitest.Workspace {
	t.Parallel()
	at := path.Root("secret")
	send := func(secret writeonly.Secret[string], more diag.Diagnostics, diags *diag.Diagnostics) {
		if diags.Append(more...); secret.Changed() {
			l.server = secret.Reveal()
		}
	}
	r := fake.Resource{
		Attributes: attributes{
			"description": schema.StringAttribute{Optional: true},
			"secret":      writeOnly(writeonly.TrackChanges("revision")),
			"revision":    schema.Int64Attribute{Optional: true},
		},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			secret, diags := writeonly.Get[string](ctx, req, at)
			if send(secret, diags, &resp.Diagnostics); l.marksInCreate {
				l.server = "ignored"
				resp.Diagnostics.Append(writeonly.MarkChanged(ctx, at)...)
			}
			resp.State.Raw = req.Plan.Raw
		},
		OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			secret, diags := writeonly.Get[string](ctx, req, at)
			if l.server == "other" {
				resp.Diagnostics.Append(writeonly.MarkChanged(ctx, at)...)
			}
			send(secret, diags, &resp.Diagnostics)
			resp.State.Raw = req.Plan.Raw
		},
		OnDelete: func(ctx context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
			resp.Diagnostics.Append(writeonly.MarkChanged(ctx, at)...)
		},
	}
	return clitest.Serve(t, fake.Name, fake.Server(providerkit.Wrap(r.New)...), cli.WriteOnly)
}

const loginConfig = "resource \"kit_thing\" \"x\" {\n secret = %q\n revision = %d\n description = %q\n}"

func TestMarkChangedInUpdate(t *testing.T) {
	var l login
	w := l.serve(t)
	w.Config(loginConfig, one, 1, "old").Apply()
	w.Config(loginConfig, one, 1, "new").Plan()
	l.server = "other"
	if out := w.Apply(clitest.PlanFile); !strings.Contains(out, outside) {
		t.Errorf("the apply did not warn:\n%s", out)
	}
	if w.Converges(); l.server != one {
		t.Error("the next apply did not send the secret")
	}

	// An update that goes on to send the secret has put it right.
	l.server = "other"
	if out := w.Config(loginConfig, two, 2, "new").Converges(); strings.Contains(out, outside) || l.server != two {
		t.Errorf("want a quiet rotation:\n%s", out)
	}
	w.ApplyFails("call it in the Create, Read or Update", "-destroy")
}

func TestMarkChangedInCreate(t *testing.T) {
	l := login{marksInCreate: true}
	w := l.serve(t)
	w.Config(loginConfig, one, 1, "old").Apply()
	if w.Converges(); l.server != one {
		t.Error("the next apply did not send the secret")
	}
}

func TestInUseInAnApplyIsForTheObjectAsItIsLeft(t *testing.T) {
	c, answers := returning(), ""
	c.Stores = func(ctx context.Context, _ object, _ cloudtest.Private) {
		inUse, diags := writeonly.InUse(ctx, path.Root("secret"))
		answers += fmt.Sprint(inUse, len(diags), " ")
	}
	r := c.Start(t, cli.WriteOnly)
	for _, config := range []string{`password = "plain"`, setOne, edited, `password = "plain"`} {
		r.Set(config).Apply()
	}
	if want := "false 0 true 0 true 0 false 0 "; answers != want {
		t.Errorf("got %q, want %q", answers, want)
	}
}

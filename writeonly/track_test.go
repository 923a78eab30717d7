package writeonly_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

type (
	object     = cloudtest.Object
	attributes = map[string]schema.Attribute
)

const (
	one, two, three = "first-5e1c7a90", "second-b82d4f13", "third-07c9e6d2"

	setOne  = `secret = "` + one + `"`
	setTwo  = `secret = "` + two + `"`
	fromVar = `secret = var.secret`
	edited  = `description = "new"`
	replace = "delete create"
)

func writeOnly(rule writeonly.Rule) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{rule}}
}

// account keeps its secret when a request has none, and never returns it.
func account(opts ...writeonly.TrackOption) *cloudtest.Cloud {
	return &cloudtest.Cloud{
		Attributes: attributes{
			"secret":   writeOnly(writeonly.TrackChanges("revision", opts...)),
			"revision": schema.Int64Attribute{Optional: true, Computed: true},
		},
		Write:  func(stored, previous, _ object) { cloudtest.Keep(stored, previous, "secret") },
		Answer: func(answer object) { delete(answer, "secret") },
	}
}

// start runs the cloud with the leak check on, and an ephemeral variable to hand.
func start(t *testing.T, c *cloudtest.Cloud) *cloudtest.Run {
	t.Helper()
	r := c.Start(t, cli.WriteOnly)
	if err := r.Folder.Write("variables.tf", "variable \"secret\" {\n ephemeral = true\n type = string\n default = null\n}"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, secret := range []string{one, two, three} {
			r.ExpectNoLeak(t, secret)
			if strings.Contains(string(r.Read("terraform.tfstate")), secret) {
				t.Error("a secret is in the state file")
			}
		}
	})
	return r
}

func with(secret string) string { return "-var=secret=" + secret }

func sent(secret any) object { return object{"secret": secret} }

func TestChangedValueIsSentOnce(t *testing.T) {
	r := start(t, account())
	r.Set(setOne).Converges()
	cloudtest.Expect(t, "the unknowns", r.Set(setTwo).Plans("update"), object{"etag": true, "revision": true, "id": nil})
	r.Converges(clitest.PlanFile)
	r.Set(setTwo, edited).Converges()
	r.Sent(sent(one), sent(two), sent(nil))
	r.Has(object{"revision": nil})
	r.ExpectNoWarning(t)
}

func TestVersionSurvivesInAnObjectThatTheServerLeavesOut(t *testing.T) {
	r := start(t, &cloudtest.Cloud{
		Attributes: attributes{"auth": schema.SingleNestedAttribute{
			Optional: true, PlanModifiers: []planmodifier.Object{planmodifiers.KeepEmpty()}, Attributes: account().Attributes,
		}},
		Answer: func(answer object) { delete(answer, "auth") },
	})
	r.Set(`auth = {` + setOne + `, revision = 1}`).Converges()
	r.Set(`auth = {` + setTwo + `, revision = 2}`).Converges()
	r.Set(`auth = {` + setTwo + `}`).Converges()
	r.Set(`auth = {` + setOne + `}`).Converges()
	var secrets []any
	for _, request := range r.Requests() {
		secrets = append(secrets, request["auth"].(object)["secret"])
	}
	if !slices.Equal(secrets, []any{one, two, two, one}) {
		t.Errorf("sent %v", secrets)
	}
}

func TestGeneratedPasswordConvergesWithAVersion(t *testing.T) {
	t.Parallel()
	for name, version := range map[string]schema.Attribute{
		"number":       schema.Int64Attribute{Optional: true, Computed: true},
		"plain string": schema.StringAttribute{Optional: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := account()
			c.Attributes["revision"] = version
			r := start(t, c)
			r.Set(fromVar, "revision = 1").Apply(with(one))
			r.NoChanges(with(two))
			r.Set(fromVar, "revision = 1", edited).Apply(with(two))
			r.Set(fromVar, "revision = "+r.Late("2")).Apply(with(three))
			r.NoChanges(with(one))
			r.Sent(sent(one), sent(nil), sent(three))
			if strings.Contains(stored(r), "digest") {
				t.Error("a digest is stored although the user sets the version")
			}
		})
	}
}

func TestDigestAloneWhenTheVersionIsOnlyComputed(t *testing.T) {
	c := account()
	c.Attributes["revision"] = schema.StringAttribute{Computed: true}
	r := start(t, c)
	r.Set().Converges()
	r.Set(setOne).Converges()
	r.Set(setTwo).Converges()
	r.Sent(sent(nil), sent(one), sent(two))
}

func TestSwitchingModesLosesNoRotation(t *testing.T) {
	r := start(t, account(writeonly.AssumeSent()))
	for _, step := range []struct{ secret, version string }{{one, "null"}, {two, "1"}, {three, "null"}, {one, "1"}, {one, "null"}, {two, "1"}} {
		r.Set(fmt.Sprintf("secret = %q", step.secret), "revision = "+step.version).Converges()
		r.Holds(sent(step.secret))
	}
}

func TestValueDiffersBetweenPlanAndApply(t *testing.T) {
	r := start(t, account())
	r.Set(fromVar).Apply(with(one))
	r.Requests()

	r.Plans("update", with(two))
	r.Apply(with(one), clitest.PlanFile)
	r.Sent()

	r.Set(fromVar, edited).Plans("update", with(one))
	r.Apply(with(two), clitest.PlanFile)
	r.NoChanges(with(two))
	r.Sent(sent(two))
}

func TestValueDiffersAtApplyWhenTheAuthorMadeTheOnlyDiff(t *testing.T) {
	c := account()
	c.Attributes["checked"] = schema.StringAttribute{Computed: true}
	c.ModifyPlan = func(ctx context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		resp.Plan.SetAttribute(ctx, path.Root("checked"), types.StringUnknown())
	}
	r := start(t, c)
	r.Set(fromVar).Apply(with(one))
	r.Plans("update", with(one))
	r.Apply(with(two), clitest.PlanFile)
	r.Holds(sent(two))
}

func TestValueUnknownAtPlan(t *testing.T) {
	r := start(t, account())
	late := func(secret string) string {
		return fmt.Sprintf(`secret = %s == "" ? null : %q`, r.Late("x"), secret)
	}
	r.Set(late(one)).Converges()
	r.Set(late(one)).Plans("update")
	r.Converges(clitest.PlanFile)
	r.Set(late(two)).Converges()
	r.Sent(sent(one), sent(two))
}

func TestIgnoredOrRemovedValueSendsNothing(t *testing.T) {
	const ignore = `lifecycle { ignore_changes = [secret] }`
	r := start(t, account())
	r.Set(setOne, ignore).Apply()
	r.Set(setTwo, ignore).NoChanges()
	r.Set(setTwo, ignore, edited).Converges()
	r.Set(edited).NoChanges()
	r.Set().Apply()
	r.Set(setOne).NoChanges()
	r.Set(setTwo).Converges()
	r.Sent(sent(one), sent(nil), sent(nil), sent(two))
}

func TestFailedSendIsRetriedEvenIfReverted(t *testing.T) {
	t.Parallel()
	for name, versions := range map[string][2]string{"digest": {}, "version": {"revision = 1", "revision = 2"}} {
		t.Run(name, func(t *testing.T) {
			r := start(t, account())
			r.Set(setOne, versions[0]).Apply()

			r.Fail(cloudtest.BeforeWrite | cloudtest.SavedPlan)
			r.Set(setTwo, versions[1]).ApplyFails(cloudtest.Outage)
			r.Converges()
			r.Holds(sent(two))

			r.Fail(cloudtest.AfterWrite)
			r.Set(setOne, versions[0]).ApplyFails(cloudtest.Outage)
			r.Set(setTwo, versions[1]).Converges()
			r.Holds(sent(two))

			r.Fail(cloudtest.AfterWrite)
			r.Set(setTwo, versions[1], edited).ApplyFails(cloudtest.Outage)
			r.NoChanges()
		})
	}
}

func TestCarelessResourceThatFailsLeaksNothingAndStaysTracked(t *testing.T) {
	r := start(t, account())
	for _, id := range []string{"create", "update"} {
		r.Fail(cloudtest.AfterWrite | cloudtest.SavedPlan)
		if out := r.Set(setOne, fmt.Sprintf("description = %q", id)).ApplyFails(cloudtest.Outage); strings.Count(out, "Error:") != 1 {
			t.Fatalf("a second error blames the provider:\n%s", out)
		}
		r.Has(object{"id": "1", "secret": nil})
		if id == "create" {
			r.Succeeds("untaint", cloudtest.Address)
		}
	}
	r.Converges()
}

func TestImportAndAdoptionNeverReplace(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		opts    []writeonly.TrackOption
		version string
		sent    any
	}{
		"digest":           {sent: one},
		"version":          {version: "revision = 1", sent: one},
		"assumed, digest":  {opts: []writeonly.TrackOption{writeonly.AssumeSent()}},
		"assumed, version": {opts: []writeonly.TrackOption{writeonly.AssumeSent()}, version: "revision = 1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, account(append(tc.opts, writeonly.ReplaceOnChange())...))
			r.Set().Import(sent(one))
			r.NoChanges()
			r.Set(setOne, tc.version).Converges()
			r.Sent(object{"id": "1", "secret": tc.sent})
			r.Set(setTwo, strings.ReplaceAll(tc.version, "1", "2")).Converges()
			r.Holds(object{"id": "2", "secret": two})
		})
	}
	t.Run("rule added to a released resource", func(t *testing.T) {
		released := account()
		released.Attributes = attributes{"revision": schema.Int64Attribute{Optional: true}}
		r := start(t, released)
		r.Set("revision = 1").Apply()
		r = r.Then(account(writeonly.ReplaceOnChange()))
		r.Set(setOne, "revision = 1").NoChanges()
		r.Set(setOne).Converges()
		r.Holds(object{"id": "1", "secret": one})
	})
}

func TestReplaceOnChangeIsNotSetOffByAVersionAlone(t *testing.T) {
	r := start(t, account(writeonly.ReplaceOnChange()))
	r.Set().Apply()
	r.Set(setOne).Converges()
	r.Set(setOne, "revision = 1").Converges()
	r.Set(setOne).Converges()
	r.Has(object{"id": "2"})
	r.Set(setTwo, "revision = 1").Plans(replace)
}

func TestMarkChanged(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		opts        []writeonly.TrackOption
		version, id string
	}{
		"digest":  {id: "1"},
		"version": {version: "revision = 1", id: "1"},
		"replace": {opts: []writeonly.TrackOption{writeonly.ReplaceOnChange()}, version: "revision = 1", id: "2"},
	} {
		t.Run(name, func(t *testing.T) {
			c := account(tc.opts...)
			c.AfterRead = func(ctx context.Context, answer object, resp *resource.ReadResponse) {
				if answer["tampered"] == true {
					resp.Diagnostics.Append(writeonly.MarkChanged(ctx, path.Root("secret"))...)
				}
			}
			r := start(t, c)
			r.Set(setOne, tc.version).Apply()
			r.Edit("1", func(o object) { o["secret"], o["tampered"] = "other", true })
			r.Apply("-refresh-only")
			r.Edit("1", func(o object) { delete(o, "tampered") })
			r.Converges()
			r.Holds(object{"id": tc.id, "secret": one})
		})
	}
}

func TestBothFormsOfASecretAreRefused(t *testing.T) {
	r := returning().Start(t, cli.WriteOnly)
	r.Set(setOne, `password = "plain"`).Fails("secret and password are two forms of one secret", "plan")
}

func TestMovingFromTheOrdinaryAttribute(t *testing.T) {
	t.Parallel()
	for name, version := range map[string]string{"digest": "", "version": "revision = 1"} {
		t.Run(name, func(t *testing.T) {
			r := returning(writeonly.ReplaceOnChange()).Start(t, cli.WriteOnly)
			r.Set(`password = "` + one + `"`).Converges()
			r.Set(setTwo, version).Plans(replace)
			r.Set(setOne, version).Converges()
			r.Apply("-refresh-only")
			r.Sent(object{}, object{"id": "1", "secret": nil, "password": nil})
			if strings.Contains(string(r.Read("terraform.tfstate")), one) {
				t.Error("the old value is still in state")
			}

			r.Set(`password = "` + two + `"`).Converges()
			r.Edit("1", func(o object) { o["secret"] = "drift" })
			r.Plans("update")
		})
	}
}

func TestRunOnceSecretReachesOnlyNewInstances(t *testing.T) {
	c := account()
	c.Attributes = attributes{"secret": writeOnly(writeonly.CreateOnly())}
	r := start(t, c)
	r.Set("count = 1", setOne).Apply()
	r.Set("count = 1", setTwo).NoChanges()
	r.Set("count = 2", setTwo).Converges()
	r.Sent(sent(one), object{"id": nil, "secret": two})
	r.Set("count = 2", setTwo, edited).Apply()
	r.Sent(sent(nil), sent(nil))
}

func TestNestedSecretsFollowTheirElement(t *testing.T) {
	tracked := writeonly.TrackChanges("revision")
	revision := schema.Int64Attribute{Optional: true, Computed: true}
	r := start(t, &cloudtest.Cloud{
		Attributes: attributes{
			"revision": revision,
			"login": schema.SingleNestedAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.Object{tracked}, Attributes: attributes{
				"user": schema.StringAttribute{Optional: true, WriteOnly: true}, "password": schema.StringAttribute{Optional: true, WriteOnly: true},
			}},
			"users": schema.ListNestedAttribute{
				Optional: true, PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
				NestedObject: schema.NestedAttributeObject{Attributes: attributes{
					"name": schema.StringAttribute{Required: true}, "secret": writeOnly(tracked), "invite": writeOnly(writeonly.CreateOnly()), "revision": revision,
				}},
			},
		},
		Answer: func(answer object) { slices.Reverse(answer["users"].([]any)) },
	})
	user := func(name, secret string) string {
		return fmt.Sprintf("{ name = %q, secret = %q, invite = %q },", name, secret, three)
	}
	r.Set(`login = { user = "ab", password = "c" }`, "users = [", user("a", one), user("b", two), user("c", one), "]").Converges()
	r.Requests()
	r.Set(`login = { user = "a", password = "bc" }`, "users = [", user("c", two), user("b", two), user("d", one), "]").Converges()
	r.Sent(object{"login": object{"user": "a", "password": "bc"}, "users": []any{
		object{"name": "c", "secret": two}, object{"name": "b"}, object{"name": "d", "secret": one, "invite": three},
	}})
	if strings.Contains(stored(r), `\"a\"`) {
		t.Error("the digest of a removed user is still stored")
	}
}

// stored returns the resource's private record.
func stored(r *cloudtest.Run) string { return string(r.Private()[record.Key]) }

func TestBadRecordHasAClearOutcome(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ old, new, warning, failure string }{
		"damaged":   {old: `"status":"sent"`, new: `"status":7`, warning: "Private State Is Damaged"},
		"unbounded": {old: `"memory_kib":19456`, new: `"memory_kib":4000000000`, warning: "Secret Cannot Be Compared"},
		"future":    {old: `"version":1`, new: `"version":2`, failure: "Private State Is Too New"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, account(writeonly.ReplaceOnChange(), writeonly.AssumeSent()))
			r.Set(setOne).Apply()
			r.EditRecord(func(text string) string { return strings.Replace(text, tc.old, tc.new, 1) })

			if tc.failure != "" {
				r.Fails(tc.failure, "plan")
				r.Fails(tc.failure, "plan", "-refresh=false")
				return
			}
			r.Set(setTwo).Apply()
			r.ExpectWarning(t, tc.warning)
			r.Holds(object{"id": "1", "secret": two})
			r.Set(setTwo).NoChanges()
			r.ExpectNoWarning(t)
		})
	}
}

func TestFailedMoveIsUndoneWhenReverted(t *testing.T) {
	t.Parallel()
	ordinary := func(secret string) string { return fmt.Sprintf("password = %q", secret) }
	for name, configs := range map[string][2]string{"to write-only": {ordinary(one), setTwo}, "from write-only": {setOne, ordinary(two)}} {
		t.Run(name, func(t *testing.T) {
			c := account(writeonly.Supersedes("password"))
			c.Attributes["password"] = schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{planmodifiers.PreserveSecret()}}
			c.Write = func(stored, previous, _ object) {
				if stored["password"] != nil {
					stored["secret"] = stored["password"]
				}
				cloudtest.Keep(stored, previous, "secret")
			}
			r := c.Start(t, cli.WriteOnly)
			r.Set(configs[0]).Apply()
			r.Fail(cloudtest.AfterWrite)
			r.Set(configs[1]).ApplyFails(cloudtest.Outage)
			r.Set(configs[0]).Converges()
			r.Holds(sent(one))
		})
	}
}

func TestFirstValueIsSentWithoutANewVersion(t *testing.T) {
	r := start(t, account())
	r.Set("revision = 1").Apply()
	r.Set(setOne, "revision = 1").Converges()
	r.Sent(sent(nil), sent(one))
}

func TestNewVersionWaitsForAValue(t *testing.T) {
	t.Parallel()
	for id, opts := range map[string][]writeonly.TrackOption{"1": nil, "2": {writeonly.ReplaceOnChange()}} {
		t.Run("object "+id, func(t *testing.T) {
			r := start(t, account(opts...))
			r.Set(setOne, "revision = 1").Apply()
			r.Set("revision = 2").Converges()
			r.Set(setTwo, "revision = 2").Converges()
			r.Holds(object{"id": id, "secret": two})
		})
	}
}

func TestAssumeSentAssumesNothingOfWhatTerraformAdds(t *testing.T) {
	inner := account(writeonly.AssumeSent()).Attributes
	inner["name"] = schema.StringAttribute{Optional: true}
	r := start(t, &cloudtest.Cloud{Attributes: attributes{
		"auth":  schema.SingleNestedAttribute{Optional: true, Attributes: inner},
		"users": schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")}, NestedObject: schema.NestedAttributeObject{Attributes: inner}},
	}})
	auth := "auth = { " + setOne + " }"
	r.Set().Apply()
	r.Set(auth).Apply()
	r.Sent(object{}, object{"auth": sent(one)})

	// The user is made, but nobody knows whether it got its secret.
	r.Fail(cloudtest.AfterWrite)
	r.Set(auth, `users = [{ name = "a", `+setTwo+" }]").ApplyFails(cloudtest.Outage)
	r.Converges()
	r.Sent(object{}, object{"users": []any{object{"name": "a", "secret": two}}})
}

func TestPlainVersionLeftUnsetSendsOnlyAtCreation(t *testing.T) {
	c := account()
	c.Attributes["revision"] = schema.Int64Attribute{Optional: true}
	r := start(t, c)
	r.Set(setOne).Apply()
	r.Set(setTwo, edited).Converges()
	r.Sent(sent(one), sent(nil))
}

func TestMarkChangedNeverReplacesAnImportedObject(t *testing.T) {
	c := account(writeonly.ReplaceOnChange(), writeonly.AssumeSent())
	c.AfterRead = func(ctx context.Context, answer object, resp *resource.ReadResponse) {
		if answer["tampered"] == true {
			resp.Diagnostics.Append(writeonly.MarkChanged(ctx, path.Root("secret"))...)
		}
	}
	r := start(t, c)
	r.Set(setOne).Import(object{"tampered": true})
	r.Converges()
	r.Holds(object{"id": "1", "secret": one})
}

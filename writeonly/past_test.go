package writeonly_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// These tests are of objects that were moved, caught in a crash, or handled by a
// release without the rule.

const onTrust = "Secret Taken On Trust"

// returning is an API that answers with the secret, which Read stores only for users
// of the ordinary attribute.
func returning(opts ...writeonly.TrackOption) *cloudtest.Cloud {
	c := account(append(opts, writeonly.Supersedes("password"))...)
	c.Attributes["password"] = schema.StringAttribute{Optional: true, Sensitive: true}
	c.Write = func(stored, previous, _ object) {
		if stored["password"] != nil {
			stored["secret"] = stored["password"]
		}
		cloudtest.Keep(stored, previous, "secret")
	}
	c.Answer = func(answer object) { answer["returned"], answer["secret"] = answer["secret"], nil }
	c.AfterRead = func(ctx context.Context, answer object, resp *resource.ReadResponse) {
		inUse, diags := writeonly.InUse(ctx, path.Root("secret"))
		if resp.Diagnostics.Append(diags...); !inUse {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("password"), answer["returned"])...)
		}
	}
	return c
}

func TestSecretThatShiftsToAnotherPositionStaysOutOfState(t *testing.T) {
	r := start(t, &cloudtest.Cloud{
		Attributes: attributes{"users": schema.ListNestedAttribute{
			Optional: true, PlanModifiers: []planmodifier.List{planmodifiers.ByPosition()},
			NestedObject: schema.NestedAttributeObject{Attributes: returning().Attributes},
		}},
		Answer: func(answer object) {
			for _, user := range cloudtest.Objects(answer["users"]) {
				if secret := user["secret"]; secret != nil {
					user["password"], user["secret"] = secret, nil
				}
			}
		},
	})
	r.Set(`users = [{password = "in the open"}, {` + setOne + `}]`).Converges()
	r.Edit("1", func(stored object) { stored["users"] = stored["users"].([]any)[1:] })
	r.Apply("-refresh-only")
	if strings.Contains(string(r.Read("terraform.tfstate")), one) {
		t.Error("the second user's secret is stored as the first one's password")
	}
	r.Plans("update")
	r.Converges(clitest.PlanFile)
	cloudtest.Expect(t, "the first user", cloudtest.Objects(r.Stored("1")["users"])[0], object{"password": "in the open"})
}

// withoutRule turns a cloud into a release that sends the secret when its version changes.
func withoutRule(c *cloudtest.Cloud) *cloudtest.Cloud {
	c.Attributes["secret"] = schema.StringAttribute{Optional: true, WriteOnly: true}
	c.Attributes["revision"] = schema.Int64Attribute{Optional: true}
	c.Wrap, c.AfterRead = cloudtest.Bare, nil
	c.Secrets = func(config, prior, request object) {
		if config["secret"] != nil && (prior == nil || prior["revision"] != config["revision"]) {
			request["secret"] = config["secret"]
		}
	}
	return c
}

func TestMissingRecordNeverLetsTheSecretIntoState(t *testing.T) {
	t.Parallel()
	for name, past := range map[string]func(*testing.T) *cloudtest.Run{
		"older than the library": func(t *testing.T) *cloudtest.Run {
			r := start(t, withoutRule(returning()))
			r.Set(setOne).Apply()
			return r.Then(returning())
		},
		"imported, and set, by a wrapped release without the rule": func(t *testing.T) *cloudtest.Run {
			c := withoutRule(returning())
			c.Wrap, c.Attributes["other"] = nil, schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{planmodifiers.Preserve()}}
			r := start(t, c)
			r.Set(setOne, "revision = 1").Import(object{})
			r.Apply()
			return r.Then(returning())
		},
		"moved with no record": func(t *testing.T) *cloudtest.Run {
			r := start(t, returning())
			r.Set(setOne).Apply()
			return r.Crash().Move()
		},
		"crashed": func(t *testing.T) *cloudtest.Run {
			r := start(t, returning())
			r.Set(setOne).Apply()
			return r.Crash()
		},
		"crashed on the way from the ordinary attribute": func(t *testing.T) *cloudtest.Run {
			r := start(t, returning())
			r.Set(`password = "plain"`).Apply()
			r.Edit("1", func(o object) { o["secret"], o["password"] = one, nil })
			return r.Crash().Set(setOne)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := past(t)
			for range 2 {
				r.Apply("-refresh-only")
				r.Has(object{"password": nil})
			}
			r.Converges()
			r.Holds(object{"id": "1", "secret": one})
			r.ExpectNoLeak(t, one)
		})
	}
}

func TestOrdinaryAttributeStillWorksWithNoRecord(t *testing.T) {
	r := withoutRule(returning()).Start(t, cli.WriteOnly)
	r.Set(`password = "plain"`).Apply()
	r = r.Then(returning())
	r.Converges()
	r.Sent()
	r.Edit("1", func(o object) { o["secret"] = "drift" })
	r.Apply("-refresh-only")
	r.Has(object{"password": "drift"})

	r.Succeeds("state", "rm", cloudtest.Address)
	r.Import(sent("plain"))
	r.NoChanges()
}

func TestMoveKeepsTheRecord(t *testing.T) {
	r := start(t, returning(writeonly.ReplaceOnChange()))
	r.Set(setOne).Apply()
	r.Move().Converges()
	r.Sent(sent(one))
	r.Set(setTwo).Plans(replace)
}

func TestAssumeSentSendsAValueThatComesLater(t *testing.T) {
	t.Parallel()
	for name, firstRun := range map[string]string{"after an update": edited, "after a run with no changes": ""} {
		t.Run(name, func(t *testing.T) {
			r := start(t, withoutRule(account()))
			r.Set().Apply()
			r = r.Then(account(writeonly.AssumeSent()))
			r.Set(firstRun).Apply()
			r.Set(firstRun, setOne).Converges()
			r.Holds(sent(one))
			r.ExpectNoWarning(t)
		})
	}
}

func TestAssumeSentWarnsUnlessImported(t *testing.T) {
	r := start(t, withoutRule(account()))
	r.Set(setOne).Apply()
	r = r.Then(account(writeonly.AssumeSent()))
	r.Set(setTwo).Converges()
	r.ExpectWarning(t, onTrust, "give revision a new value")
	r.Holds(sent(one))
	r.Set(setTwo, "revision = 1").Converges()
	r.Holds(sent(two))

	r.Set(setTwo).Converges()
	r.Crash().Set(setOne).Converges()
	r.ExpectWarning(t, onTrust)

	r.Succeeds("state", "rm", cloudtest.Address)
	r.Set(setOne).Import(sent(one))
	r.Apply("-refresh-only")
	r.Converges()
	r.Holds(object{"id": "2"})
	r.ExpectNoWarning(t)
}

func TestResourceThatNeverAsksIsReported(t *testing.T) {
	c := account(writeonly.ReplaceOnChange())
	c.Attributes["once"] = writeOnly(writeonly.CreateOnly())
	c.Secrets = func(_, _, _ object) {}
	r := start(t, c)
	r.Set(setOne, `once = "x"`).Converges()
	r.ExpectWarning(t, "Secret May Not Have Been Sent", "secret is set")
	r.ExpectWarning(t, "Secret May Not Have Been Sent", "once is set")
	r.Crash().Set(setTwo).Converges()
	r.ExpectWarning(t, "Secret Not Sent", "-replace")
}

// asFirstRelease takes out of a record the fields that v0.1.0 did not write.
func asFirstRelease(text string) string {
	return regexp.MustCompile(`,"(version|type)":"[^"]*"`).ReplaceAllString(text, "")
}

func TestDigestIsDoubtedAfterAReleaseWithoutTheRule(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		opts         []writeonly.TrackOption
		secret       string
		firstRelease bool
	}{
		"the old secret":                      {secret: one},
		"the new secret":                      {opts: []writeonly.TrackOption{writeonly.ReplaceOnChange()}, secret: two},
		"the old secret, recorded by v0.1.0":  {secret: one, firstRelease: true},
		"the new secret, recorded by v0.1.0":  {opts: []writeonly.TrackOption{writeonly.ReplaceOnChange()}, secret: two, firstRelease: true},
		"the old secret, which would replace": {opts: []writeonly.TrackOption{writeonly.ReplaceOnChange()}, secret: one},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, account(tc.opts...))
			if r.Set(setOne).Apply(); tc.firstRelease {
				r.EditRecord(asFirstRelease)
			}
			r = r.Then(withoutRule(account()))
			r.Set(setTwo, "revision = 1").Apply()
			r = r.Then(account(tc.opts...))
			r.Set(`secret = "` + tc.secret + `"`).Converges()
			r.Sent(object{"id": "1", "secret": tc.secret})
		})
	}
}

func TestDigestOfAnotherTypeIsDoubted(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(string) string{"recorded by this release": strings.Clone, "recorded by v0.1.0": asFirstRelease} {
		t.Run(name, func(t *testing.T) {
			c := account()
			c.Attributes["secret"] = schema.Int64Attribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.Int64{
				writeonly.TrackChanges("revision", writeonly.ReplaceOnChange()),
			}}
			r := start(t, c)
			r.Set("secret = 1234").Apply()
			r = r.EditRecord(edit).Then(account(writeonly.ReplaceOnChange()))
			r.Converges()
			r.Sent(object{"id": "1", "secret": "1234"})
			r.Set("secret = 5678").Plans(replace)
		})
	}
}

func TestUnknownValueInPlaceOfTheOrdinaryOneReplaces(t *testing.T) {
	r := start(t, returning(writeonly.ReplaceOnChange()))
	r.Set(`password = "plain"`).Apply()
	r.Set(`secret = ` + r.Late("x") + ` == "" ? null : "` + two + `"`).Plans(replace)
	r.Converges(clitest.PlanFile)
	r.Holds(object{"id": "2", "secret": two})
}

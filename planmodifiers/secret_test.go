package planmodifiers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

const (
	keyOne = `key = "one-1111"`
	keyTwo = `key = "two-2222"`
	edited = `description = "new"`
)

// connector masks its key, and keeps it when a request has none.
func connector(rule planmodifiers.Rule) *cloudtest.Cloud {
	return &cloudtest.Cloud{
		Attributes: attributes{"key": sensitive(optional(rule))},
		Write:      func(stored, previous, _ object) { cloudtest.Keep(stored, previous, "key") },
		Answer:     func(answer object) { answer["key"] = "****" },
	}
}

func TestOmittedEmptyAndMaskedAnswersPlanNothing(t *testing.T) {
	rule := planmodifiers.PreserveSecret()
	r := (&cloudtest.Cloud{
		Attributes: attributes{
			"omitted": sensitive(optional(rule)), "empty": sensitive(optional(rule)), "masked": sensitive(optional(rule)),
			"pin":     schema.Int64Attribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.Int64{rule}},
			"headers": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{rule}},
			"by_host": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"auth": schema.SingleNestedAttribute{Optional: true, Sensitive: true, Attributes: attributes{"token": optional(rule)}},
			}}},
		},
		Blocks: map[string]schema.Block{"proxy": schema.SingleNestedBlock{Attributes: attributes{"password": sensitive(optional(rule))}}},
		Answer: func(answer object) {
			answer["omitted"], answer["empty"], answer["masked"], answer["pin"] = nil, "", "****", 0.0
			answer["headers"], answer["proxy"] = object{"a": "****"}, object{"password": "****"}
			answer["by_host"] = object{"h": object{"auth": object{"token": "****"}}}
		},
	}).Start(t)
	const config = `omitted = "o"
		empty = "e"
		masked = "m"
		pin = 1234
		headers = { a = "h" }
		by_host = { h = { auth = { token = "t" } } }
		proxy { password = "p" }`
	r.Set(config).Converges()
	r.Set(config, edited).Converges()
	if all := fmt.Sprint(r.Requests(), r.State()); strings.Contains(all, "****") {
		t.Errorf("a mask was stored or sent: %s", all)
	}
}

func TestRotationIsSentOnce(t *testing.T) {
	r := connector(planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged())).Start(t)
	r.Set(keyOne).Apply()
	r.Set(keyTwo).Converges()
	r.Set(keyTwo, edited).Converges()
	r.Sent(object{"key": "one-1111"}, object{"key": "two-2222"}, object{"key": nil})
	r.Has(object{"key": "two-2222"})
	r.ExpectNotPrinted(t, "two-2222")
}

func TestUnsetSecretLeavesTheServersAlone(t *testing.T) {
	r := connector(planmodifiers.PreserveSecret()).Start(t)
	r.Set(keyOne).Apply()
	r.Set().Converges()
	r.Has(object{"key": nil})
	r.Holds(object{"key": "one-1111"})
}

func TestFailedRotation(t *testing.T) {
	r := connector(planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged())).Start(t)
	r.Set(keyOne).Apply()

	r.Fail(cloudtest.BeforeWrite | cloudtest.SavedPlan)
	r.Set(keyTwo).ApplyFails(cloudtest.Outage)
	r.Converges()
	r.Holds(object{"key": "two-2222"})

	// The server takes the new key, the apply fails, and the user goes back.
	r.Fail(cloudtest.AfterWrite)
	r.Set(keyOne).ApplyFails(cloudtest.Outage)
	r.Set(keyTwo).Converges()
	r.Holds(object{"key": "two-2222"})

	r.Fail(cloudtest.AfterWrite | cloudtest.SavedPlan)
	r.Set(keyTwo, edited).ApplyFails(cloudtest.Outage)
	r.Has(object{"key": "two-2222"})
}

func TestFailedCreateStoresNoMask(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]planmodifiers.Rule{"preserved": planmodifiers.PreserveSecret(), "create-only": planmodifiers.CreateOnly()} {
		t.Run(name, func(t *testing.T) {
			r := connector(rule).Start(t)
			r.Fail(cloudtest.AfterWrite)
			r.Set(keyOne).ApplyFails(cloudtest.Outage)
			r.Has(object{"id": "1", "key": "one-1111"})
		})
	}
}

func TestImport(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		rule planmodifiers.Rule
		sent any
	}{
		"rotatable":   {planmodifiers.PreserveSecret(), "one-1111"},
		"replacing":   {planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange()), "one-1111"},
		"create-only": {planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Fail)), nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := connector(tc.rule).Start(t)
			r.Set().Import(object{"key": "one-1111"})
			r.NoChanges()
			r.Set(edited).Apply()
			r.Set(keyOne).Converges()
			r.Sent(object{"key": nil}, object{"id": "1", "key": tc.sent})
		})
	}
}

func TestSecretThatWasNeverSetReplacesWhereAsked(t *testing.T) {
	r := connector(planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange())).Start(t)
	r.Set().Apply()
	r.Set(keyOne).Converges()
	r.Has(object{"id": "2"})
	r.Set(keyTwo).Plans(replace)
	r.Set().Plans("update")
}

func TestOnlyIfShowsDriftInAValueThatIsNotHidden(t *testing.T) {
	c := connector(planmodifiers.PreserveSecret(planmodifiers.OnlyIf("hidden", types.Bool.ValueBool)))
	c.Attributes["hidden"] = schema.BoolAttribute{Optional: true}
	c.Answer = func(answer object) {
		if answer["hidden"] == true {
			answer["key"] = ""
		}
	}
	r := c.Start(t)
	r.Set(keyOne).Apply()
	console(r, "key", "drifted")
	r.Plans("update")
	r.Set(keyOne, "hidden = true").Converges()
	r.Has(object{"key": "one-1111"})
}

func lastFour(c *cloudtest.Cloud) *cloudtest.Cloud {
	c.Answer = func(answer object) {
		key := answer["key"].(string)
		answer["key"] = "****" + key[len(key)-4:]
	}
	return c
}

var checkLastFour = planmodifiers.CheckAgainst("key", func(secret, mask types.String) bool {
	return strings.HasSuffix(secret.ValueString(), strings.TrimLeft(mask.ValueString(), "*"))
})

func TestCheckAgainstFindsAChangeMadeOutside(t *testing.T) {
	t.Parallel()
	t.Run("update", func(t *testing.T) {
		r := lastFour(connector(planmodifiers.PreserveSecret(checkLastFour))).Start(t)
		r.Set(keyOne).Converges()
		console(r, "key", "other-9999")
		r.Converges()
		r.Holds(object{"key": "one-1111"})
	})
	t.Run("replace, even after import", func(t *testing.T) {
		r := lastFour(connector(planmodifiers.PreserveSecret(checkLastFour, planmodifiers.ReplaceOnChange()))).Start(t)
		r.Set(keyOne).Import(object{"key": "one-1111"})
		r.Converges()
		r.ExpectWarning(t, "Secret Adopted Unchecked")
		console(r, "key", "other-9999")
		r.Apply("-refresh-only")
		r.Plans(replace)
	})
}

func TestPanicInAnAuthorsFunctionIsAnError(t *testing.T) {
	r := connector(planmodifiers.PreserveSecret(planmodifiers.CheckAgainst("key", func(secret, _ types.String) bool { panic(secret) }))).Start(t)
	r.Set(keyOne).Apply()
	r.Fails("given to the rule on key panicked", "plan")
	r.ExpectNotPrinted(t, "one-1111")
}

func TestNoUserGetsAnothersPassword(t *testing.T) {
	inner := attributes{
		"password": sensitive(optional(planmodifiers.PreserveSecret())),
		"first":    sensitive(optional(planmodifiers.CreateOnly())),
	}
	cloud := func() *cloudtest.Cloud {
		return &cloudtest.Cloud{
			Attributes: attributes{},
			Write: func(stored, previous, _ object) {
				for _, user := range cloudtest.Objects(stored["items"]) {
					cloudtest.Keep(user, cloudtest.Named(previous["items"], user["name"]), "first")
				}
			},
			Answer: func(answer object) {
				slices.Reverse(answer["items"].([]any))
				for _, user := range cloudtest.Objects(answer["items"]) {
					user["password"], user["first"] = "****", "****"
				}
			},
		}
	}
	eachCollection(t, inner, cloud, func(t *testing.T, r *cloudtest.Run, k collection) {
		set := func(first string, names ...string) *cloudtest.Run {
			var users []string
			for _, name := range names {
				users = append(users, fmt.Sprintf("name = %q\npassword = \"pw-%[1]s\"\nfirst = \"%s-%[1]s\"", name, first))
			}
			return r.Set(k.spell(users...))
		}
		check := func(names ...string) {
			t.Helper()
			for _, name := range names {
				cloudtest.Expect(t, "state", item(r, name), object{"password": "pw-" + name})
				cloudtest.Expect(t, "the server", cloudtest.Named(r.Stored("1")["items"], name), object{"password": "pw-" + name, "first": "1st-" + name})
			}
		}
		set("1st", "a", "b", "c").Apply()
		set("2nd", "a", "b", "c").NoChanges()
		set("1st", "d", "c", "b").Apply()
		check("b", "c", "d")
		set("2nd", "b", "d").Converges()
		check("b", "d")

		r.Edit("1", func(o object) { o["items"] = []any{cloudtest.Named(o["items"], "d"), object{"name": "intruder"}} })
		r.Apply("-refresh-only")
		check("d")
		cloudtest.Expect(t, "the new user", item(r, "intruder"), object{"name": "intruder", "password": nil})

		set("1st", "b", "b2").Config("resource \"kit_thing\" \"x\" {\n%s\n}", k.spell("name = \"b\"\npassword = \"1\"", `name = "b"`)).
			Fails(`Several elements of items have the same name ("b")`, "validate")
	})
}

func TestDuplicateKeysInAnAnswerBlockNothing(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"items": schema.ListNestedAttribute{
			Optional: true, PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name", "port")},
			NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"name": optional(), "port": schema.Int64Attribute{Optional: true}, "password": sensitive(optional(planmodifiers.PreserveSecret())),
			}},
		}},
		Answer: func(answer object) {
			if len(cloudtest.Objects(answer["items"])) == 0 {
				delete(answer, "items")
			}
		},
	}).Start(t)
	r.Set(`items = [{ name = "a", port = 1, password = "p" }, { name = "a", port = 2, password = "q" }]`).Converges()
	r.Edit("1", func(o object) { cloudtest.Objects(o["items"])[1]["port"] = 1 })
	r.Converges()
	r.ExpectWarning(t, "Duplicate Element Key", `name and port ("a", 1)`)

	// The API leaves out an empty list.
	r.Set(`items = []`).Converges()
}

func TestCreateOnlyEditPlansNothing(t *testing.T) {
	r := connector(planmodifiers.CreateOnly()).Start(t)
	r.Set(keyOne).Apply()
	r.Set(keyTwo).NoChanges()
	r.ExpectWarning(t, "Create-Only Value Changed", "has no effect")
	r.Set(keyTwo, edited).Converges()
	r.Sent(object{"key": "one-1111"}, object{"key": nil})
	r.Has(object{"key": "one-1111"})

	r.Converges("-replace=" + cloudtest.Address)
	r.Holds(object{"id": "2", "key": "two-2222"})
	r.Set(keyOne).Succeeds("taint", cloudtest.Address)
	r.Converges()
	r.Holds(object{"id": "3", "key": "one-1111"})

	r.Fail(cloudtest.BeforeWrite | cloudtest.SavedPlan)
	r.Set(keyTwo, edited).ApplyFails(cloudtest.Outage)
	r.Has(object{"key": "one-1111"})
}

func TestCreateOnlyValueUnknownAtPlan(t *testing.T) {
	r := connector(planmodifiers.CreateOnly()).Start(t)
	r.Set(keyOne).Apply()
	r.Set("key = " + r.Late("two-2222")).Plans("no-op")
	r.Set(fmt.Sprintf(`key = %s == "" ? null : "x"`, r.Late("")), edited).Converges()
	r.Has(object{"key": nil})
}

func TestCreateOnlyReactions(t *testing.T) {
	t.Parallel()
	const changed = "Create-Only Value Changed"
	t.Run("warn", func(t *testing.T) {
		r := connector(planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Warn))).Start(t)
		r.Set(keyOne).Converges()
		r.ExpectNoWarning(t)
		r.Set(keyTwo).NoChanges()
		r.ExpectWarning(t, changed)
	})
	t.Run("fail", func(t *testing.T) {
		r := connector(planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Fail))).Start(t)
		r.Set(keyOne).Apply()
		r.Set(keyTwo).Fails(changed, "plan")
		r.Succeeds("taint", cloudtest.Address)
		r.Converges()
	})
}

// hostKey generates a key, and shows it only in the answer to that request.
func hostKey(opts ...planmodifiers.SecretOption) *cloudtest.Cloud {
	generated, fresh := 0, false
	return &cloudtest.Cloud{
		Attributes: attributes{
			"rotation": optional(),
			"key":      sensitive(computed(planmodifiers.PreserveSecret(append(opts, planmodifiers.DependsOn(path.MatchRoot("rotation")))...))),
		},
		Generated: []string{"key"},
		Write: func(stored, previous, request object) {
			if stored["key"], fresh = previous["key"], request["generate_key"] == true; fresh {
				generated++
				stored["key"] = fmt.Sprint("key-", generated)
			}
		},
		Answer: func(answer object) {
			if !fresh {
				answer["key"] = "****"
			}
			fresh = false
		},
	}
}

func TestGeneratedKeyRotatesOnlyOnItsTrigger(t *testing.T) {
	r := hostKey().Start(t)
	r.Set().Converges()
	expectUnknown(t, r.Set(edited).Plans("update"), object{"key": nil})
	r.Apply(clitest.PlanFile)
	r.Has(object{"key": "key-1"})
	r.Set(`rotation = "1"`).Converges()
	r.Has(object{"key": "key-2"})
	r.Set("rotation = "+r.Late("1"), edited).Converges()
	r.Has(object{"key": "key-2"})

	// The resource saves its plan, so the trigger alone would not ask again.
	r.Fail(cloudtest.AfterWrite | cloudtest.SavedPlan)
	r.Set(`rotation = "2"`).ApplyFails(cloudtest.Outage)
	r.Has(object{"key": "key-2"})
	r.Converges()
	r.Has(object{"key": "key-4"})
}

func TestImportDoesNotRotateAGeneratedKey(t *testing.T) {
	r := hostKey(planmodifiers.ReplaceOnChange()).Start(t)
	r.Set(`rotation = "1"`).Import(object{"generate_key": true})
	r.Converges()
	r.Has(object{"id": "1", "key": nil})
	r.Set(`rotation = "2"`).Converges()
	r.Has(object{"id": "2", "key": "key-2"})
}

func TestGeneratedKeySurvivesAFailedCreate(t *testing.T) {
	r := hostKey().Start(t)
	r.Fail(cloudtest.AfterWrite)
	r.Set().ApplyFails(cloudtest.Outage)
	r.Succeeds("untaint", cloudtest.Address)
	r.NoChanges()
	r.Has(object{"key": "key-1"})
}

func TestHiddenEditUnderAnUnknownKeyStopsHarmlessly(t *testing.T) {
	inner := attributes{"first": sensitive(optional(planmodifiers.CreateOnly()))}
	cloud := func() *cloudtest.Cloud { return &cloudtest.Cloud{Attributes: attributes{}} }
	eachCollection(t, inner, cloud, func(_ *testing.T, r *cloudtest.Run, k collection) {
		r.Set(k.spell("name = \"a\"\nfirst = \"one\"")).Apply()
		r.Set(k.spell("name = " + r.Late("a") + "\nfirst = \"two\"")).ApplyFails("inconsistent final plan")
		r.NoChanges()
		r.Sent(object{})
	})
}

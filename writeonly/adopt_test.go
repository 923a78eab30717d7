package writeonly_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/writeonly"
)

const oldKey = "secret_hash"

func weakDigest(secret string) []byte { return fmt.Appendf(nil, `"%x"`, sha256.Sum256([]byte(secret))) }

func inheriting(opts ...writeonly.TrackOption) *cloudtest.Cloud {
	return account(append(opts, writeonly.KeepVersion(), writeonly.Inherit(oldKey, func(stored []byte, secret string) bool {
		return slices.Equal(stored, weakDigest(secret))
	}))...)
}

// upgraded creates an object by a release that keeps a weak digest and counts its
// version, with a resource that depends on that, and then upgrades the provider.
func upgraded(t *testing.T, next *cloudtest.Cloud) *cloudtest.Run {
	c := withoutRule(account())
	c.Attributes["revision"] = schema.Int64Attribute{Optional: true, Computed: true}
	c.Secrets = func(config, _, request object) { request["secret"], request["revision"] = config["secret"], 3.0 }
	c.Stores = func(ctx context.Context, request object, private cloudtest.Private) {
		private.SetKey(ctx, oldKey, weakDigest(request["secret"].(string)))
	}
	r := c.Start(t, cli.WriteOnly)
	r.Beside(`resource "terraform_data" "dependent" { triggers_replace = kit_thing.x.revision }`).Set(setOne).Apply()
	return r.Then(next)
}

func expectOnlyOurDigest(t *testing.T, r *cloudtest.Run) {
	t.Helper()
	if r.Private()[oldKey] != nil || !strings.Contains(stored(r), "argon2id") {
		t.Errorf("private state is %q", r.Private())
	}
}

func TestInheritedSecretGoesUnnoticed(t *testing.T) {
	r := upgraded(t, inheriting())
	r.NoChanges()
	r.Apply("-refresh-only")
	if changes := r.Set(setOne, edited).Plan(); !changes["terraform_data.dependent"].Actions.NoOp() {
		t.Error("an unrelated update replaces what depends on the version")
	}
	r.Converges(clitest.PlanFile)
	r.Has(object{"revision": 3})
	expectOnlyOurDigest(t, r)

	r.Fail(cloudtest.AfterWrite)
	r.Set(setTwo, edited).ApplyFails(cloudtest.Outage)
	r.Has(object{"revision": 3})
	r.Converges()
	r.Has(object{"revision": 4})
	r.Sent(sent(nil), sent(two), sent(two))
	r.ExpectNoWarning(t)
}

func TestInheritedDigestGoesInTheFirstUpdate(t *testing.T) {
	t.Parallel()
	t.Run("a rotation", func(t *testing.T) {
		r := upgraded(t, inheriting())
		r.Set(setTwo).Converges()
		r.Sent(sent(two))
		r.Has(object{"revision": 4})
		expectOnlyOurDigest(t, r)
	})
	t.Run("one that fails, after a move", func(t *testing.T) {
		r := upgraded(t, inheriting(writeonly.ReplaceOnChange()))
		r.Move().Fail(cloudtest.BeforeWrite)
		r.Set(setOne, edited).ApplyFails(cloudtest.Outage)
		expectOnlyOurDigest(t, r)
		r.Converges()
		r.Sent(sent(nil))
	})
	t.Run("one with no secret", func(t *testing.T) {
		r := upgraded(t, inheriting(writeonly.ReplaceOnChange()))
		if r.Set(edited).Converges(); r.Private()[oldKey] != nil {
			t.Error("the weak digest stays")
		}
		r.Set(setOne, edited).Converges()
		r.Sent(sent(nil), object{"id": "1", "secret": one})
	})
}

func TestKeptVersion(t *testing.T) {
	c := account(writeonly.KeepVersion())
	c.Attributes["revision"] = schema.StringAttribute{Optional: true, Computed: true}
	r := start(t, c)
	r.Set(fromVar).Apply(with(one))
	r.Has(object{"revision": "1"})

	// The value differs between plan and apply: one way round is harmless, and the other stops harmlessly.
	r.Plans("update", with(two))
	r.Apply(with(one), clitest.PlanFile)
	r.Set(fromVar, edited).Plans("update", with(one))
	r.ApplyFails("inconsistent final plan", with(two), clitest.PlanFile)
	r.Apply(with(two))
	r.Has(object{"revision": "2"})

	// The user takes the version over, at the very number that it has reached.
	r.Set(fromVar, edited, `revision = "2"`).Apply(with(three))
	r.NoChanges(with(one))
	r.Sent(sent(one), sent(two), sent(three))

	// It is still theirs after an update without it has failed.
	r.Fail(cloudtest.BeforeWrite)
	r.Set().ApplyFails(cloudtest.Outage, with(one))
	r.Set(fromVar, edited, `revision = "2"`).NoChanges(with(one))
}

func TestTwoSecretsWithOneVersion(t *testing.T) {
	t.Parallel()
	for name, opts := range map[string][]writeonly.TrackOption{"null afterwards": nil, "kept": {writeonly.KeepVersion()}} {
		t.Run(name, func(t *testing.T) {
			c := account(opts...)
			c.Attributes["key"] = c.Attributes["secret"]
			r := start(t, c)
			r.Set(setOne, `key = "a"`).Apply()
			r.Set(setTwo, `key = "a"`).Converges()
			r.Set(setTwo, `key = "b"`, "revision = 7").Apply()
			r.Fail(cloudtest.AfterWrite)
			r.Set(setOne, "revision = 8").ApplyFails(cloudtest.Outage)
			r.Set(setTwo, `key = "b"`, "revision = 7").Converges()
			r.Sent(object{"secret": one, "key": "a"}, object{"secret": two, "key": nil}, object{"secret": two, "key": "b"}, sent(one), sent(two))
		})
	}
}

func TestSupersededAttributeWithADefault(t *testing.T) {
	c := returning(writeonly.ReplaceOnChange())
	c.Attributes["password"] = schema.StringAttribute{Optional: true, Computed: true, Sensitive: true, Default: stringdefault.StaticString("none")}
	r := c.Start(t, cli.WriteOnly)
	r.Set(`password = "` + one + `"`).Apply()
	r.Set(setOne).Converges()
	r.Set(edited).Converges()
	r.Sent(object{}, object{"password": nil, "secret": nil}, object{"password": nil})
	r.Holds(object{"id": "1", "secret": one})
	r.Has(object{"password": "none"})
}

func TestHighEntropyDigestIsCheapOnlyForALongValue(t *testing.T) {
	const token = `secret = "3f9d0c2a7b5e41c8a6d2"`
	r := start(t, account())
	r.Set(token).Apply()
	r = r.Then(account(writeonly.HighEntropy()))
	for _, step := range []struct{ secret, algorithm string }{{token, `"pbkdf2-sha256","rounds":1,`}, {`secret = "short"`, "argon2id"}} {
		if r.Set(step.secret, edited).Converges(); !strings.Contains(stored(r), step.algorithm) {
			t.Errorf("want %s in %s", step.algorithm, stored(r))
		}
	}
	r.Sent(sent(nil), sent("short"))
}

func TestKeysAsAList(t *testing.T) {
	c := bundle()
	c.Attributes["keys"] = schema.ListAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{writeonly.KeysOf("secret")}}
	unsorted := c.Answer
	c.Answer = func(answer object) {
		unsorted(answer)
		slices.SortFunc(answer["keys"].([]any), func(a, b any) int { return strings.Compare(b.(string), a.(string)) })
	}
	r := start(t, c)
	r.Beside(`resource "terraform_data" "each" { for_each = toset(kit_thing.x.keys) }`)
	r.Set(`secret = { b = "1", a = "2" }`, "revision = 1").Converges()
	r.Edit("1", func(o object) { o["secret"].(object)["foreign"] = "x" })
	r.Converges()
	r.Has(object{"keys": []any{"a", "b"}})
	r.Sent(object{}, sent(object{"a": "2", "b": "1"}))
}

// The plan is a Create's, which stores no record, so only an estimate can refuse it.
func TestRecordThatWouldBeTooLargeIsRefusedAtPlan(t *testing.T) {
	r := (&cloudtest.Cloud{Attributes: attributes{
		"hosts": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: account().Attributes}},
	}}).Start(t, cli.WriteOnly)
	// The record spells each quotation mark of a key in four bytes.
	r.Set(`hosts = { (replace(format("%1000s", ""), " ", replace(format("%4300s", ""), " ", "\""))) = { secret = "x" } }`)
	if out, code, _ := r.Run("plan"); code != 1 || !strings.Contains(out, "Private State Is Too Large") {
		t.Errorf("exit code %d: %.300s", code, out)
	}
}

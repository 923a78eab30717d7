package planmodifiers_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

func TestPreserve(t *testing.T) {
	image := func(extras ...story.Extra) *cloudtest.Cloud {
		return api(attributes{"image": field(str, "O", append(extras, pm.Preserve(pm.ReplaceOnChange()))...)}, story.Omits("image"))
	}
	const one, two, adopted = `image = "one"`, `image = "two"`, "Value Adopted Unchecked"
	kept := pm.Preserve()
	everyType := attributes{
		"b": field(boolean, "R", kept), "n": field(types.Float64Type, "O", kept), "l": field(strList, "O", kept), "t": field(strSet, "O", kept), "m": field(strMap, "O", kept),
		"o": story.Single(attributes{"s": field(str, "O")}, "O", kept), "nl": story.List(attributes{"s": field(str, "O")}, "O", kept),
	}
	const values = `b = false; n = 0.1; l = ["x"]; t = []; m = { k = "v" }; o = { s = "x" }; nl = [{ s = "x" }]`

	story.Run(t, story.AtDepth(stories{
		"fixed at creation": {Cloud: image(), Steps: steps{
			{Config: one, Plans: creates, State: one},
			{Config: one + touched, Plans: updates, Changed: "description"},
			{Config: two, Plans: replaces, Sent: two},
			{Reimport: true, Plans: updates, Says: adopted, Changed: "-", State: two},
			{Config: one, Plans: replaces},
		}},
		"older, moved and crashed": {Cloud: image(), Steps: steps{
			{Config: one, Old: true, Plans: creates},
			{Move: true, Plans: nothing},
			{Config: two, Crash: true, Plans: replaces, Says: blind},
		}},
		"imported, with a failure and an unknown value": {Cloud: image(), Steps: steps{
			{Config: one, Seed: one, Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates, Says: adopted},
			{Config: "image = " + story.Late(`"one"`), Plans: updates, Says: adopted},
		}},
		"respelled": {Cloud: image(anyCase, keepEmpty), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `image = ""`, Plans: updates, Changed: "-"},
			{Config: one, Plans: replaces},
			{Config: `image = "ONE"`, Plans: nothing},
		}},
		"every type": {Cloud: api(everyType, story.Omits("b", "n", "l", "t", "m", "o", "nl")), Steps: steps{
			{Config: values, Plans: creates, State: values},
			{Reimport: true, Plans: updates, Changed: "b l m n nl o t", Sent: values},
		}},
	}))
}

func TestOnlyMasked(t *testing.T) {
	masked := pm.OnlyMasked(func(answer string) bool { return answer == story.Mask })
	settings := func(flags string, extras ...story.Extra) *cloudtest.Cloud {
		return api(attributes{"settings": field(strMap, flags, extras...)}, story.In("settings", story.Masks("pw")), story.OmitsEmpty)
	}
	const set, rotated = `settings = { pw = "s", host = "a" }`, `settings = { pw = "t", host = "a" }`
	life := steps{
		{Config: set, Plans: creates, State: set},
		{Console: `settings = { pw = "s", host = "b" }`, Plans: updates, Changed: "settings", Read: `settings = { pw = "s", host = "b" }`, Sent: set},
		{Console: `settings = { host = "a", more = "x" }`, Plans: updates, Read: `settings = { host = "a", more = "x" }`},
		{Config: rotated, Plans: updates, Sent: rotated},
		{Reimport: true, Plans: updates, Read: `settings = { host = "a" }`, Sent: rotated},
	}

	story.Run(t, story.AtDepth(stories{
		"a secret map": {Cloud: settings("OS", pm.PreserveSecret(masked)), Steps: life},
		"a plain one":  {Cloud: settings("O", pm.Preserve(masked)), Steps: life},
		"a rotation that fails and is undone": {Cloud: settings("OS", pm.PreserveSecret(masked, pm.OmitUnchanged())), Steps: steps{
			{Config: set, Old: true, Plans: creates},
			{Config: rotated, Fault: cloudtest.AfterWrite, Plans: updates},
			{Config: set, Plans: updates, Server: set},
		}},
		"with equivalences": {Cloud: writing(settings("O", pm.Preserve(masked), anyCase, keepEmpty), story.In("settings", lowers("host"))), Steps: steps{
			{Config: `settings = { pw = "s", host = "A" }`, Plans: creates},
			{Config: `settings = {}`, Plans: updates},
			{Console: `settings = { host = "x" }`, Plans: updates, Changed: "settings"},
		}},
		"fixed at creation": {Cloud: settings("O", pm.Preserve(masked, pm.ReplaceOnChange())), Steps: steps{
			{Config: set, Seed: set, Plans: updates, Says: "Value Adopted Unchecked"},
			{Config: rotated, Plans: replaces},
		}},
		"unset, where the server has only a mask": {Cloud: settings("O", pm.Preserve(masked)), Steps: steps{
			{Config: unset, Seed: `settings = { pw = "s" }`, Plans: nothing},
		}},
		"an object": {Cloud: api(attributes{"login": story.Single(attributes{"pw": field(str, "OS"), "port": field(num, "O")}, "O", pm.Preserve(masked))}, story.In("login", story.Masks("pw"))), Steps: steps{
			{Config: `login = { pw = "s", port = 1 }`, Plans: creates},
			{Console: `login = { pw = "s", port = 2 }`, Plans: updates, Read: `login = { pw = "s", port = 2 }`},
		}},
	}))
}

const week = 7 * 24 * time.Hour

func expiresIn(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

// issuer is a server whose tokens live for a given time.
func issuer(life time.Duration, extras ...story.Extra) *cloudtest.Cloud {
	return patching(writing(api(attributes{"expires_at": field(str, "C", append(extras, pm.ReplaceBefore(week))...)}),
		story.Fills(fmt.Sprintf("expires_at = %q", expiresIn(life)))), "expires_at")
}

func TestReplaceBefore(t *testing.T) {
	in := func(d time.Duration) string { return fmt.Sprintf("expires_at = %q", expiresIn(d)) }
	life := steps{
		{Config: unset, Plans: creates},
		{Config: edited, Console: in(week + time.Hour), Plans: updates},
		{Console: in(week - time.Hour), Plans: replaces},
		{Config: unset, Console: in(-time.Hour), Plans: replaces},
	}
	shownOnce := issuer(time.Hour, pm.Preserve())
	shownOnce.Answer = func(object) { shownOnce.Answer = story.Omits("expires_at") }

	inside := func(declare func(attributes) schema.Attribute, format string, edit string) story.Story {
		token := func(d time.Duration) string { return fmt.Sprintf(format, in(d)) }
		return story.Story{NotIn: "set", Cloud: writing(api(attributes{"token": declare(issuer(0).Attributes)}), story.Fills(token(4*week))), Steps: steps{
			{Config: unset, Plans: creates},
			{Console: token(time.Hour), Plans: replaces},
			{Config: edit, Console: token(time.Hour), Plans: replaces},
		}}
	}

	story.Run(t, story.AtDepth(stories{
		"in a Computed object":         inside(func(a attributes) schema.Attribute { return story.Single(a, "C") }, "token = { %s }", edited),
		"in one that is kept":          inside(func(a attributes) schema.Attribute { return story.Single(a, "C", pm.UseStateUnlessChanged()) }, "token = { %s }", edited),
		"in a Computed list":           inside(func(a attributes) schema.Attribute { return story.List(a, "C", pm.ByPosition()) }, "token = [{ %s }]", unset),
		"a week before":                {Cloud: issuer(4 * week), Steps: life},
		"beside UseStateForUnknown":    {Cloud: issuer(4*week, stringplanmodifier.UseStateForUnknown()), Steps: life},
		"beside UseStateUnlessChanged": {Cloud: issuer(4*week, pm.UseStateUnlessChanged()), Steps: life},
		"with a past": {Cloud: issuer(4 * week), Steps: steps{
			{Config: unset, Old: true, Plans: creates},
			{Console: in(time.Hour), Plans: replaces},
			{Console: in(time.Hour), Crash: true, Plans: replaces},
			{Console: in(time.Hour), Move: true, Plans: replaces},
			{Console: in(time.Hour), Reimport: true, Plans: replaces},
		}},
		"no expiry, or nonsense": {Cloud: issuer(4 * week), Steps: steps{
			{Config: unset, Plans: creates},
			{Console: "expires_at = null", Plans: nothing},
			{Console: `expires_at = "soon"`, Plans: nothing, Says: "Expiry Cannot Be Read"},
		}},
		"too short a life, shown once": {NotIn: story.Anything, Cloud: shownOnce, Steps: steps{
			{Config: unset, Plans: creates, Says: "Credential Expires Soon", Unsettled: true},
		}},
	}))
}

func TestTimeBetweenPlanAndApplyReplacesNothing(t *testing.T) {
	// The expiry falls due a few seconds after it is read. Until it is refreshed, no plan may see that.
	const slack = 2 * time.Second
	var due atomic.Pointer[time.Time]
	c := issuer(4 * week)
	r := c.Start(t)
	r.Set().Apply()
	c.Answer = func(answer object) {
		at := time.Now().Add(slack)
		due.CompareAndSwap(nil, &at)
		answer["expires_at"] = due.Load().Add(week).Format(time.RFC3339Nano)
	}
	r.Set(edited).Plans("update")
	time.Sleep(time.Until(*due.Load()))
	r.Apply(clitest.PlanFile)
	r.Has(object{"id": "1"})
	r.Plans(replace)
}

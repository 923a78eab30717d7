package writeonly_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/testkit/ruletest"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/writeonly"
)

// This test walks every history of up to six events on the steps of TrackChanges.
// Histories that reach the same world go on as one, which is what makes that possible.

var everyOption = flag.Bool("every-option", false, "walk the histories under every choice of options")

const (
	longest          = 6
	secretA, secretB = "secret-A-0123456789", "secret-B-0123456789" // long enough for a cheap digest
	tampered         = "set at the console"
)

// A config is what the user writes. The empty string and 0 are null.
type config struct {
	secret, password string
	version          int
}

// A world is all that a history leaves behind.
type world struct {
	server   string // the secret that the server has
	stored   config // state, which has no secret
	origin   rule.Origin
	recorded record.Entry
	digestOf string // the secret behind the entry's digest
	oldHash  string // the secret behind the digest of the release without the rule

	// What the user has done and been told.
	excused        string // the secret of which they were warned, or that they vouched for at import
	vouches        bool   // They imported the object, and have not applied a secret since.
	bumped         bool   // They changed the version, and no secret has gone with that yet.
	plainA, plainB bool   // They have put that value in state themselves, or by import.
}

// A walker runs the rule with one choice of options, as the engine and the core would.
type walker struct {
	ruletest.Bound
	t                              *testing.T
	replace, assume, keep, inherit bool
}

func (c config) object() object {
	o := object{}
	for name, v := range map[string]any{"secret": c.secret, "password": c.password, "revision": c.version} {
		if v != "" && v != 0 {
			o[name] = v
		}
	}
	return o
}

// step runs one step on a value, and commits its outcome there and to the world.
func (k walker) step(w *world, step rule.Step, g given, edited object) rule.Outcome {
	g.Entry = w.recorded
	if g.Origin = w.origin; g.Prior == nil {
		g.Origin = rule.NewResource
	} else if w.recorded.Imported {
		g.Origin = rule.Imported
	}
	if k.inherit && w.oldHash != "" {
		g.Inherited = []byte(w.oldHash)
	}
	out := step(k.t.Context(), k.Input(g))
	if out.Entry != nil {
		if out.Entry.Digest != w.recorded.Digest {
			w.digestOf, _ = g.Config["secret"].(string)
		}
		w.recorded = *out.Entry
	}
	for _, write := range out.Writes {
		edited[write.To.Name] = fromValue(write.Value)
	}
	if out.Diagnostics != nil {
		w.excused, _ = g.Config["secret"].(string)
	}
	return out
}

func fromValue(v tftypes.Value) any {
	if n, ok := value.Number(v); ok {
		i, _ := n.Int64()
		return int(i)
	}
	if s, ok := value.String(v); ok {
		return s
	}
	if !v.IsKnown() {
		return ruletest.Unknown
	}
	return nil
}

func (k walker) store(w *world, g given) {
	k.step(w, k.Stored, g, nil)
	w.recorded.Intent = ""
	w.stored.password, _ = g.Answer["password"].(string)
	w.stored.version, _ = g.Answer["revision"].(int)
}

// refresh has a Read that stores the API's copy unless InUse says no.
func (k walker) refresh(w world) world {
	g := given{Prior: w.stored.object(), Answer: w.stored.object(), Marked: w.server == tampered}
	k.step(&w, func(_ context.Context, in rule.Input) rule.Outcome {
		if !k.InUse(k.t.Context(), in) {
			g.Answer["password"] = config{password: w.server}.object()["password"]
		}
		return rule.Outcome{}
	}, g, nil)
	k.step(&w, k.Refreshed, g, g.Answer)
	k.store(&w, g)
	if w.origin == rule.Imported {
		w.origin = rule.Unrecorded
	}
	return w
}

func (k walker) create(c config) world {
	w := world{origin: rule.Created, server: c.secret + c.password}
	w.allow(c.password)
	g := given{Config: c.object(), Plan: config{password: c.password, version: c.version}.object(), Asked: true, Updating: true}
	k.step(&w, k.Propose, g, g.Plan)
	k.step(&w, k.Widen, g, g.Plan)
	g.Answer = maps.Clone(g.Plan)
	k.step(&w, k.Applied, g, g.Answer)
	k.store(&w, g)
	return w
}

// An event is a run of the CLI, or something else that happens to the object.
type event struct {
	name string
	config
}

type visitor func(e event, next world, broken string)

// apply is a run of the CLI from a refreshed world, to each of its endings.
func (k walker) apply(w world, c config, visit visitor) {
	refreshed := w
	g := given{Config: c.object(), Prior: w.stored.object(), Plan: config{password: c.password, version: c.version}.object()}
	if c.version == 0 {
		g.Plan["revision"] = g.Prior["revision"]
	}
	moved := c.version != 0 && w.stored.version != 0 && c.version != w.stored.version
	decided := k.step(&w, k.Decide, g, nil)
	g.Updating = decided.Update || g.Plan["password"] != g.Prior["password"] || g.Plan["revision"] != g.Prior["revision"]

	// A user who was told that one value is taken for the server's, and writes another, has changed it.
	asked := moved || w.bumped || w.excused != "" && w.excused != c.secret
	switch {
	case decided.Replace != nil && w.server == c.secret && !asked:
		visit(event{"apply", c}, w, "it replaces an object that has the configured secret")
	case decided.Replace != nil:
		visit(event{"apply", c}, k.create(c), "")
	case !g.Updating: // The core throws away the plan's private state.
		visit(event{"apply", c}, refreshed, k.unmet(refreshed, c))
	default:
		k.step(&w, k.Widen, g, g.Plan)
		g.Asked = !k.replace // With ReplaceOnChange, the API has no way to take a new secret.
		k.update(w, c, g, moved, visit)
	}
}

func (k walker) update(before world, c config, g given, moved bool, visit visitor) {
	before.allow(c.password)
	after := before
	if k.step(&after, k.Send, g, object{}).Update && g.Asked {
		after.server, after.bumped, after.excused = c.secret, false, ""
	} else if c.password != "" {
		after.server = c.password
	}
	finish := func(name string, w world, step rule.Step, answer object) {
		g.Answer = maps.Clone(answer)
		k.step(&w, step, g, g.Answer)
		broken := ""
		if name == "apply" {
			broken = k.unmet(w, c)
		}
		if k.store(&w, g); k.inherit {
			w.oldHash = ""
		}
		visit(event{name, c}, w, broken)
	}
	finish("fail before the write", before, k.Failed, g.Prior)
	finish("fail after the write", after, k.Failed, g.Prior)
	visit(event{"crash before the write", c}, before.crashed(), "")
	visit(event{"crash after the write", c}, after.crashed(), "")

	if c.secret != "" && after.vouches && k.assume {
		after.excused = c.secret
	}
	after.vouches, after.bumped = after.vouches && c.secret == "", c.secret == "" && (after.bumped || moved)
	finish("apply", after, k.Applied, g.Plan)
}

func (w world) crashed() world {
	w.recorded, w.origin, w.oldHash, w.vouches = record.Entry{}, rule.Unrecorded, "", false
	return w
}

// allow notes a value that the user has put in state, or has imported.
func (w *world) allow(plain string) {
	w.plainA, w.plainB = w.plainA || plain == secretA, w.plainB || plain == secretB
}

// unmet checks the server after a run that worked, while w still has the prior state.
func (k walker) unmet(w world, c config) string {
	// A version that the user sets, and leaves as it is, says that the secret is not to be sent.
	pinned := c.version != 0 && c.version == w.stored.version
	if c.secret == "" || w.server == c.secret || w.excused == c.secret || pinned {
		return ""
	}
	return "the server lacks the configured secret, and nothing was said"
}

// leak checks what any event leaves in state.
func (w world) leak() string {
	private, _ := json.Marshal(w.recorded)
	if p := w.stored.password; p == secretA && !w.plainA || p == secretB && !w.plainB || bytes.Contains(private, []byte("secret-")) {
		return "a write-only secret is in state"
	}
	return ""
}

// unwrapped is an apply by a release without the rule. It sends the secret with a new
// version, keeps a digest of its own, and leaves the rule's record as it is.
func (w world) unwrapped(c config) world {
	w.server, w.oldHash, w.stored, w.bumped = c.secret, c.secret, config{version: c.version}, false
	return w
}

func (k walker) events(w world, planned map[world]bool, visit visitor) {
	refreshed := k.refresh(w)
	visit(event{name: "refresh"}, refreshed, "")
	for _, c := range walkConfigs {
		if !planned[k.identity(refreshed)] {
			k.apply(refreshed, c, visit)
		}
		// A version that went away and came back would leave no trace, so this one only rises.
		if c.secret != "" && c.version > w.stored.version {
			visit(event{"apply without the rule", c}, w.unwrapped(c), "")
		}
	}
	planned[k.identity(refreshed)] = true

	imported, moved := world{server: w.server, origin: rule.Imported, vouches: true}, w
	imported.allow(w.server)
	visit(event{name: "import"}, k.refresh(imported), "")
	moved.origin = rule.Moved
	visit(event{name: "move"}, moved, "")
	w.server = tampered
	visit(event{name: "change at the console"}, w, "")
}

var walkConfigs = []config{
	{}, {version: 1}, {version: 2}, {password: secretA}, {password: secretB},
	{secret: secretA}, {secret: secretB}, {secret: secretA, version: 1}, {secret: secretB, version: 1}, {secret: secretA, version: 2}, {secret: secretB, version: 2},
}

// identity leaves out the salt, and counts no further than the user's versions go.
func (k walker) identity(w world) world {
	if !k.inherit {
		w.oldHash = ""
	}
	if w.recorded.Digest == nil {
		w.digestOf = ""
	}
	w.recorded.Digest = nil
	if w.stored.version > 3 && w.recorded.Version == strconv.Itoa(w.stored.version) {
		w.recorded.Version, w.stored.version = "3", 3
	}
	return w
}

func (k walker) walk() (worlds int) {
	type history struct {
		world
		events []event
	}
	seen, planned, frontier := map[world]bool{}, map[world]bool{}, []history{}
	after := func(before []event) visitor {
		return func(e event, w world, broken string) {
			if seen[k.identity(w)] && broken == "" {
				return
			}
			events := append(slices.Clip(before), e)
			if broken = cmp.Or(broken, w.leak()); broken != "" {
				k.t.Fatalf("%s after %v, which leaves %+v", broken, events, w)
			}
			seen[k.identity(w)], frontier = true, append(frontier, history{w, events})
		}
	}
	for _, c := range walkConfigs {
		after(nil)(event{"create", c}, k.create(c), "")
		older := world{origin: rule.Unrecorded, server: c.secret + c.password, oldHash: c.secret, stored: config{password: c.password, version: c.version}}
		older.allow(c.password)
		after(nil)(event{"create without the rule", c}, older, "")
	}
	for range longest - 1 {
		reached := frontier
		frontier = nil
		for _, h := range reached {
			k.events(h.world, planned, after(h.events))
		}
	}
	return len(seen)
}

func TestEveryShortHistoryKeepsThePromises(t *testing.T) {
	t.Parallel()
	for n := range 16 {
		// Between them, these five have each pair of options in all its four ways.
		if !*everyOption && !slices.Contains([]int{0b0000, 0b0111, 0b1011, 0b1101, 0b1110}, n) {
			continue
		}
		k := walker{replace: n&1 != 0, assume: n&2 != 0, keep: n&4 != 0, inherit: n&8 != 0}
		opts, name := []writeonly.TrackOption{writeonly.HighEntropy()}, "TrackChanges"
		add := func(chosen bool, option writeonly.TrackOption, called string) {
			if chosen {
				opts, name = append(opts, option), name+" "+called
			}
		}
		add(k.replace, writeonly.ReplaceOnChange(), "ReplaceOnChange")
		add(k.assume, writeonly.AssumeSent(), "AssumeSent")
		add(k.keep, writeonly.KeepVersion(), "KeepVersion")
		add(k.inherit, writeonly.Inherit(oldKey, func(stored []byte, secret string) bool { return string(stored) == secret }), "Inherit")
		t.Run(name, func(t *testing.T) {
			k.t, k.Bound = t, ruletest.Bind(t, returning(opts...).Attributes, "secret")
			t.Logf("%d worlds", k.walk())
		})
	}
}

package providerkit_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

var defaultLabels = pm.DefaultsFrom(func(s *settings) types.Map { return s.Labels })

func labelled(opts ...pm.EffectiveOption) attributes {
	return attributes{
		"name": text("R"), "note": text("O"), "etag": text("C"),
		"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"effective_labels": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			pm.EffectiveOf("labels", opts...),
		}},
	}
}

// relabel edits a box's labels outside Terraform. The value "-" removes one.
func (d *depot) relabel(key string, edits want) {
	d.put(key, nil)
	d.Lock()
	defer d.Unlock()
	labels := fields{}
	maps.Copy(labels, value.Fields(d.boxes[key]["labels"]))
	for name, v := range edits {
		if labels[name] = str(v); v == "-" {
			delete(labels, name)
		}
	}
	d.boxes[key]["labels"] = tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, labels)
}

// A labelling is a module of boxes, by type, that have the same labels.
type labelling struct {
	*clitest.Workspace
	t     *testing.T
	d     *depot
	types []string
	more  string
}

func (l labelling) config(defaults, own string) *clitest.Workspace {
	var boxes strings.Builder
	for _, typ := range l.types {
		fmt.Fprintf(&boxes, "resource \"kit_%s\" \"x\" {\n name = %[1]q\n labels = %s\n}\n", typ, own)
	}
	return l.Config("provider \"kit\" { default_labels = %s }\n%s%s", defaults, l.more, boxes.String())
}

// expect checks that each box got one such write, or none, and what labels it has.
func (l labelling) expect(write, labels string) {
	l.t.Helper()
	var writes []string
	for _, typ := range l.types {
		if write != "" {
			writes = append(writes, fmt.Sprintf(write, "a/"+typ))
		}
		holds(l.t, l.Workspace, "effective_labels", want{"kit_" + typ + ".x": "map[" + labels + "]"})
	}
	l.d.wrote(l.t, writes...)
}

const relabelled, untouched = "update %s [labels]", "update %s []"

func TestDefaultLabels(t *testing.T) {
	t.Parallel()
	d, computed := new(depot), labelled(defaultLabels)
	computed["labels"] = schema.MapAttribute{Optional: true, Computed: true, ElementType: types.StringType}
	l := labelling{t: t, d: d, types: []string{"computed", "kept", "plain"}, Workspace: serve(t, nil,
		d.box("computed", computed), d.box("kept", labelled(defaultLabels, pm.DependsOn())), d.box("plain", labelled(pm.PerKey(), defaultLabels)))}
	outside := func(edits want) {
		for _, typ := range l.types {
			d.relabel("a/"+typ, edits)
		}
	}
	step := func(defaults, own, write, labels string) {
		t.Helper()
		if out := l.config(defaults, own).Converges(); clitest.Contains(out, "Warning:") {
			t.Error(out)
		}
		l.expect(write, labels)
	}

	step(`{ env = "dev" }`, "null", "create %s", "env:dev")
	outside(want{"zone": "north"})
	step(`{ env = "prod", team = "", unset = null }`, "null", relabelled, "env:prod team: zone:north")
	step(`{ team = "" }`, "null", relabelled, "team: zone:north")
	step(`{ team = "a", env = "prod" }`, `{ team = "own", env = "prod" }`, relabelled, "env:prod team:own zone:north")
	holds(t, l.Workspace, "labels", want{"kit_plain.x": "map[env:prod team:own]"})
	step(`{ team = "b", env = "prod" }`, `{ team = "own", env = "prod" }`, "", "env:prod team:own zone:north")
	step(`{ team = "b", env = "prod" }`, `{ team = "own" }`, untouched, "env:prod team:own zone:north")
	step(`{ team = "b", env = "prod" }`, `{ team = null }`, relabelled, "env:prod team:b zone:north")

	// Drift is still corrected after a refresh has stored it.
	outside(want{"env": "edited", "team": "-", "zone": "south"})
	l.Apply("-refresh-only")
	step(`{ team = "b", env = "prod" }`, `{ team = null }`, relabelled, "env:prod team:b zone:south")

	var reference string
	l.more, reference = later(`"late"`)
	step(`{ env = `+reference+` }`, `{ team = `+reference+` }`, relabelled, "env:late team:late zone:south")
	l.more, reference = later(`{ whole = "late" }`)
	step(reference, `{ team = "late" }`, relabelled, "team:late whole:late zone:south")
	l.more = ""
	step("null", "{}", relabelled, "zone:south")

	// What the server adds after the plan stays.
	l.config(`{ env = "dev" }`, "{}").Succeeds("plan", "-out="+clitest.PlanFile)
	outside(want{"rack": "7"})
	l.Apply(clitest.PlanFile)
	l.expect(relabelled, "env:dev rack:7 zone:south")
}

func TestDefaultLabelsOfObjectsWithAPast(t *testing.T) {
	t.Parallel()
	d := new(depot)
	l := labelling{t: t, d: d, types: []string{"old"}, Workspace: serve(t, nil, d.box("old", labelled(pm.PerKey())))}
	l.config("null", "null").Apply()
	d.wrote(t, "create a/old")

	// Both have the default already, so they plan nothing, and lose it once it is withdrawn.
	l.types = []string{"imported", "old"}
	l.Workspace = serve(t, l.Workspace, d.box("imported", labelled(defaultLabels), "{name}"), d.box("old", labelled(defaultLabels)))
	for _, key := range []string{"a/imported", "a/old"} {
		d.relabel(key, want{"env": "dev", "zone": "north"})
	}
	l.config(`{ env = "dev" }`, "null").Succeeds("import", "kit_imported.x", "imported")
	l.Converges()
	l.expect("", "env:dev zone:north")
	l.config("{}", "null").Converges()
	l.expect(relabelled, "zone:north")

	// A default that a failed update has added is not taken for the server's own label.
	d.fail(true)
	l.config(`{ team = "a" }`, "null").ApplyFails("Write Failed")
	l.expect(relabelled, "zone:north")
	d.fail(false)
	l.config("{}", "null").Converges()
	l.expect(relabelled, "zone:north")

	// Nor is the server's own label, under a key that was a default once, taken for that.
	d.relabel("a/imported", want{"team": "server"})
	l.NoChanges()

	// A default that is edited outside between a plan and its apply is corrected by the next.
	l.types = []string{"old"}
	l.config(`{ env = "dev" }`, "null").Apply()
	d.wrote(t, "delete a/imported", "update a/old [labels]")
	l.config(`{ env = "dev" }`, "{}").Plan()
	d.relabel("a/old", want{"env": "edited"})
	d.patch(true)
	l.Succeeds("apply", clitest.PlanFile)
	l.expect(untouched, "env:edited zone:north")
	l.Converges()
	l.expect(relabelled, "env:dev zone:north")
}

// picky is a box whose server drops labels with an empty value, and spells keys in upper case.
type picky struct{ box }

func picked(plan tftypes.Value) tftypes.Value {
	return value.EditParts(plan, func(at value.Step, v tftypes.Value) tftypes.Value {
		if at.Name != "labels" || v.IsNull() {
			return v
		}
		labels := fields{}
		for key, v := range value.Fields(v) {
			if !v.Equal(str("")) {
				labels[strings.ToUpper(key)] = v
			}
		}
		return value.Rebuild(v, labels)
	})
}

func (p picky) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	req.Plan.Raw = picked(req.Plan.Raw)
	p.box.Create(ctx, req, resp)
}

func TestDefaultLabelWhoseKeyTheServerRespells(t *testing.T) {
	t.Parallel()
	d, a := new(depot), labelled(defaultLabels)
	a["labels"] = schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{pm.KeepKeySpelling(strings.EqualFold)}}
	l := labelling{t: t, d: d, types: []string{"picky"}, Workspace: serve(t, nil, picky{d.box("picky", a)})}
	if out := l.config(`{ env = "dev", team = "a" }`, `{ Team = "own" }`).Converges(); clitest.Contains(out, "Warning:") {
		t.Error(out)
	}
	l.expect("create %s", "ENV:dev TEAM:own")
	l.config("{}", `{ Team = "own" }`).Converges()
	l.expect(relabelled, "Team:own")
}

// listing is a box whose ModifyPlan names labels as needing a replacement, and leaves the comparison to the core.
type listing struct{ box }

func (listing) ModifyPlan(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	resp.RequiresReplace.Append(path.Root("labels"))
}

func TestDefaultLabelsThatCannotBeApplied(t *testing.T) {
	t.Parallel()
	d, fixed := new(depot), labelled(defaultLabels)
	fixed["labels"] = schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()}}
	guarded := labelled(defaultLabels)
	guarded["labels"] = schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		mapplanmodifier.RequiresReplaceIf(func(_ context.Context, req planmodifier.MapRequest, resp *mapplanmodifier.RequiresReplaceIfFuncResponse) {
			resp.RequiresReplace = !types.StringValue("").Equal(req.PlanValue.Elements()["env"])
		}, "", ""),
	}}
	l := labelling{t: t, d: d, types: []string{"fixed", "guarded", "immutable", "listing"}, more: `resource "kit_picky" "x" { name = "picky" }` + "\n", Workspace: serve(t, nil,
		d.box("guarded", guarded), listing{d.box("listing", labelled(defaultLabels))},
		d.box("fixed", fixed), immutable{d.box("immutable", labelled(defaultLabels, pm.DependsOn()))}, picky{d.box("picky", labelled(defaultLabels))})}

	says(t, l.config(`{ env = "" }`, "null").Converges(), `The server did not keep the provider's defaults for labels in ["env"]`)
	d.wrote(t, "create a/fixed", "create a/guarded", "create a/immutable", "create a/listing", "create a/picky")

	l.more = ""
	l.config(`{ env = "prod" }`, "null\n note = \"edited\"")
	if got := fmt.Sprint(warnings(l.Workspace, "Provider Defaults Not Applied")); got != "[kit_fixed.x kit_guarded.x kit_immutable.x kit_listing.x]" {
		t.Errorf("the warnings are about %s", got)
	}
	d.wrote(t, "delete a/picky", "update a/fixed [note]", "update a/guarded [note]", "update a/immutable [note]", "update a/listing [note]")
	l.expect("", "env:")
	l.NoChanges()
	l.Converges("-replace=kit_fixed.x", "-replace=kit_immutable.x")
	holds(t, l.Workspace, "effective_labels", want{"kit_fixed.x": "map[env:prod]", "kit_immutable.x": "map[env:prod]"})
	d.wrote(t, "create a/fixed", "create a/immutable", "delete a/fixed", "delete a/immutable")

	// A modifier that replaces for some changes lets the others through.
	l.config(`{ env = "", team = "a" }`, "null\n note = \"edited\"").Apply()
	d.wrote(t, "update a/guarded [labels]")
}

package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

func (r *Resource[C, M, T]) read(ctx context.Context, p provided[C], req resource.ReadRequest, resp *resource.ReadResponse) {
	c := r.begin(ctx, p, req.State, &resp.Diagnostics)
	mem, ok := recall(ctx, req.Private, &resp.Diagnostics)
	if c == nil || !ok {
		return
	}
	get := c.get
	if !engine.Imported(ctx) && len(mem.Unfinished) == 0 {
		get = c.confirmed(ctx)
	}
	object, err := c.fetch(ctx, get, mem)
	switch {
	case errors.Is(err, ErrUnknownSettings) && !c.imported(ctx):
		c.diags.AddWarning(c.title()+" Not Refreshed", fmt.Sprintf("This plan shows no drift of %s: %s.", c.subject(), err))
		return
	case errors.Is(err, errTooNew):
		c.diags.AddWarning(c.title()+" Not Refreshed", fmt.Sprintf("The API does not show %s yet, which was created a moment ago. It stays in state.", c.subject()))
		return
	case errors.Is(err, statemachine.ErrNotFound):
		resp.State.RemoveResource(ctx)
		return
	case c.failed(err):
		return
	}

	stored, diags := c.store(ctx, object, &c.model)
	if c.diags.Append(diags...); diags.HasError() {
		return
	}
	if phase := c.phase(object); phase == broken || len(mem.Unfinished) > 0 {
		stored = c.review(ctx, object, stored, &mem)
		mem.save(ctx, resp.Private, c.diags)
	}
	resp.State.Raw = stored
}

// imported reports whether this Read completes an import. Only a resource with rules has a
// record of that.
func (c *call[C, M, T]) imported(ctx context.Context) bool {
	return engine.Imported(ctx) || slices.ContainsFunc(c.rules(ctx).Root.Children, func(a *attribute) bool {
		return a.Required && !a.WriteOnly && value.Field(c.known, a.Name).IsNull()
	})
}

var errTooNew = errors.New("the time ran out before a new object could be taken for gone")

// fetch reads the object. While reads may be behind its last write, it looks again if
// a new object is missing, or if the object is as it was before that write.
func (c *call[C, M, T]) fetch(ctx context.Context, get statemachine.Getter[T], mem memory) (T, error) {
	isNew, mayLag := lagEnds(mem.Created, c.lag()), lagEnds(mem.Written, c.lag())
	for tries := 0; ; tries++ {
		object, _, err := c.machine().Read(ctx, get)
		switch {
		case errors.Is(err, statemachine.ErrNotFound) && time.Now().Before(isNew):
			if !pause(ctx, tries, isNew) && ctx.Err() != nil {
				return object, errTooNew
			}
		case err == nil && time.Now().Before(mayLag) && len(mem.Superseded) > 0 && slices.Contains(mem.Superseded, c.mark(ctx, object)):
			if !pause(ctx, tries, mayLag) {
				return object, nil
			}
		default:
			return object, err
		}
		get = c.get
	}
}

// review decides what is left of an update that did not succeed, and tells the user of
// an object that has failed. It returns the state to keep.
func (c *call[C, M, T]) review(ctx context.Context, object T, stored tftypes.Value, mem *memory) tftypes.Value {
	rules, phase := c.rules(ctx), c.phase(object)
	unfinished := mem.unfinished(rules.Root)
	switch {
	case c.Update == nil, phase == stable && !mem.Owed:
		unfinished = nil
	case phase == broken && len(unfinished) == 0 && !c.imported(ctx):
		// A crash leaves no record, but an object that shows other values than state.
		unfinished = differences(ctx, rules, c.known, engine.Preview(ctx, stored))
	}
	mem.Unfinished, mem.Owed = unfinished.Mask(), mem.Owed && len(unfinished) > 0

	again := fmt.Sprintf("The next apply sends %s again.", strings.Join(mem.Unfinished, ", "))
	switch {
	case phase == broken:
		if len(unfinished) == 0 {
			again = "If it does not recover, change it, or apply with -replace."
		}
		if c.Machine.Reason != nil && c.Machine.Reason(object) != "" {
			again += "\n\nReason: " + c.Machine.Reason(object)
		}
		c.diags.AddWarning("Object Has Failed", fmt.Sprintf("The status of %s is %q. %s", c.subject(), c.Machine.Status(object), again))
	case len(unfinished) > 0:
		c.diags.AddWarning("Update Did Not Finish", fmt.Sprintf("The last update of %s did not succeed. %s", c.subject(), again))
	}
	if len(unfinished) == 0 || slices.ContainsFunc(rules.Root.Children, func(a *attribute) bool { return showsUpdate(rules, a) }) {
		return stored
	}
	// Nothing else in this schema can show that an update is due.
	return taking(stored, c.known, func(name string) bool { return unfinished.Has(path.Root(name)) })
}

// differences returns the settings that a refresh has changed. One that state lacked
// may only be new to the schema.
func differences(ctx context.Context, rules *engine.Compiled, prior, refreshed tftypes.Value) (paths planmodifiers.Changes) {
	for _, a := range rules.Root.Children {
		before, after := value.Field(prior, a.Name), value.Field(refreshed, a.Name)
		if a.Configurable() && !rules.Unsent(a) && !before.IsNull() && !rules.Relations[a].Same(ctx, before, after) {
			paths = append(paths, path.Root(a.Name))
		}
	}
	return paths
}

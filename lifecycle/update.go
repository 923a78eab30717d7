package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

func (r *Resource[C, M, T]) update(ctx context.Context, p provided[C], req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior := resp.State.Raw // The request's has been edited, to be compared with what is sent.
	c := r.begin(ctx, p, resp.State, &resp.Diagnostics)
	mem, ok := recall(ctx, req.Private, &resp.Diagnostics)
	if c == nil || !ok {
		return
	}
	c.stored = prior
	rules, plan := c.rules(ctx), req.Plan.Raw
	fresh := planmodifiers.Changed(ctx, req)
	changed := union(fresh, mem.unfinished(rules.Root))
	switch {
	case c.Immutable && !c.spared(rules, fresh, prior):
		return
	case c.Immutable, len(changed) == 0:
		resp.State.Raw = completed(plan, prior)
		return
	case c.Update == nil:
		c.failed(invalid("Update is not set; give it a function that sends a change, write the method by hand, or set Immutable"))
		return
	}
	// A user may need force_destroy or a longer timeout just because updates fail.
	resp.State.Raw = taking(prior, completed(plan, prior), func(name string) bool {
		a := rules.Root.Child(name)
		return rules.Unsent(a) && a.Configurable()
	})

	w := &write[C, M, T]{
		call: c, do: c.Update, plan: plan, fresh: fresh, isNew: lagEnds(mem.Created, c.lag()),
		change: c.newChange(rules, changed, req.Config),
		compose: func(now T) (_, _ tftypes.Value) {
			toSend, beside := engine.Revised(ctx, req, c.glimpse(ctx, now))
			return withSecrets(ctx, rules, req, req.Config.Raw, lastSeen(rules.Root, toSend, prior)), beside
		},
	}
	if time.Now().Before(lagEnds(mem.Written, c.lag())) {
		w.superseded, w.mayLag = mem.Superseded, lagEnds(mem.Written, c.lag())
	}
	object, err := w.run(ctx)
	if w.sent {
		mem.Written, mem.Superseded, mem.Unfinished = time.Now(), w.old, nil
		if err != nil {
			mem.Unfinished = changed.Mask()
		}
		// An operation that fails may leave the object looking as if all were well.
		mem.Owed = err != nil && (mem.Owed || isAccepted(err) || errors.Is(err, statemachine.ErrFailed) && isZero(object))
		mem.save(ctx, resp.Private, c.diags)
	}
	switch {
	case !c.failed(err):
		resp.State.Raw = c.result(ctx, req.Config.Raw, plan, object)
	case !isZero(object):
		// A read has found the object by its new name, if the update changes that.
		resp.State.Raw = taking(resp.State.Raw, c.known, func(name string) bool { return slices.Contains(c.scheme.Parts(), name) })
	}
}

// spared reports whether an API with no update can do without these changes. The plan
// has replaced the object for any other.
func (c *call[C, M, T]) spared(rules *engine.Compiled, changed planmodifiers.Changes, prior tftypes.Value) bool {
	for _, p := range changed {
		if a := find(rules.Root, p); a == nil || !neverSeen(rules, a, prior) {
			c.diags.AddAttributeError(p, "Cannot Be Changed in Place", fmt.Sprintf(
				"The API cannot change %s of %s. To make the object again with the new value, apply with -replace.", p, c.subject()))
			return false
		}
	}
	if len(changed) > 0 {
		c.diags.AddWarning("Secret Was Not Sent", fmt.Sprintf(
			"The API can neither show nor change %s of %s, so the configured value was only stored. If the object has another, apply with -replace.",
			strings.Join(changed.Mask(), ", "), c.subject()))
	}
	return true
}

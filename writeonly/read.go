package writeonly

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/record"
)

// InUse reports, in Read, whether the object's secret came from the write-only
// attribute at p. Read gets no configuration, and the attribute is null in state
// either way. If the API returns the secret, ask before you store it in the
// attribute that this one [Supersedes].
//
// It is false after import. Pass the context that Read was given, and a path
// into req.State.
func InUse(ctx context.Context, p path.Path) (inUse bool, diags diag.Diagnostics) {
	diags = tracked(ctx, p, "InUse", func(s engine.Slot) {
		status := s.Entry().Status
		inUse = status != "" && status != record.NeverSent || s.RecordLost()
	})
	return inUse, diags
}

// MarkChanged reports, in Read, that the secret at p was changed outside
// Terraform, as shown by a timestamp or revision in the API's answer. The next
// plan sends the configured value again, or with [ReplaceOnChange] replaces the
// object. One report is enough: it stands until the value is sent.
//
// Pass the context that Read was given, and a path into req.State.
func MarkChanged(ctx context.Context, p path.Path) diag.Diagnostics {
	return tracked(ctx, p, "MarkChanged", func(s engine.Slot) {
		if entry := outdated(s.Entry(), true); entry.Status != s.Entry().Status {
			entry.Intent = record.Send
			s.SetEntry(entry)
		}
	})
}

func tracked(ctx context.Context, p path.Path, function string, use func(engine.Slot)) diag.Diagnostics {
	if engine.Borrow(ctx, p, func(_ *tracker, s engine.Slot) { use(s) }) {
		return nil
	}
	return diag.Diagnostics{engine.Mistake(path.Empty(), fmt.Sprintf(
		"writeonly.%s found no attribute with TrackChanges at %s: call it in the Read of a wrapped resource, "+
			"with that method's context and a path that exists in the prior state.", function, p))}
}

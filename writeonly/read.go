package writeonly

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
)

// InUse reports whether the object's secret may have come from the
// write-only attribute at p. Read gets no configuration, and the attribute is null
// in state either way. If the API returns the secret, ask before you store it in the
// attribute that this one [Supersedes].
//
// It is false after import, for an object that was created with neither value and has
// had none since, and while the superseded attribute has a value in state. For any other
// object it is true, even one of which nothing is recorded because it is older than
// the rule, was moved or was caught in a crash: that is the answer that cannot leak.
//
// Pass the context that Read was given, and a path into req.State. In Create and Update
// the path is into req.Plan, and the answer is for the object as they leave it.
func InUse(ctx context.Context, p path.Path) (inUse bool, diags diag.Diagnostics) {
	inUse, ok := engine.InUse(ctx, p)
	if !ok {
		return true, notTracked("InUse", p)
	}
	return inUse, nil
}

// MarkChanged reports that the secret at p was changed outside Terraform, as a failed
// login shows. For a time or a hash in the API's answer, use [DetectDrift]. The next
// plan says why, and sends the configured value again, or with [ReplaceOnChange] replaces the
// object. One report is enough: it stands until the value is sent. If nothing was
// recorded of the secret, the object is never replaced.
//
// At the first report the version becomes null in state, even one that the user set, so
// that the plan has a change to show. One that [KeepVersion] counts stays.
//
// Pass the context that Read was given, and a path into req.State. In Create and Update
// the path is into req.Plan, and the user is warned to apply again, unless Update goes on
// to reveal a value that [Secret.Changed] says to send. Any other method gets an error.
func MarkChanged(ctx context.Context, p path.Path) diag.Diagnostics {
	if !engine.MarkChanged(ctx, p) {
		return notTracked("MarkChanged", p)
	}
	return nil
}

func notTracked(function string, p path.Path) diag.Diagnostics {
	return diag.Diagnostics{mistake.New("writeonly.%s found no attribute with TrackChanges at %s: call it in the Create, Read or Update of a wrapped resource, "+
		"with that method's context and a path that exists in its plan, or for Read in the prior state.", function, p)}
}

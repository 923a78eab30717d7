package writeonly

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
)

// CreateOnly is for a write-only secret that is needed only to create an object,
// such as a token with which a machine joins a cluster. It is never tracked and
// never stored, so no change to it plans anything, and when a resource's count
// grows only the new instances get it.
//
// [Get] gives it in Create, and so on replace, and in Update only for a new
// element of a list or map. If you call Get in Create alone, you need no rule.
func CreateOnly() Rule {
	return engine.Declaration{
		Name: "CreateOnly",
		Doc:  "This value is used only at creation, and is not stored.",
		Bind: func(_ context.Context, a *engine.Attribute) (engine.Rule, error) {
			if !a.WriteOnly {
				return nil, errNotWriteOnly
			}
			return createOnly{}, a.Claim(a)
		},
	}
}

type createOnly struct{ engine.Passive }

func (createOnly) deliver(s engine.Slot) (tftypes.Value, bool) {
	if s.New() {
		return s.Config, true
	}
	return tftypes.Value{}, false
}

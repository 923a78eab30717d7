package engine

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
)

// An access is the call as the author's Create, Read or Update reaches it, through
// the context and perhaps from several goroutines.
type access struct {
	sync.Mutex
	call    *call            // nil once the author's method has returned
	secrets map[string]*site // the write-only attributes with a rule, by path; made at first use
	late    diag.Diagnostics // mistakes that the function which found them could not return
}

type accessKey struct{}

func (c *call) open(ctx context.Context) (context.Context, *access) {
	a := &access{call: c}
	return context.WithValue(ctx, accessKey{}, a), a
}

func (a *access) close() diag.Diagnostics {
	a.Lock()
	defer a.Unlock()
	a.call = nil
	return a.late
}

// use calls f with the call, unless that is over. It reports what f does.
func (a *access) use(f func(*call) bool) bool {
	if a == nil {
		return false
	}
	a.Lock()
	defer a.Unlock()
	return a.call != nil && f(a.call)
}

func accessIn(ctx context.Context) *access {
	a, _ := ctx.Value(accessKey{}).(*access)
	return a
}

// secretAt finds the rule of a write-only attribute: in the prior state for Read,
// and in the plan for Create and Update.
func (a *access) secretAt(p path.Path) *site {
	if c := a.call; a.secrets == nil {
		a.secrets = map[string]*site{}
		tree := c.Plan(c.ctx, c.config, c.prior, c.plan)
		if c.reading {
			tree = c.Answer(c.ctx, tftypes.Value{}, c.prior, tftypes.Value{}, c.prior)
		}
		c.sites(tree, func(s site) {
			if s.Subject.WriteOnly {
				a.secrets[s.object.Place(s.Subject).ExactPath().String()] = &s
			}
		})
	}
	return a.secrets[p.String()]
}

// Asked notes that Create or Update has asked for the value at p, or for a part of
// one further out.
func Asked(ctx context.Context, p path.Path) {
	accessIn(ctx).use(func(c *call) bool {
		if c.asked == nil {
			c.asked = map[string]bool{}
		}
		for ; len(p.Steps()) > 0; p = p.ParentPath() {
			c.asked[p.String()] = true
		}
		return true
	})
}

// ToDeliver returns the write-only attribute at p, and whether Update is to send it.
// It fails unless ctx is that of a wrapped Update, and the attribute has a rule.
func ToDeliver(ctx context.Context, p path.Path) (v rule.Values, due, ok bool) {
	a := accessIn(ctx)
	ok = a.use(func(c *call) bool {
		s := a.secretAt(p)
		if s == nil || c.reading {
			return false
		}
		in := s.input()
		v, due = in.Values, s.Send(ctx, in).Update
		return true
	})
	return v, due, ok
}

// InUse asks the rule at p. It fails unless ctx is that of a wrapped Create,
// Read or Update, and the rule can answer.
func InUse(ctx context.Context, p path.Path) (inUse, ok bool) {
	ok = tracked(ctx, p, func(s *site) { inUse = s.InUse(ctx, s.input()) })
	return inUse, ok
}

// MarkChanged sets [rule.Input.Marked] for the rule at p. It fails as [InUse] does.
func MarkChanged(ctx context.Context, p path.Path) (ok bool) {
	return tracked(ctx, p, func(s *site) {
		if s.call.marked == nil {
			s.call.marked = map[string]bool{}
		}
		s.call.marked[s.storedAt()] = true
	})
}

// Delivered notes that Update is sending the secret at p, which answers any mark so far.
// What Create marks can only be about the value that it sends.
func Delivered(ctx context.Context, p path.Path) {
	a := accessIn(ctx)
	a.use(func(c *call) bool {
		if len(c.marked) > 0 && !c.prior.IsNull() && a.secretAt(p) != nil {
			delete(c.marked, a.secretAt(p).storedAt())
		}
		return true
	})
}

func (s *site) storedAt() string {
	address, _ := s.object.Place(s.Subject).Stored()
	return address
}

func tracked(ctx context.Context, p path.Path, f func(*site)) bool {
	a := accessIn(ctx)
	return a.use(func(*call) bool {
		s := a.secretAt(p)
		if s == nil || s.InUse == nil {
			return false
		}
		f(s)
		return true
	})
}

package engine

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A loan is the call as the author's Read or Update reaches it, through the
// context and perhaps from several goroutines.
type loan struct {
	sync.Mutex
	call  *call
	slots map[string]Slot // those with a rule, by path; made at first use
}

type loanKey struct{}

func (c *call) lend(ctx context.Context) context.Context {
	c.borrowed = map[string]bool{}
	return context.WithValue(ctx, loanKey{}, &loan{call: c})
}

// ToSend returns the plan as the rules want it sent, if ctx is that of a wrapped
// Update with rules.
func ToSend(ctx context.Context) (tftypes.Value, bool) {
	l, ok := ctx.Value(loanKey{}).(*loan)
	if !ok || l.call.plan.IsNull() {
		return tftypes.Value{}, false
	}
	l.Lock()
	defer l.Unlock()
	c := l.call
	c.each(Rule.Send)
	toSend := c.value
	c.value = c.plan
	return toSend, true
}

// Borrow calls use with the rule at p and its slot. It reports whether ctx is
// that of a wrapped Read or Update, and there is an R at p: in the prior state
// for Read, and in the plan for Update.
func Borrow[R Rule](ctx context.Context, p path.Path, use func(R, Slot)) bool {
	l, ok := ctx.Value(loanKey{}).(*loan)
	if !ok {
		return false
	}
	l.Lock()
	defer l.Unlock()
	if l.slots == nil {
		l.slots = map[string]Slot{}
		l.call.each(func(_ Rule, s Slot) { l.slots[s.exactPath().String()] = s })
	}
	s, ok := l.slots[p.String()]
	if !ok {
		return false
	}
	rule, ok := s.rule.(R)
	if ok {
		l.call.borrowed[s.address(false)] = true
		use(rule, s)
	}
	return ok
}

// Borrowed reports whether the author's code asked about the slot.
func (s Slot) Borrowed() bool { return s.object.call.borrowed[s.address(false)] }

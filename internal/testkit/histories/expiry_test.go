package histories

import (
	"time"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// The lead is so long that no run of the tests sees one of these times cross it.
const (
	expiryLead = 250 * 365 * 24 * time.Hour
	expired    = "2001-01-01T00:00:00Z"
	soon       = "2200-01-01T00:00:00Z"
	farOff     = "2900-01-01T00:00:00+02:00"
)

// expiry is ReplaceBefore. Time passes when the server's expiry comes nearer.
type expiry struct {
	output
	Kept bool // by UseStateUnlessChanged
}

func newExpiry(d *dice, sc *scope) field {
	return &expiry{output{sc.next("expiry")}, sc.inSet || d.chance(2)}
}

func (f *expiry) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: text, mode: computed, rules: append(when[any](f.Kept, pm.UseStateUnlessChanged()), pm.ReplaceBefore(expiryLead))}}
}

func (f *expiry) drift(d *dice, _ object) object {
	return object{f.id: d.orUnset(pick(d, expired, soon, soon, farOff))}
}

func (f *expiry) store(w write) {
	if w.fresh {
		w.stored[f.id] = farOff
	}
}

func (f *expiry) propose(s *site) {
	s.plan[f.id] = s.prior[f.id]
	s.replace = s.replace || s.prior[f.id] == expired || s.prior[f.id] == soon
}

func (f *expiry) widen(s *site) {
	if !f.Kept || s.prior[f.id] == nil {
		s.makeUnknown(f.id)
	}
}

// Package ledger accounts for every object that a check makes, from before its
// request until its destruction is confirmed. An object leaves the ledger only as
// gone, or as a stray that is named to the user. It runs nothing.
package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
)

// Lag is how long after its Create an object may be missing from an API that has it.
const Lag = 10 * time.Second

// A Ledger is the account of one module's objects. Its zero value is empty.
type Ledger struct {
	// Prerequisites is the state of all that is no copy.
	Prerequisites []core.Resource
	// Strays name the objects that may be on the server, and are in no state.
	Strays []string
	// Unwatched counts the Creates that were refused, and that nothing but their
	// error shows to have made no object.
	Unwatched int

	open  []*Object
	model *model
}

// An Object is one copy's entry.
type Object struct {
	Unique, Title string
	// State is what a CLI has stored for it, and Last what it had before its destroy.
	State, Last []core.Resource
	// Guessed says that the state was made up.
	Guessed bool

	made time.Time
	// seen says that Read has found it, or the API has answered its deletion. Until
	// then "not found" proves nothing.
	seen bool
	// unsaved says that its Create began and saved no state, and doubt is why it may
	// have made an object all the same.
	unsaved bool
	doubt   string
	write   *proxy.Exchange // the one that made it
}

// An Apply is what one run of the CLI did to an object.
type Apply struct {
	Action string // empty if nothing was begun
	State  []core.Resource
	// Refusal is the error, if there was one that blames nobody, and Cut is why the
	// run ended early, if it did.
	Refusal, Cut string
	// Exchanges are its requests, and Watched says that none is missing from them.
	Exchanges []proxy.Exchange
	Watched   bool
}

// Open enters an object that is yet to be requested.
func (l *Ledger) Open(unique, title string) *Object {
	o := &Object{Unique: unique, Title: title}
	l.open = append(l.open, o)
	return o
}

// Holds reports whether the object is still to be accounted for.
func (l *Ledger) Holds(o *Object) bool { return slices.Contains(l.open, o) }

// Count is how many copies may be on the server.
func (l *Ledger) Count() int { return len(l.open) + len(l.Strays) }

// State returns the state of all that is known to exist.
func (l *Ledger) State() []core.Resource {
	all := slices.Clone(l.Prerequisites)
	for _, o := range l.open {
		all = append(all, o.State...)
	}
	return all
}

// Applied records a create, an update or a replacement. If the state no longer names
// the object that it did, that object gets an entry of its own, which is returned.
func (l *Ledger) Applied(o *Object, a Apply) (former *Object) {
	was, had := core.Subject(o.State)
	now, saved := core.Subject(a.State)
	if had && (!saved || was.ID() != now.ID()) {
		former = l.Open(o.Unique, o.Title)
		former.Last, former.made, former.seen = o.State, o.made, o.seen || a.Action == "replace"
	}
	o.State = a.State
	if a.Action != "create" && a.Action != "replace" {
		o.seen = o.seen || a.Action == "update"
		return former
	}
	o.made, o.seen, o.write, o.unsaved, o.doubt = time.Now(), false, proxy.FirstWrite(a.Exchanges), !saved, ""
	if saved && l.model == nil && a.Refusal == "" {
		l.model = &model{now, o.Unique, o.write}
	}
	// A provider may have been given another address than the proxy's.
	watched := slices.ContainsFunc(a.Exchanges, proxy.Exchange.Writes) || a.Watched && l.model != nil && l.model.write != nil
	switch {
	case saved:
	case o.write != nil:
		o.doubt = cmp.Or(a.Cut, "its Create failed after a write")
	case slices.ContainsFunc(a.Exchanges, proxy.Exchange.InDoubt):
		o.doubt = "a write of its Create got a server error or no answer, and may have taken effect"
	case watched:
		o.unsaved = false // the API turned it down
	case a.Cut != "" || a.Refusal == "":
		o.doubt = cmp.Or(a.Cut, "its Create saved no state")
	case core.ServerFailed(a.Refusal):
		o.doubt = "its Create got a server error or no answer, and may have taken effect"
	}
	return former
}

// Unexplained reports whether a Create saved no state, and nothing shows what it did.
func (o *Object) Unexplained() bool { return o.unsaved && o.doubt == "" }

// Stray names an object to the user.
func (l *Ledger) Stray(o *Object, because string) {
	l.Strays = append(l.Strays, fmt.Sprintf("The copy with var.unique = %q (%s), because %s.", o.Unique, o.Title, because))
	l.close(o)
}

func (l *Ledger) close(o *Object) {
	o.State, l.open = nil, slices.DeleteFunc(l.open, func(other *Object) bool { return other == o })
}

// Retire readies an object for its destroy. One that a Create may have left gets a
// made-up state, if that is sure to name no other object.
func (l *Ledger) Retire(o *Object) {
	if o.unsaved && !o.Guessed && l.model != nil {
		if state, sure := l.model.stateFor(o.Unique, o.write); sure {
			o.State, o.Guessed = append(slices.Clip(o.State), state), true
		}
	}
	if len(o.State)+len(o.Last) == 0 {
		l.settle(o)
	}
}

// settle closes the entry of an object of which there is no state.
func (l *Ledger) settle(o *Object) {
	if o.doubt != "" {
		l.Stray(o, o.doubt)
		return
	}
	if o.unsaved && !o.Guessed {
		l.Unwatched++
	}
	l.close(o)
}

// Destroyed records a destroy, whether it worked or not.
func (l *Ledger) Destroyed(o *Object, a Apply) {
	_, had := core.Subject(o.State)
	if had {
		o.Last = o.State
	}
	o.State, o.seen = a.State, o.seen || slices.ContainsFunc(a.Exchanges, proxy.Exchange.Wrote)
	if len(o.State) == 0 && (len(o.Last) == 0 || o.Unexplained()) {
		l.settle(o)
	}
}

// Found records that Read found the object, and reports whether it is the first time.
func (o *Object) Found() (first bool) {
	first, o.seen = !o.seen, true
	return first
}

// Seen reports whether the API has shown that it knew of the object.
func (o *Object) Seen() bool { return o.seen }

// Wait is how long it is until "not found" can be believed.
func (o *Object) Wait() time.Duration {
	if o.seen {
		return 0
	}
	return max(0, time.Until(o.made.Add(Lag)))
}

// Missing records that a Read which began at this time did not find a destroyed object.
func (l *Ledger) Missing(o *Object, since time.Time) {
	switch {
	case !o.seen && since.Before(o.made.Add(Lag)):
	case !o.seen && o.Guessed && o.write != nil:
		l.Stray(o, o.doubt) // something was written, and this state does not lead to it
	default:
		l.close(o)
	}
}

// Trust closes the entry of a destroyed object on the word of Delete, for want of a
// Read that notices.
func (l *Ledger) Trust(o *Object) { l.Missing(o, o.made.Add(Lag)) }

// GiveUp drops a state that may name no object, and with which no destroy worked.
func (l *Ledger) GiveUp(o *Object) { l.settle(o) }

// Close names each object that has no state, and is not confirmed gone.
func (l *Ledger) Close() {
	for _, o := range slices.Clone(l.open) {
		switch {
		case len(o.State) > 0:
		case len(o.Last) > 0:
			l.Stray(o, "no Read has confirmed that its destroy removed it")
		default:
			l.settle(o)
		}
	}
}

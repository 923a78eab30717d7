package lifecycle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

// provenLags is how many times the lag a read is waited for when versions prove that it
// is behind. There is a limit, since a version that is a hash may rightly come back.
const provenLags = 4

// A view is an object as the API showed it once. The zero view is no object.
type view struct {
	shown   tftypes.Value // what Store makes of it
	phase   phase
	version string // empty if there is none
	mark    string // see [call.mark]

	// revenant says that it is just like the deleted object that had its id, and that
	// this matters: it has a version, has failed, or is not what was asked for.
	revenant bool
}

func (v view) exists() bool { return value.Present(v.shown) }

// viewAnswer is view for a write's answer, which may be none.
func (c *call[C, M, T]) viewAnswer(ctx context.Context, answer T) view {
	if isZero(answer) {
		return view{}
	}
	return c.view(ctx, answer)
}

func (c *call[C, M, T]) view(ctx context.Context, object T) (v view) {
	v.shown = c.glimpse(ctx, object)
	defer func() { _ = recover() }() // A partial answer may have no status and no version.
	v.phase = c.phase(object)
	v.version, v.mark = c.version(object), c.mark(ctx, object)
	if value.Present(c.predecessor) {
		if again, _ := c.over(ctx, c.predecessor, object); value.Equal(again, c.predecessor) {
			v.revenant = c.Version != nil || v.phase == broken || len(differences(ctx, c.rules(ctx), c.known, v.shown)) > 0
		}
	}
	return v
}

// mark stands for an object's status and version, or without a version for its values, but
// for secrets. It is a stored format, and is a digest only to be short.
func (c *call[C, M, T]) mark(ctx context.Context, object T) string {
	if c.lag() == 0 {
		return ""
	}
	content := c.version(object)
	if content == "" {
		blank := *c
		blank.known = blankObject(c.known.Type())
		root := c.rules(ctx).Root
		shown := taking(blank.glimpse(ctx, object), blank.known, func(name string) bool { return root.Child(name).Secret() })
		if value.Equal(shown, blank.known) {
			return ""
		}
		content = value.Show(shown)
	}
	sum := sha256.Sum256([]byte(content + "\n" + c.machine().Status(object)))
	return hex.EncodeToString(sum[:8])
}

func (c *call[C, M, T]) version(object T) string {
	if c.Version == nil {
		return ""
	}
	return c.Version(object)
}

// A landing judges whether reads show a write that the API has accepted.
type landing struct {
	before, answer view         // either may be none
	old            []string     // the marks of what the object has been
	moving         []*attribute // those whose values the write should change
	async          bool         // The object has statuses, so an answer need not be the last word.
	begun          bool         // A read has shown the write, under way or over.
}

// A verdict says how a read stands to a write.
type verdict int

const (
	current verdict = iota
	suspect         // It looks as it did, which may also be the server's last word.
	behind          // Its version proves that it is older than the write.
)

func (l *landing) judge(read view) verdict {
	moved := l.answer.version != "" && l.answer.version != l.before.version
	switch {
	case moved && read.version == l.answer.version:
		l.begun = true
		return current
	case read.phase == busy:
		l.begun = l.begun || !slices.Contains(l.old, read.mark)
		return current // The wait goes on in any case.
	case read.phase == removing && !l.begun, read.revenant:
		return suspect // It may be the last holder of the name.
	case !l.before.exists():
		return current
	case slices.Contains(l.old, read.mark) && moved:
		return behind
	case slices.Contains(l.old, read.mark) && read.version != "" && (!l.answer.exists() || l.answer.phase == busy):
		return suspect
	case read.version != l.before.version:
		// Somebody else's write may lie between the two.
		return suspectIf(!l.begun && l.answer.exists() && l.lacks(read, true))
	case read.phase == broken:
		return suspectIf(l.before.phase == broken && !l.begun && (!l.answer.exists() || l.answer.phase != broken))
	}
	overridden := l.answer.exists() && !l.async
	unstarted := l.answer.exists() && l.answer.phase == busy && !l.begun && value.Equal(read.shown, l.before.shown)
	return suspectIf(unstarted || l.lacks(read, overridden))
}

// lacks reports whether a read has the old value of anything that should change. If the
// answer is believed, what that too left as it was does not count.
func (l *landing) lacks(read view, believeAnswer bool) bool {
	return slices.ContainsFunc(l.moving, func(a *attribute) bool {
		old := valueOf(a, l.before.shown)
		return value.Equal(valueOf(a, read.shown), old) && (!believeAnswer || !value.Equal(valueOf(a, l.answer.shown), old))
	})
}

// partial reports whether an answer lacks a setting that the object had and was to keep,
// as one does that only names the object. Its values then say nothing.
func partial(rules *engine.Compiled, changed planmodifiers.Changes, before, answer tftypes.Value) bool {
	return slices.ContainsFunc(rules.Root.Children, func(a *attribute) bool {
		return a.Configurable() && !a.Secret() && !changed.Has(path.Root(a.Name)) && !value.Equal(valueOf(a, before), valueOf(a, answer))
	})
}

func suspectIf(condition bool) verdict {
	if condition {
		return suspect
	}
	return current
}

// moving returns the attributes in which a change should show: each that is sent, or its
// effective twin, unless it is a secret or has the wanted value already.
func moving(ctx context.Context, rules *engine.Compiled, changed planmodifiers.Changes, want, before tftypes.Value) (attributes []*attribute) {
	for _, p := range changed {
		a := find(rules.Root, p)
		if a == nil || a.Secret() {
			continue
		}
		shownIn := twinOf(rules, a)
		if !rules.Relations[a].Same(ctx, valueOf(a, want), valueOf(shownIn, before)) {
			attributes = append(attributes, shownIn)
		}
	}
	return attributes
}

// twinOf returns the attribute that holds the server's answer to a request, which is
// the request itself unless it has an effective twin.
func twinOf(rules *engine.Compiled, request *attribute) *attribute {
	for _, b := range rules.Bindings {
		if b.Subject == request && rules.Relations[request].Unanswered() && !request.WriteOnly {
			for _, claim := range b.Claims {
				if !claim.Configurable() {
					return claim.Attribute
				}
			}
		}
	}
	return request
}

var errBehind = errors.New("the API still shows the object as it was before the request")

// await waits until reads show the write and the object is stable. It returns the last
// object that showed the write, or the zero T, and leaves in l.old what that supersedes.
func (c *call[C, M, T]) await(ctx context.Context, m statemachine.Machine[T, string], l *landing) (last T, err error) {
	until := map[verdict]time.Time{suspect: within(ctx, c.lag()), behind: time.Now().Add(provenLags * c.lag())}
	get, passed := c.watched(), []string{l.answer.mark}
	err = guard(ctx, func() error {
		_, err := m.Settle(ctx, func(ctx context.Context) (T, error) {
			object, err := get(ctx)
			if err != nil {
				return object, err
			}
			read := c.view(ctx, object)
			if time.Now().Before(until[l.judge(read)]) {
				return object, statemachine.Retryable(errBehind)
			}
			last, passed = object, append(passed, read.mark)
			return object, nil
		})
		return err
	})
	latest := passed[len(passed)-1]
	l.old = slices.DeleteFunc(slices.Compact(append(l.old, passed...)), func(mark string) bool { return mark == "" || mark == latest })
	return last, err
}

package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/internal/record"
)

// private is the framework's private state, whose type cannot be named.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// direct reports whether a unit test made the request: only the framework can make private state.
func direct(p private) bool { return reflect.ValueOf(p).IsNil() }

// load reads the record, and the keys that rules inherit.
func (c *call) load(from private) {
	if !c.hasRules || c.prior.IsNull() {
		return
	}
	data, diags := from.GetKey(c.ctx, record.Key)
	c.diags.Append(diags...)
	var err error
	switch c.record, err = record.Decode(data); {
	case errors.Is(err, record.ErrNewer):
		c.diags.AddError("Private State Is Too New",
			"A newer version of the provider wrote this resource's private state, and this version would lose part of it. "+
				"Upgrade the provider, or remove the resource from state and import it again.")
	case err != nil:
		c.damaged, c.dirty = true, true
		c.diags.AddWarning("Private State Is Damaged", fmt.Sprintf(
			"The provider cannot read what it recorded about this resource: %s. It will not replace the resource because of that. "+
				"The next update sends any write-only values again and writes a new record.", err))
	}
	c.inherited = c.inheritedFrom(from)
}

// noteCreated starts the record of a new object.
func (c *call) noteCreated() {
	if !c.hasRules {
		return
	}
	watched := []string{}
	for _, b := range c.Bindings {
		if b.NeedsPlan {
			watched = append(watched, b.Subject.String())
		}
	}
	slices.Sort(watched)
	c.record, c.dirty = record.Record{Created: true, Watched: slices.Compact(watched)}, true
}

// addedLater reports whether the object is known to have been created without the rule.
func (c *call) addedLater(b *Binding) bool {
	return b.NeedsPlan && c.record.Watched != nil && !slices.Contains(c.record.Watched, b.Subject.String())
}

func (c *call) inheritedFrom(from private) (inherited map[string][]byte) {
	for _, b := range c.Bindings {
		if b.Inherits == "" {
			continue
		}
		data, diags := from.GetKey(c.ctx, b.Inherits)
		if c.diags.Append(diags...); len(data) > 0 && len(data) <= record.MaxSize {
			inherited = union(inherited, map[string][]byte{b.Inherits: data})
		}
	}
	return inherited
}

// dropInherited removes the author's old keys, now that the record has what they said.
func (c *call) dropInherited(from private) {
	for _, b := range c.Bindings {
		if b.Inherits != "" && !direct(from) {
			c.diags.Append(from.SetKey(c.ctx, b.Inherits, nil)...)
		}
	}
}

func (c *call) setEntry(address string, e record.Entry) {
	switch {
	case e == c.record.Entries[address]:
		return
	case e == record.Entry{}:
		delete(c.record.Entries, address)
	case c.record.Entries == nil:
		c.record.Entries = map[string]record.Entry{address: e}
	default:
		c.record.Entries[address] = e
	}
	c.dirty = true
}

// dropIntents forgets what an earlier plan meant to do. The core stores a
// plan's private state even when the Update fails.
func (c *call) dropIntents() {
	for address, e := range c.record.Entries {
		e.Intent = ""
		c.setEntry(address, e)
	}
}

// readdress files each entry under the address that its attribute has in the new
// state. Those of elements and rules that are gone are dropped, unless an apply
// failed: the server may have an element that the state lacks.
func (c *call) readdress(dropRest bool) {
	if len(c.record.Entries) == 0 {
		return
	}
	rest, live := maps.Clone(c.record.Entries), map[string]record.Entry{}
	c.sites(c.tree, func(s site) {
		place := s.object.Place(s.Subject)
		from, _ := place.Stored()
		to, ok := place.ToStore()
		if e, has := c.record.Entries[from+s.EntryName]; has && ok {
			live[to+s.EntryName] = e
			delete(rest, from+s.EntryName)
		}
	})
	if !dropRest {
		live = union(rest, live)
	}
	c.dirty = c.dirty || !maps.Equal(live, c.record.Entries)
	c.record.Entries = live
}

// checkSize refuses a plan whose record could not be stored, before anything is made.
func (c *call) checkSize() {
	if !c.updating || !slices.ContainsFunc(c.Bindings, func(b *Binding) bool { return b.EntrySize > 0 }) {
		return
	}
	size := 0
	c.sites(c.tree, func(s site) {
		if s.EntrySize > 0 {
			address, _ := s.object.Place(s.Subject).ToStore()
			encoded, _ := json.Marshal(address)
			size += len(encoded) + s.EntrySize
		}
	})
	if size > record.MaxSize {
		c.tooLarge(fmt.Errorf("it would be larger than %d MiB", record.MaxSize>>20))
	}
}

func (c *call) save(to private) {
	if !c.dirty || direct(to) {
		return
	}
	data, err := c.record.Encode()
	if err != nil {
		c.tooLarge(err)
		return
	}
	c.diags.Append(to.SetKey(c.ctx, record.Key, data)...)
}

func (c *call) tooLarge(why error) {
	c.diags.AddError("Private State Is Too Large", fmt.Sprintf(
		"The provider cannot keep a record of this resource's secrets: %s. Spread them over several resources.", why))
}

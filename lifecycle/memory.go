package lifecycle

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/planmodifiers"
)

const (
	memoryKey     = "providerkit.lifecycle"
	memoryVersion = 1
	maxMemory     = 1 << 20
	maxSuperseded = 8
)

// A memory is what is kept about an object in private state. Every later release must
// read what this one writes: add an optional field, or raise the version and migrate.
type memory struct {
	Version int `json:"version"`
	// Created and Written are when the create, and the last write of any kind, ended.
	Created time.Time `json:"created,omitzero"`
	Written time.Time `json:"written,omitzero"`
	// Superseded has the marks of what the object was before that write ended.
	Superseded []string `json:"superseded,omitempty"`
	// Unfinished has the dotted names of the attributes of an update that did not succeed.
	Unfinished []string `json:"unfinished,omitempty"`
	// Owed says that no status shows that failure, so that only an update ends it.
	Owed bool `json:"owed,omitempty"`
}

// private is the framework's private state, whose type cannot be named.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// recall reads the memory. It reports false if the request must not go on.
func recall(ctx context.Context, from private, diags *diag.Diagnostics) (m memory, ok bool) {
	data, _ := from.GetKey(ctx, memoryKey) // Only a key of the framework's own fails.
	if len(data) == 0 {
		return m, true
	}
	readable := len(data) <= maxMemory && json.Unmarshal(data, &m) == nil
	switch {
	case m.Version > memoryVersion:
		diags.AddError("Private State Is Too New",
			"A newer version of the provider wrote this resource's private state, and this version would lose part of it. "+
				"Upgrade the provider, or remove the resource from state and import it again.")
		return memory{}, false
	case !readable || m.Version != memoryVersion:
		diags.AddWarning("Private State Is Damaged",
			"The provider cannot read what it recorded about this resource's last write. If that write failed, check that the object is as you configured it.")
		memory{}.save(ctx, from, diags)
		return memory{}, true
	}
	m.Superseded = lastFew(m.Superseded)
	return m, true
}

func (m memory) save(ctx context.Context, to private, diags *diag.Diagnostics) {
	if reflect.ValueOf(to).IsNil() { // A unit test made the request.
		return
	}
	m.Version, m.Superseded = memoryVersion, lastFew(m.Superseded)
	m.Created, m.Written = m.Created.UTC().Truncate(time.Millisecond), m.Written.UTC().Truncate(time.Millisecond)
	data, _ := json.Marshal(m) // Its times are the clock's, or were read from JSON.
	diags.Append(to.SetKey(ctx, memoryKey, data)...)
}

func lastFew(marks []string) []string { return marks[max(0, len(marks)-maxSuperseded):] }

// lagEnds returns when reads will have caught up with a write. The write's time may be
// from another machine's clock, so the answer is never more than the lag from now.
func lagEnds(written time.Time, lag time.Duration) time.Time {
	if now := time.Now(); written.After(now) {
		written = now
	}
	return written.Add(lag)
}

// unfinished returns the paths in Unfinished that the schema still has.
func (m memory) unfinished(root *attribute) (paths planmodifiers.Changes) {
	for _, name := range m.Unfinished {
		if p := pathOf(strings.Split(name, ".")); find(root, p) != nil && !slices.ContainsFunc(paths, p.Equal) {
			paths = append(paths, p)
		}
	}
	return paths
}

// union returns the paths in either list, in alphabetical order, without those that
// lie inside another.
func union(a, b planmodifiers.Changes) (both planmodifiers.Changes) {
	names := slices.Concat(a.Mask(), b.Mask())
	slices.Sort(names)
	for _, name := range names {
		if p := pathOf(strings.Split(name, ".")); !both.Has(p) {
			both = append(both, p)
		}
	}
	return both
}

package histories

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A history is a schema, and one user's dealings with one resource of it.
type history struct {
	number     int
	naming     naming
	everywhere bool // Everywhere(KeepEmpty())
	fields     []field
	steps      []step
}

// A step is some events, and then one apply.
type step []event

// A happening is the kind of an event.
type happening string

const (
	edits    happening = "the user sets"
	delays   happening = "unknown until apply:"
	reverts  happening = "the user goes back to the last configuration that was applied"
	drifts   happening = "somebody changes the server:"
	vanishes happening = "somebody deletes the object"

	failsEarly   happening = "the write fails, and changes nothing"
	failsLate    happening = "the write is made, and then fails"
	savesPlan    happening = "Update saves its plan, write-only values and all, before it writes"
	crashesEarly happening = "the provider crashes in Update, before the write"
	crashesLate  happening = "the provider crashes in Update, after the write"

	replaces happening = "the user passes -replace"
	imports  happening = "the user imports the object afresh"
	moves    happening = "the user moves the object to another resource type"
	older    happening = "the provider is a release without rules"
)

// An event may be dropped from a history, or outlive the element or field that
// it is about, and the rest still makes sense. That is what lets a history shrink.
type event struct {
	what   happening
	at     []hop
	field  string
	values object
}

// A hop leads into an element of a nest.
type hop struct{ nest, key string }

func (e event) String() string {
	var where strings.Builder
	for _, h := range e.at {
		fmt.Fprintf(&where, "%s[%s].", h.nest, h.key)
	}
	parts := []string{string(e.what)}
	for _, id := range sortedKeys(e.values) {
		parts = append(parts, where.String()+id+" = "+show(e.values[id]))
	}
	if e.what == delays {
		parts = append(parts, where.String()+e.field)
	}
	return strings.Join(parts, " ")
}

func (s step) has(what happening) bool {
	return slices.ContainsFunc(s, func(e event) bool { return e.what == what })
}

func named(fields []field, name string) field {
	for _, f := range fields {
		if f.name() == name {
			return f
		}
	}
	return nil
}

// descend follows hops from an object. The result is nil if they lead nowhere.
func descend(fields []field, o object, hops []hop) ([]field, object) {
	for _, h := range hops {
		n, ok := named(fields, h.nest).(*nest)
		if !ok {
			return nil, nil
		}
		fields = n.fields
		o, _ = n.find(o[n.id], h.key)
	}
	return fields, o
}

// change applies an edit to a configuration, or a drift to a stored object.
func (e event) change(fields []field, root object, made func(fields []field, bare object) object) {
	fields, o := descend(fields, root, e.at)
	f := named(fields, e.field)
	if o == nil || f == nil {
		return
	}
	if n, ok := f.(*nest); ok {
		o[n.id] = n.arrange(o[n.id], e.values[n.id], func(bare object) object { return made(n.fields, bare) })
		return
	}
	maps.Copy(o, clone(e.values))
}

// bare is the least configuration of an object.
func bare(fields []field) object {
	config := object{}
	for _, f := range fields {
		switch f := f.(type) {
		case *pair:
			if f.Mode == required {
				config[f.id] = f.samples()[0]
			}
		case *nest:
			config[f.id] = f.collect(nil, nil)
		}
	}
	return config
}

// describe lists fields with what was drawn for each.
func describe(fields []field, indent string) string {
	var all strings.Builder
	for _, f := range fields {
		if f.name() != "id" && f.name() != "etag" {
			fmt.Fprintf(&all, "%s%s %s\n", indent, f.name(), drawn(reflect.ValueOf(f).Elem()))
		}
		if n, ok := f.(*nest); ok {
			all.WriteString(describe(n.fields, indent+"  "))
		}
	}
	return all.String()
}

func drawn(v reflect.Value) string {
	var parts []string
	for i := range v.NumField() {
		switch about, part := v.Type().Field(i), v.Field(i); {
		case !about.IsExported() || part.IsZero():
		case part.Kind() == reflect.Struct:
			parts = append(parts, about.Name+": "+drawn(part))
		default:
			parts = append(parts, strings.TrimSuffix(fmt.Sprint(about.Name, ": ", part), ": true"))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// String tells the history, with each configuration that differs from the one before.
func (h history) String() string {
	var all strings.Builder
	all.WriteString("schema:\n" + describe(h.fields, "  "))
	if h.everywhere {
		all.WriteString("  Everywhere(KeepEmpty())\n")
	}
	if h.naming.author != careful {
		fmt.Fprintf(&all, "  by %s\n", h.naming.author)
	}
	last := ""
	for i, sc := range h.scripts() {
		fmt.Fprintf(&all, "step %d (%s):\n", i+1, sc.want.action)
		for _, e := range h.steps[i] {
			if e.what != edits && e.what != delays {
				fmt.Fprintf(&all, "  # %s\n", e)
			}
		}
		if body := hcl(h.fields, h.naming, sc.config, "    "); body != last {
			fmt.Fprintf(&all, "  resource {\n%s  }\n", body)
			last = body
		}
	}
	return all.String()
}

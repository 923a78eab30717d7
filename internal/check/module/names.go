package module

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
)

// An API may take a Create for an update of the object that has the name. This file
// sees to it that no name can be that of an object which was there before.

// Schemas finds the schema of a block by its kind and first label. It is nil if unknown.
type Schemas func(kind, name string) *block.Attribute

// namers returns the attributes that tell an object of this type from others: those
// that surely do, and those that may, if none of the first is set.
func namers(resourceType string, schema *block.Attribute) (sure, likely []string) {
	sure = []string{"name", "name_prefix"}
	for _, rest, more := strings.Cut(resourceType, "_"); more; _, rest, more = strings.Cut(rest, "_") {
		sure = append(sure, rest, rest+"_name", rest+"_id")
	}
	notText := func(name string) bool {
		a := schema.Child(name)
		return a == nil || a.Type != cty.String || !a.Settable() || a.Secret()
	}
	// These hold a document, as policy does in vault_policy.
	sure = slices.DeleteFunc(sure, func(name string) bool { return notText(name) || document.MatchString(name) })
	return sure, slices.DeleteFunc([]string{"identifier", "slug", "username", "login", "path", "filename", "key", "label", "title", "display_name"}, func(name string) bool {
		return notText(name) || !locates(schema.Child(name))
	})
}

// locates reports whether an attribute may say which object this is, or where it lies.
func locates(a *block.Attribute) bool {
	if a.FreeText() {
		return a.Required && (a.Name == "label" || a.Name == "display_name")
	}
	return !a.Secret() && (a.Required || pointer.MatchString(a.Name))
}

var (
	document = regexp.MustCompile(`(^|_)(policy|rule|rules|template|document|config|script|query|value|schema|version|type|mode|certificate|key)$`)
	literal  = regexp.MustCompile(`^"[^"$%\\]*"$`)
	pointer  = regexp.MustCompile(`name|path|prefix|(^|_)(id|key|identifier|slug|login)$`)
)

// withUnique returns a name with var.unique in it, in the name's own style.
func withUnique(name string) *block.Value {
	text, unique := strings.Trim(name, `"`), "${var.unique}"
	if text == strings.ToUpper(text) && text != strings.ToLower(text) {
		unique = "${upper(var.unique)}"
	}
	joint := ""
	if at := strings.LastIndexAny(text, "-_"); at >= 0 {
		joint = text[at : at+1]
	}
	switch {
	case !literal.MatchString(name):
		name = fmt.Sprintf("format(\"%%s%%s\", %s%s, var.unique)", name, strings.Repeat("\n", min(1, strings.Count(name, "\n"))))
	case strings.ContainsAny(text, ".@") && !strings.Contains(text, "/"):
		name = `"` + unique + joint + text + `"` // a host or a mail address
	default:
		name = `"` + strings.TrimSuffix(text, "/") + joint + unique + text[len(strings.TrimSuffix(text, "/")):] + `"`
	}
	return &block.Value{Expr: name, Given: true, Unique: true}
}

// points reports whether a value is, or with within has in it, an attribute of an object
// that this check makes.
func (m *Module) points(value *block.Value, within bool) bool {
	expr, diags := hclsyntax.ParseExpression([]byte(value.Expr+"\n"), "", hcl.InitialPos)
	if _, bare := expr.(*hclsyntax.ScopeTraversalExpr); diags.HasErrors() || !bare && !within {
		return false
	}
	return slices.ContainsFunc(references(expr), func(address string) bool {
		return slices.Contains(m.Prerequisites(), address) && (!core.Harmless(address) || strings.HasPrefix(address, "random_")) && (within || !strings.HasPrefix(address, "module."))
	})
}

// name returns the arguments to change so that a block's object has a name of its own,
// and reports whether it then has one, or lies in an object that has.
func (m *Module) name(resourceType string, schema *block.Attribute, config *block.Value) (changes map[string]*block.Value, own bool) {
	sure, likely := namers(resourceType, schema)
	unset := func(name string) bool { return config.Fields[name] == nil }
	held := func(test func(*block.Value) bool) bool {
		return slices.ContainsFunc(schema.Children, func(a *block.Attribute) bool {
			return locates(a) && config.Fields[a.Name].Any(test)
		})
	}
	// Kubernetes and its like keep the name one level down.
	if a, value := schema.Child("metadata"), config.Fields["metadata"]; a.Child("name") != nil && value != nil && len(value.Items) == 1 {
		changes, own = m.name("", a, value.Items[0])
		for name, changed := range changes {
			value = &block.Value{Items: []*block.Value{value.Items[0].WithField(name, changed)}}
		}
		if len(changes) == 0 {
			return nil, own
		}
		return map[string]*block.Value{"metadata": value}, own
	}
	names := slices.DeleteFunc(slices.Clone(sure), unset)
	if likely = slices.DeleteFunc(likely, unset); len(names) == 0 && !held((*block.Value).UsesUnique) {
		names = likely[:min(1, len(likely))]
	}
	changes = map[string]*block.Value{}
	for _, name := range names {
		if value := config.Fields[name]; !value.Unique && !m.points(value, false) {
			changes[name] = withUnique(value.Expr)
		}
	}
	switch {
	case len(names) > 0 || held(func(v *block.Value) bool { return v.Unique || m.points(v, true) }):
		return changes, true
	case slices.ContainsFunc(sure, func(name string) bool { return schema.Child(name).Required }):
		return nil, true // the CLI will say that it is missing
	case slices.Contains(sure, "name") && schema.Child("name").Optional:
		return map[string]*block.Value{"name": withUnique(`""`)}, true
	}
	return nil, false
}

const cannotName = "has no name that providercheck can make its own, so it might overwrite an object that exists, and then destroy it: " +
	"put var.unique in the argument that names it or, if nothing behind the provider matters, pass -sandbox"

// Name puts var.unique in the name of each subject and prerequisite that lacks it, and
// returns the subjects. A subject for which that cannot be done is refused, unless
// this is a sandbox. There, only an example that has no var.unique is renamed.
func (m *Module) Name(schemas Schemas, subjects []*block.Value, sandbox bool) ([]*block.Value, error) {
	subjects = slices.Clone(subjects)
	if sandbox && (m.subjects[0].labels[1] == "subject" || subjects[0].UsesUnique()) {
		return subjects, nil
	}
	note := func(i *item, name string) {
		m.Renamed = append(m.Renamed, i.address()+"."+name)
	}
	for n, i := range m.subjects {
		changes, own := m.name(m.Type, schemas("resource", m.Type), subjects[n])
		if !own && !sandbox && !core.Harmless(m.Type) {
			return nil, fmt.Errorf("%s: %s %s", i.place(), i.address(), cannotName)
		}
		for _, name := range slices.Sorted(maps.Keys(changes)) {
			subjects[n] = subjects[n].WithField(name, changes[name])
			note(i, name)
		}
	}
	for _, i := range m.kept("resource") {
		schema := schemas("resource", i.labels[0])
		if schema == nil || sandbox || i.overrides() || core.Harmless(i.labels[0]) {
			continue
		}
		config, err := m.config(i.address(), schema)
		if err != nil {
			return nil, err
		}
		changes, _ := m.name(i.labels[0], schema, config) // the plan will tell
		for _, name := range slices.Sorted(maps.Keys(changes)) {
			m.renamed[i.address()] += schema.Body((&block.Value{}).WithField(name, changes[name]))
			note(i, name)
		}
	}
	return subjects, nil
}

// CheckNames refuses a plan of the prerequisites in which an object, in any module, has
// a name that neither holds the tag nor comes from another object in the plan.
func CheckNames(schemas Schemas, changes []*tfjson.ResourceChange, tag string) error {
	for _, c := range changes {
		schema := schemas("resource", c.Type)
		if c.Mode != tfjson.ManagedResourceMode || schema == nil || core.Harmless(c.Type) {
			continue
		}
		after, _ := c.Change.After.(map[string]any)
		unknown, _ := c.Change.AfterUnknown.(map[string]any)
		own := func(name string) bool {
			return strings.Contains(strings.ToLower(fmt.Sprint(after[name])), tag) || unknown[name] == true && !schema.Child(name).Computed
		}
		sure, _ := namers(c.Type, schema)
		names := slices.DeleteFunc(sure, func(name string) bool { return after[name] == nil && !own(name) })
		for _, a := range schema.Children {
			if len(names) == 0 && locates(a) && own(a.Name) {
				names = []string{a.Name}
			}
		}
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !own(name) }) {
			return fmt.Errorf("the prerequisite %s %s", c.Address, cannotName)
		}
	}
	return nil
}

// CheckDestroyable refuses a module that calls one with prevent_destroy, which no
// override file can lift. dir is the scratch module, with its modules installed.
func CheckDestroyable(dir string, openTofu bool) error {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	text, _ := os.ReadFile(filepath.Join(dir, ".terraform/modules/modules.json")) // there is none without modules
	_ = json.Unmarshal(text, &manifest)
	for _, child := range manifest.Modules {
		if !filepath.IsAbs(child.Dir) {
			child.Dir = filepath.Join(dir, child.Dir)
		}
		m, err := load(child.Dir, openTofu)
		if child.Key == "" || err != nil {
			continue // the CLI reports a module that cannot be read
		}
		for _, i := range m.kept("resource") {
			if protected.Match(i.body.Range().SliceBytes(i.source)) {
				return fmt.Errorf("%s in module.%s, at %s, has prevent_destroy, so it could be made and not destroyed: remove that, or read the object with a data source", i.address(), child.Key, i.place())
			}
		}
	}
	return nil
}

var protected = regexp.MustCompile(`\bprevent_destroy\s*=\s*"?([^f\s"]|f[^a])`)

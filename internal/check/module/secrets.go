package module

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/providerkit/providerkit/internal/check/block"
)

// Providers do not always mark their own credentials Sensitive.
var credential = regexp.MustCompile(`(?i)(token|passw(or)?d|passphrase|secret|(api|access|secret|private)_?key|credentials?|_pass|_pwd)$`)

var embedded = regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@|(?i:password|pwd|token|secret|api_?key)=([^\s&;]+)`)

// Embedded returns the passwords in the URLs and connection strings of a text.
func Embedded(text string) (found []string) {
	for _, match := range embedded.FindAllStringSubmatch(text, -1) {
		password := match[1] + match[2]
		plain, _ := url.PathUnescape(password) // if it has no such form, that is empty
		found = append(found, password, plain)
	}
	return found
}

// A Hidden is an argument whose value only the CLI can work out. Either all of it is
// secret, or it is a provider's and may have a password in it.
type Hidden struct {
	Expr   string
	Secret bool
}

// Secrets returns the texts that must never be printed: the values of sensitive
// and ephemeral variables, whatever is given to sensitive(), and whatever goes
// into a secret attribute of any block. env is the CLI's environment.
func (m *Module) Secrets(env []string, schema Schemas) ([]string, []Hidden) {
	s := m.newSearch(env)
	for _, i := range m.items {
		var whole hclsyntax.Node = i.body
		s.source = i.source
		switch {
		case i.expr != nil:
			whole = i.expr
		case i.kind == "variable" && len(i.labels) == 1:
			if isTrue(i.body.Attributes["sensitive"]) || isTrue(i.body.Attributes["ephemeral"]) {
				s.addValue(s.variables[i.labels[0]])
			}
		case len(i.labels) > 0:
			s.body(i.body, schema(i.kind, i.labels[0]), i.kind == "provider")
		}
		_ = hclsyntax.VisitAll(whole, func(n hclsyntax.Node) hcl.Diagnostics { // fails only if this function does
			if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && call.Name == "sensitive" {
				s.add(call)
			}
			return nil
		})
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		// A provider mostly takes its argument key from a variable such as CLOUD_KEY.
		sensitive := false
		if provider := schema("provider", m.ProviderName()); provider != nil {
			sensitive = slices.ContainsFunc(provider.Children, func(a *block.Attribute) bool {
				return a.Secret() && strings.HasSuffix(name, "_"+strings.ToUpper(a.Name))
			})
		}
		if s.found = append(s.found, Embedded(value)...); (sensitive || credential.MatchString(name)) && len(value) >= 8 {
			s.found = append(s.found, value)
		}
	}
	slices.Sort(s.found)
	return slices.DeleteFunc(slices.Compact(s.found), func(text string) bool { return text == "" }), s.hidden
}

// Texts returns the strings in an expression's value, if it can be known without the CLI.
func (m *Module) Texts(env []string, expr string) []string {
	s := m.newSearch(env)
	if parsed, diags := hclsyntax.ParseExpression([]byte(expr+"\n"), "", hcl.InitialPos); !diags.HasErrors() {
		if value, diags := parsed.Value(s.scope); !diags.HasErrors() {
			s.addValue(value)
		}
	}
	return s.found
}

func isTrue(a *hclsyntax.Attribute) bool {
	if a == nil {
		return false
	}
	value, _ := a.Expr.Value(nil)
	return value.RawEquals(cty.True) || value.RawEquals(cty.StringVal("true"))
}

// A search evaluates as much of the module as can be known before a run.
type search struct {
	*Module
	variables map[string]cty.Value
	scope     *hcl.EvalContext
	followed  map[*item]bool
	found     []string
	hidden    []Hidden
	source    []byte // of the block being searched
}

func (m *Module) newSearch(env []string) *search {
	s := &search{Module: m, variables: m.variables(env), followed: map[*item]bool{}}
	dir := cty.StringVal(m.Dir)
	s.scope = &hcl.EvalContext{
		Variables: map[string]cty.Value{
			"var":  cty.ObjectVal(s.variables),
			"path": cty.ObjectVal(map[string]cty.Value{"module": dir, "root": dir, "cwd": dir}),
		},
		Functions: map[string]function.Function{"file": function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.String}},
			Type:   function.StaticReturnType(cty.String),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				path := args[0].AsString()
				if !filepath.IsAbs(path) {
					path = filepath.Join(m.Dir, path)
				}
				text, err := os.ReadFile(path)
				return cty.StringVal(string(text)), err
			},
		})},
	}
	locals := map[string]cty.Value{}
	for known := -1; known < len(locals); {
		known = len(locals)
		s.scope.Variables["local"] = cty.ObjectVal(locals)
		for name, local := range m.locals {
			if value, diags := local.expr.Value(s.scope); !diags.HasErrors() {
				locals[name] = value
			}
		}
	}
	return s
}

// variables takes defaults, then the environment, then files, as a CLI does.
// What cannot be read is left for the CLI to report.
func (m *Module) variables(env []string) map[string]cty.Value {
	values := map[string]cty.Value{}
	set := func(name string, expr hcl.Expression) {
		if value, diags := expr.Value(nil); !diags.HasErrors() {
			values[name] = value
		}
	}
	for _, i := range m.kept("variable") {
		if a := i.body.Attributes["default"]; a != nil && len(i.labels) == 1 {
			set(i.labels[0], a.Expr)
		}
	}
	for _, entry := range env {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok {
			values[name] = cty.StringVal(text)
			if expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() && strings.ContainsAny(text, "[{") {
				set(name, expr)
			}
		}
	}
	for _, f := range m.varFiles {
		parsed, _ := hclsyntax.ParseConfig(f.text, f.name, hcl.InitialPos)
		if strings.HasSuffix(f.name, ".json") {
			parsed, _ = hcljson.Parse(f.text, f.name)
		}
		attributes, _ := parsed.Body.JustAttributes()
		for name, a := range attributes {
			set(name, a.Expr)
		}
	}
	delete(values, "unique") // each copy has its own
	return values
}

// body searches a block. Without a schema, and in a provider, names decide too.
func (s *search) body(body *hclsyntax.Body, schema *block.Attribute, byName bool) {
	for name, a := range body.Attributes {
		s.argument(name, a.Expr, schema.Child(name), byName)
	}
	for _, b := range body.Blocks {
		switch {
		case b.Type == "dynamic" && len(b.Labels) == 1:
			if each := b.Body.Attributes["for_each"]; each != nil {
				s.argument(b.Labels[0], each.Expr, schema.Child(b.Labels[0]), byName)
			}
			s.body(b.Body, schema.Child(b.Labels[0]), byName)
		case b.Type == "content" && schema.Child(b.Type) == nil:
			s.body(b.Body, schema, byName)
		default:
			s.body(b.Body, schema.Child(b.Type), byName)
		}
	}
}

func (s *search) argument(name string, expr hclsyntax.Expression, schema *block.Attribute, byName bool) {
	whole := schema != nil && schema.Secret() || (byName || schema == nil) && credential.MatchString(name)
	// What refers to each, or to a block that is left out, would fail the whole evaluation.
	evaluable := !slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool {
		address := strings.Join(references(&hclsyntax.ScopeTraversalExpr{Traversal: t}), "")
		return t.RootName() != "path" && address != "var.unique" && !slices.ContainsFunc(s.items, func(i *item) bool { return !i.dropped && i.address() == address })
	})
	switch value, diags := expr.Value(s.scope); {
	case (diags.HasErrors() || !value.IsWhollyKnown()) && evaluable && (whole || byName):
		s.hidden = append(s.hidden, Hidden{string(expr.Range().SliceBytes(s.source)), whole})
	case !diags.HasErrors() && value.Type() == cty.String && value.IsKnown() && !value.IsNull():
		s.found = append(s.found, Embedded(value.AsString())...)
	}
	if whole {
		s.add(expr)
		return
	}
	// The objects of a nested attribute may be anywhere in the expression, or in a
	// variable or local, so its secret children are looked for by name.
	secret := func(key string) bool {
		if schema != nil {
			for inner := range schema.All() {
				if inner.Name == key && inner.Secret() {
					return true
				}
			}
		}
		return (byName || schema == nil) && credential.MatchString(key)
	}
	s.inside(expr, secret, map[*item]bool{})
}

func (s *search) inside(expr hclsyntax.Expression, secret func(key string) bool, followed map[*item]bool) {
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // fails only if this function does
		switch e := n.(type) {
		case *hclsyntax.ObjectConsExpr:
			for _, pair := range e.Items {
				if key, _ := pair.KeyExpr.Value(s.scope); key.IsKnown() && key.Type() == cty.String && !key.IsNull() && secret(key.AsString()) {
					s.add(pair.ValueExpr)
				}
			}
		case *hclsyntax.ScopeTraversalExpr:
			if local := s.local(strings.Join(references(e), "")); local != nil && !followed[local] {
				followed[local] = true
				s.inside(local.expr, secret, followed)
			}
			value, _ := e.Value(s.scope)
			for path, inner := range cty.DeepValues(value) {
				if len(path) == 0 {
					continue
				}
				if step, ok := path[len(path)-1].(cty.GetAttrStep); ok && secret(step.Name) {
					s.addValue(inner)
				}
			}
		}
		return nil
	})
}

// add takes an expression's value as secret or, if that cannot be known, the
// value of each part that can.
func (s *search) add(expr hclsyntax.Expression) {
	var done hcl.Range
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // fails only if this function does
		e, ok := n.(hclsyntax.Expression)
		if _, isKey := n.(*hclsyntax.ObjectConsKeyExpr); isKey {
			done = n.Range()
		}
		if !ok || done.Overlaps(e.Range()) {
			return nil
		}
		if value, diags := e.Value(s.scope); !diags.HasErrors() && value.IsWhollyKnown() {
			done = e.Range()
			s.addValue(value)
		} else if _, isReference := e.(*hclsyntax.ScopeTraversalExpr); isReference {
			if local := s.local(strings.Join(references(e), "")); local != nil && !s.followed[local] {
				s.followed[local] = true
				s.add(local.expr)
			}
		}
		return nil
	})
}

func (s *search) addValue(value cty.Value) {
	if value == cty.NilVal {
		return
	}
	for _, v := range cty.DeepValues(value) {
		switch {
		case !v.IsKnown() || v.IsNull():
		case v.Type() == cty.String:
			s.found = append(s.found, v.AsString())
		case v.Type() == cty.Number:
			s.found = append(s.found, block.Literal(v))
		}
	}
}

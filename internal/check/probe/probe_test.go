package probe

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
)

type attributes = map[string]*tfjson.SchemaAttribute

func optional(t cty.Type) *tfjson.SchemaAttribute {
	return &tfjson.SchemaAttribute{AttributeType: t, Optional: true}
}

// search runs a sampler to its end against a judge, which returns a refusal or nothing.
func search(schema *tfjson.SchemaBlock, judge func(config string) string) *Sampler {
	schema.Attributes["name"] = &tfjson.SchemaAttribute{AttributeType: cty.String, Required: true}
	base := (&block.Value{}).WithField("name", &block.Value{Expr: "var.unique", Given: true, Unique: true})
	s := NewSampler(block.Compile(schema), []*block.Value{base}, nil, true)
	for range 5 {
		for _, p := range s.ToValidate() {
			if refusal := judge(s.schema.Body(p.Steps[0])); refusal != "" {
				s.Refused(p, refusal)
			} else {
				s.Validated(p)
			}
		}
	}
	for _, p := range s.ToCreate() {
		s.Accepted(p)
	}
	s.Settle()
	return s
}

func lenient(string) string { return "" }

func titles(probes []Probe) (all []string) {
	for _, p := range probes {
		all = append(all, p.Title)
	}
	return all
}

func TestEachTypeGoesFromUnsetToSetToAnotherToEmptyAndBack(t *testing.T) {
	for _, c := range []struct {
		name        string
		t           cty.Type
		a, b, empty string
	}{
		{"text", cty.String, `"Zulu-One"`, `"Alpha-Two"`, `""`},
		{"count", cty.Number, "7", "40", "0"},
		{"ids", cty.List(cty.String), `["Zulu-One", "Alpha-Two"]`, `["Alpha-Two"]`, "[]"},
		{"sizes", cty.Set(cty.Number), "[4096, 2048]", "[2048]", "[]"},
		{"tags", cty.Map(cty.String), `{ Alpha = "Alpha-Two", Zulu = "Zulu-One" }`, `{ Zulu = "Alpha-Two" }`, "{}"},
		{"free", cty.DynamicPseudoType, `"Zulu-One"`, `"Alpha-Two"`, `""`},
		{"create_duration", cty.String, `"1000ms"`, `"2s"`, `""`},
		{"wait_seconds", cty.Number, "1", "2", "0"},
	} {
		s := search(&tfjson.SchemaBlock{Attributes: attributes{c.name: optional(c.t)}}, lenient)
		got := titles(append(s.Edits(), s.Unknowns()...))
		for _, edit := range []string{"unset to " + c.a, c.a + " to " + c.b, c.a + " to " + c.empty, c.b + " to unset", c.a + " to " + c.b + ", unknown at plan time"} {
			if !slices.Contains(got, c.name+": "+edit) {
				t.Errorf("%s: %s is not among %q", c.name, edit, got)
			}
		}
	}
}

func TestWriteOnlyValueMovesWithItsVersion(t *testing.T) {
	s := search(&tfjson.SchemaBlock{Attributes: attributes{
		"key_wo": {AttributeType: cty.String, Optional: true, WriteOnly: true}, "key_wo_version": optional(cty.Number),
	}}, lenient)
	p := s.Edits()[0]
	for i, step := range p.Steps {
		if body := s.schema.Body(step); !strings.Contains(body, fmt.Sprintf("key_wo = \"Marked%d", i+1)) || !strings.Contains(body, fmt.Sprint("key_wo_version = ", i+1)) {
			t.Errorf("step %d of %q is:\n%s", i+1, p.Title, body)
		}
	}
}

func TestRefusalsNameValues(t *testing.T) {
	for message, want := range map[string]string{
		`Attribute class value must be one of: ["basic" "pro"], got: "Zulu-One"`: "basic pro",
		`expected type to be one of ["a" "b"], got Zulu-One`:                     "a b",
		`zone must be one of north, south`:                                       "north south",
		`restart must be "no", "always" or "never", got: Zulu-One`:               "no always never",
		`only one of "a", "b" can be specified`:                                  "",
		`the name is taken`:                                                      "",
	} {
		if got := strings.Join(namedIn(message), " "); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}

func TestRefusalCannotTeachALongWait(t *testing.T) {
	s := search(&tfjson.SchemaBlock{Attributes: attributes{"delay": optional(cty.String)}}, func(config string) string {
		if strings.Contains(config, `"15m"`) || strings.Contains(config, `"3s"`) {
			return ""
		}
		return `delay must be one of "15m", "3s"`
	})
	if got := strings.Join(titles(s.Edits()), "\n"); strings.Contains(got, "15m") || !strings.Contains(got, "3s") {
		t.Errorf("the probes are:\n%s", got)
	}
}

func TestRefusedNeighbourDoesNotKeepAnAttributeFromBeingReached(t *testing.T) {
	s := search(&tfjson.SchemaBlock{Attributes: attributes{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{"cluster": {
		NestingMode: tfjson.SchemaNestingModeList, MaxItems: 1,
		Block: &tfjson.SchemaBlock{Attributes: attributes{"access": optional(cty.String), "group": optional(cty.String), "size": optional(cty.Number)}},
	}}}, func(config string) string {
		if !strings.Contains(config, "access = ") || strings.Contains(config, `access = "open"`) || strings.Contains(config, `access = "shut"`) {
			return ""
		}
		return `expected cluster.0.access to be one of ["open" "shut"], got another`
	})
	if reached, gaps := s.Coverage(); !slices.Equal(reached, []string{"cluster", "cluster.access", "cluster.group", "cluster.size"}) {
		t.Errorf("reached %q, with the gaps %q", reached, gaps)
	}
}

func randomType(r *rand.Rand, depth int) cty.Type {
	switch n := r.IntN(3 + 5*min(depth, 1)); n {
	case 3, 4, 5:
		return []func(cty.Type) cty.Type{cty.List, cty.Set, cty.Map}[n-3](randomType(r, depth-1))
	case 6:
		return cty.Object(map[string]cty.Type{"for": randomType(r, depth-1)})
	case 7:
		return cty.Tuple([]cty.Type{randomType(r, depth-1), cty.Bool})
	default:
		return []cty.Type{cty.String, cty.Number, cty.Bool}[n]
	}
}

func randomBlock(r *rand.Rand, depth int, blocks bool) *tfjson.SchemaBlock {
	b := &tfjson.SchemaBlock{Attributes: attributes{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	for i := range 1 + r.IntN(3) {
		name, mode := fmt.Sprint("a", i), []tfjson.SchemaNestingMode{"single", "list", "set", "map"}[r.IntN(4)]
		switch n := r.IntN(1 + 2*min(depth, 1)); {
		case n == 0:
			required := depth < 2 && r.IntN(3) == 0
			b.Attributes[name] = &tfjson.SchemaAttribute{AttributeType: randomType(r, 2), Required: required, Optional: !required, Sensitive: r.IntN(5) == 0}
		case n == 1 && blocks:
			b.NestedBlocks[name] = &tfjson.SchemaBlockType{NestingMode: mode, Block: randomBlock(r, depth-1, true)}
		default:
			b.Attributes[name] = &tfjson.SchemaAttribute{Optional: true, AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: mode, Attributes: randomBlock(r, depth-1, false).Attributes}}
		}
	}
	return b
}

// complete reports whether every object has its Required attributes.
func complete(schema *block.Attribute, object *block.Value) bool {
	return !slices.ContainsFunc(schema.Children, func(a *block.Attribute) bool {
		value := object.Fields[a.Name]
		return value == nil && a.Required || value != nil && slices.ContainsFunc(value.Items, func(item *block.Value) bool { return !complete(a, item) })
	})
}

func TestAnySchemaGetsWholeConfigurationsForEveryAttribute(t *testing.T) {
	for seed := range uint64(30) {
		s := search(randomBlock(rand.New(rand.NewPCG(seed, 0)), 2, true), lenient)
		histories := s.Histories(3, seed)
		varied := map[string]bool{"name": true}
		for _, p := range slices.Concat(s.Edits(), histories) {
			varied[p.Path()] = true
			for _, step := range p.Steps {
				body := s.schema.Body(step)
				if _, diags := hclsyntax.ParseConfig([]byte(body), "", hcl.InitialPos); diags.HasErrors() || !complete(s.schema, step) || p.Alone {
					t.Fatalf("seed %d, %s: %v in:\n%s", seed, p.Title, diags, body)
				}
			}
		}
		for a := range s.schema.All() {
			if !varied[a.Path] {
				t.Errorf("seed %d: no probe varies %s", seed, a.Path)
			}
		}
		if !slices.EqualFunc(histories, s.Histories(3, seed), func(a, b Probe) bool { return slices.EqualFunc(a.Steps, b.Steps, (*block.Value).Equal) }) {
			t.Errorf("seed %d gives other histories the second time", seed)
		}
	}
}

func TestWithoutGuessingOnlyTheModulesValuesAndFreeTextAreUsed(t *testing.T) {
	given := func(text string) *block.Value { return &block.Value{Expr: text, Given: true} }
	for seed := range uint64(30) {
		b := randomBlock(rand.New(rand.NewPCG(seed, 0)), 2, true)
		b.Attributes["description"], b.Attributes["size"], b.Attributes["public"], b.Attributes["tags"] = optional(cty.String), optional(cty.Number), optional(cty.Bool), optional(cty.List(cty.String))
		base := (&block.Value{}).WithField("size", given("3"))
		s := NewSampler(block.Compile(b), []*block.Value{base, base.WithField("public", given("false"))}, nil, false)
		probes := s.ToValidate()
		for _, p := range probes {
			if s.Validated(p); p.Path() == "size" && seed%2 == 1 {
				s.Refused(p, "size must be between 5 and 50")
			}
		}
		probes = slices.Concat(probes, s.ToValidate(), s.ToCreate(), s.Edits(), s.Unknowns(), s.Histories(3, seed))
		lines := map[string]bool{}
		for _, p := range probes {
			for _, step := range p.Steps {
				for line := range strings.Lines(s.schema.Body(step)) {
					lines[strings.TrimSpace(line)] = true
				}
			}
		}
		want := []string{`description = ""`, `description = "Alpha-Two"`, `description = "Zulu-One"`, "public = false", "size = 3"}
		if got := slices.Sorted(maps.Keys(lines)); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the arguments are %q", seed, got)
		}
	}
}

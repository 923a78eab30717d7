package probe

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A format is a kind of string or number, with two samples that sort in the wrong order.
type format struct {
	suggestedBy *regexp.Regexp // on an attribute's name; nil if it suits any
	samples     [2]string
}

func named(pattern, a, b string) format { return format{regexp.MustCompile(pattern), [2]string{a, b}} }

// The addresses are reserved for documentation, so none leads to anyone's server.
var stringFormats = []format{
	{nil, [2]string{"Zulu-One", "Alpha-Two"}},
	{nil, [2]string{"zulu", "alpha"}},
	named(`(^|_)(ttl|duration|timeout|period|interval|lifetime|age)$`, "90m", "2h"),
	named(`json|document|policy$`, `{"Zulu": 1, "Alpha": 2}`, `{"Alpha": 3}`),
	named(`cidr|subnet`, "203.0.113.0/24", "192.0.2.0/24"),
	named(`(^|_)(ip|ips|ipv4)(_|$)`, "203.0.113.7", "192.0.2.40"),
	named(`(^|_)(url|uri|endpoint)s?(_|$)`, "https://Zulu.example/One", "https://Alpha.example/Two"),
	named(`mail`, "Zulu@example.com", "Alpha@example.com"),
	named(`(_at|time|date|timestamp)$`, "2099-02-03T04:05:06+01:00", "2098-01-02T03:04:05Z"),
	named(`permission|mode$`, "0750", "0700"),
	named(`version`, "2.1", "1.4"),
}

var numberFormats = []format{
	{nil, [2]string{"7", "40"}},
	{nil, [2]string{"1", "2"}},
	named(`ttl|seconds|timeout|period|interval|duration`, "3700", "7300"),
	named(`(^|_)port$`, "8443", "8080"),
	named(`bits|bytes|size`, "2048", "4096"),
	named(`ratio|fraction|factor`, "0.1", "0.7"),
}

// waits matches the names of attributes for which a provider may really sleep.
var waits = regexp.MustCompile(`delay|sleep|wait|pause|^((create|update|delete|destroy)_)?duration$`)

// isLong reports whether a word is a duration, or a number of seconds, that is too long to wait for.
func isLong(word string) bool {
	d, err := time.ParseDuration(word)
	if err != nil {
		d, _ = time.ParseDuration(word + "s") // any other word is no time at all
	}
	return d > 5*time.Second
}

// ordered puts first the formats that the name suggests. The others remain, for
// when those are refused.
func ordered(formats []format, name string) (pairs [][2]string) {
	var rest [][2]string
	for _, f := range formats {
		if f.suggestedBy != nil && f.suggestedBy.MatchString(name) {
			pairs = append(pairs, f.samples)
		} else {
			rest = append(rest, f.samples)
		}
	}
	return append(pairs, rest...)
}

func (s *Sampler) addSamples(t *trial) {
	if t.Nesting != block.Leaf {
		s.addObjects(t)
		return
	}
	// A Required argument mostly names some other object, which a guess could harm.
	topRequired := t.Required && t.Parent.Parent == nil
	switch base := s.base.Get(t.Attribute); {
	case s.guess && t.identity && !t.Required && t.Type == cty.String && !strings.Contains(base.Expr, "\n"):
		s.add(t, &block.Value{Expr: `format("%sb", ` + base.Expr + ")", Unique: true})
		return
	case t.identity || topRequired && !t.Secret() && !t.isFlag() && !t.FreeText():
		return
	}

	if s.guess && !t.Secret() {
		if words := namedInDescription(t.Description); len(words) > 1 {
			s.addNamed(t, words)
		}
	}
	pairs := ordered(stringFormats, t.Name)
	switch element, short := elementType(t.Type), waits.MatchString(t.Name); {
	case short && element == cty.Number:
		pairs = [][2]string{{"1", "2"}}
	case short && !t.Secret():
		pairs = [][2]string{{"1000ms", "2s"}, stringFormats[0].samples, stringFormats[1].samples, {"1", "2"}}
	case !s.guess:
		pairs = [][2]string{stringFormats[0].samples, stringFormats[1].samples}
	case element == cty.Number:
		pairs = ordered(numberFormats, t.Name)
	case t.Secret():
		pairs = slices.Insert(pairs[2:], 0, s.markers(t))
	}
	for _, pair := range pairs {
		for _, value := range samples(t.Type, pair) {
			s.add(t, block.Expr(block.Literal(value)))
		}
	}
	if empty, ok := emptyOf(t.Type); ok {
		value := block.Expr(empty)
		t.candidates = slices.DeleteFunc(t.candidates, func(c *candidate) bool { return c.build().Equal(value) })
		t.empty = &candidate{trial: t, build: func() *block.Value { return value }, host: s.base}
	}
}

// IsSample reports whether a text is one that a sampler makes up.
func IsSample(text string) bool {
	return marker.MatchString(text) || slices.ContainsFunc(stringFormats, func(f format) bool { return slices.Contains(f.samples[:], text) })
}

var marker = regexp.MustCompile(`^Marked\d-[0-9a-f]{8}-Secret$`)

// markers returns two secrets that name their attribute, should one be seen.
func (s *Sampler) markers(t *trial) (pair [2]string) {
	for i := range pair {
		pair[i] = fmt.Sprintf("Marked%d-%08x-Secret", i+1, crc32.ChecksumIEEE([]byte(t.Path)))
		s.Markers[pair[i]] = t.Attribute
	}
	return pair
}

// addNamed adds values that are said to be allowed, ahead of the samples.
func (s *Sampler) addNamed(t *trial, words []string) {
	if t.Nesting != block.Leaf {
		return
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, err := strconv.ParseFloat(word, 64)
		return word == "" || elementType(t.Type) == cty.Number && err != nil || waits.MatchString(t.Name) && isLong(word)
	})
	for i := 0; i < len(words) && i < 8; i += 2 {
		pair := [2]string{words[i], words[min(i+1, len(words)-1)]}
		if !t.Type.IsPrimitiveType() && pair[0] < pair[1] {
			pair[0], pair[1] = pair[1], pair[0]
		}
		for _, value := range samples(t.Type, pair) {
			text := block.Expr(block.Literal(value))
			if text.IsEmpty() {
				continue
			}
			if c := s.add(t, text); c != nil {
				c.named = true
			}
		}
	}
	rank := func(c *candidate) int { return slices.Index([]bool{c.given, c.named, true}, true) }
	slices.SortStableFunc(t.candidates, func(a, b *candidate) int { return rank(a) - rank(b) })
}

func elementType(t cty.Type) cty.Type {
	for t.IsCollectionType() {
		t = t.ElementType()
	}
	return t
}

// samples returns two values of a type. Between the two of a collection, one
// element goes and, in a map, the other changes.
func samples(t cty.Type, pair [2]string) [2]cty.Value {
	var values [2]cty.Value
	switch {
	case t == cty.Bool:
		return [2]cty.Value{cty.True, cty.False}
	case t == cty.Number:
		for i, text := range pair {
			number, err := cty.ParseNumberVal(text)
			if err != nil {
				number = cty.MustParseNumberVal(numberFormats[0].samples[i])
			}
			values[i] = number
		}
	case t.IsListType() || t.IsSetType():
		e := samples(t.ElementType(), pair)
		if e[0].Type() == cty.Number && e[0].LessThan(e[1]).True() {
			e[0], e[1] = e[1], e[0]
		}
		values = [2]cty.Value{cty.TupleVal(slices.CompactFunc([]cty.Value{e[0], e[1]}, cty.Value.RawEquals)), cty.TupleVal(e[1:])}
	case t.IsMapType():
		e := samples(t.ElementType(), pair)
		one, two := "Zulu", "Alpha"
		if pair == stringFormats[1].samples {
			one, two = "zulu", "alpha"
		}
		values = [2]cty.Value{cty.ObjectVal(map[string]cty.Value{one: e[0], two: e[1]}), cty.ObjectVal(map[string]cty.Value{one: e[1]})}
	case t.IsObjectType():
		for i := range values {
			fields := map[string]cty.Value{}
			for name, field := range t.AttributeTypes() {
				fields[name] = samples(field, pair)[i]
			}
			values[i] = cty.ObjectVal(fields)
		}
	case t.IsTupleType():
		for i := range values {
			var elements []cty.Value
			for _, element := range t.TupleElementTypes() {
				elements = append(elements, samples(element, pair)[i])
			}
			values[i] = cty.TupleVal(elements)
		}
	default: // a string, or a dynamic value
		values = [2]cty.Value{cty.StringVal(pair[0]), cty.StringVal(pair[1])}
	}
	return values
}

func emptyOf(t cty.Type) (string, bool) {
	switch {
	case t == cty.Bool:
		return "false", true
	case t == cty.Number:
		return "0", true
	case t.IsListType() || t.IsSetType():
		return "[]", true
	case t.IsMapType():
		return "{}", true
	}
	return `""`, t == cty.String || t == cty.DynamicPseudoType
}

// addRearranged adds the module's objects with one fewer, and in another order. It
// returns the module's value.
func (s *Sampler) addRearranged(t *trial) *block.Value {
	given := s.base.Get(t.Attribute)
	if len(t.candidates) > 0 && given == nil {
		given = t.candidates[0].build()
	}
	if given != nil && len(given.Items) > 1 {
		s.add(t, &block.Value{Items: given.Items[1:], Keys: given.Keys[min(1, len(given.Keys)):]})
		if s.guess && t.Nesting == block.List && !t.identity {
			reversed := slices.Clone(given.Items)
			slices.Reverse(reversed)
			s.add(t, &block.Value{Items: reversed})
		}
	}
	return given
}

// addObjects gives a nested attribute or block values that differ in how many
// objects they have. The objects' own attributes have trials of their own.
func (s *Sampler) addObjects(t *trial) {
	add := func(build func() *block.Value) *candidate { return &candidate{trial: t, build: build, host: s.base} }
	many := t.Nesting != block.Single && t.MaxItems != 1
	switch given := s.addRearranged(t); {
	case given != nil && len(given.Items) > 1:
	case t.identity:
	case given != nil && len(given.Items) == 1 && many:
		t.candidates = append(t.candidates, add(func() *block.Value {
			more := s.objects(t.Attribute, 0)
			return &block.Value{Items: append(more.Items, given.Items...), Keys: append(more.Keys, given.Keys...)}
		}))
	case given != nil && len(given.Items) == 1:
	case many:
		t.candidates = append(t.candidates, add(func() *block.Value { return s.objects(t.Attribute, 0, 1) }))
		fallthrough
	default:
		t.candidates = append(t.candidates, add(func() *block.Value { return s.objects(t.Attribute, 1) }))
	}

	hasRequired := slices.ContainsFunc(t.Children, func(a *block.Attribute) bool { return a.Required })
	switch {
	case t.identity:
	case !t.IsBlock && t.Nesting != block.Single:
		t.empty = add(func() *block.Value { return &block.Value{} })
	case !hasRequired && t.Nesting != block.Map:
		t.empty = add(func() *block.Value { return &block.Value{Items: []*block.Value{{}}} })
	}
}

// objects returns a value with one sample object for each number. An object has
// the Required attributes or, if there are none, one that tells it from the others.
func (s *Sampler) objects(a *block.Attribute, numbers ...int) *block.Value {
	children := slices.DeleteFunc(slices.Clone(a.Children), func(c *block.Attribute) bool { return !c.Required })
	value := &block.Value{}
	for _, n := range numbers {
		item := &block.Value{}
		for _, child := range children {
			item = item.WithField(child.Name, s.best(child, n))
		}
		for _, child := range a.Children {
			if len(item.Fields) == 0 && child.Settable() && child.Nesting == block.Leaf && child.Type != cty.Bool && !child.Unreadable() {
				item = item.WithField(child.Name, s.best(child, n))
			}
		}
		value.Items = append(value.Items, item)
		if a.Nesting == block.Map {
			value.Keys = append(value.Keys, block.Quote(stringFormats[0].samples[n]))
		}
	}
	return value
}

// best returns the attribute's nth best sample that is not known to be refused.
func (s *Sampler) best(a *block.Attribute, n int) *block.Value {
	if a.Nesting != block.Leaf {
		return s.objects(a, n)
	}
	var sure, good, given []*block.Value
	if i := slices.IndexFunc(s.trials, func(t *trial) bool { return t.Attribute == a }); i >= 0 {
		for _, c := range s.trials[i].candidates {
			switch {
			case c.status > accepted:
			case c.given:
				given = append(given, c.build())
			case c.status == accepted:
				sure = append(sure, c.build())
			default:
				good = append(good, c.build())
			}
		}
	}
	// The user's values come last, since a second object must not repeat a key.
	if good = slices.Concat(sure, good, given); len(good) == 0 {
		return block.Expr(block.Literal(samples(a.Type, stringFormats[0].samples)[n]))
	}
	return good[n%len(good)]
}

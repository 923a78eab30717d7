package identity

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/providerkit/providerkit/internal/schematree"
)

// A template is one form of an id, such as {project}/{name}.
type template struct {
	text     string
	parts    []part
	literals []string // the text before each part, and after the last
}

type part struct {
	name string
	open bool // It is written {name...}, and may hold separators.
	*schematree.Attribute
}

func parse(text string) (t template, _ error) {
	t.text = text
	if !utf8.ValidString(text) || strings.TrimSpace(text) != text {
		return t, errors.New("has spaces around it, or is not UTF-8, so no id could match it: correct it")
	}
	for rest := text; ; {
		literal, after, more := strings.Cut(rest, "{")
		name, after, closed := strings.Cut(after, "}")
		if strings.Contains(literal, "}") || more && (!closed || strings.Contains(name, "{")) {
			return t, errors.New("has a brace without its partner: write each part as {name}")
		}
		if t.literals = append(t.literals, literal); !more {
			break
		}
		name, open := strings.CutSuffix(name, "...")
		switch {
		case t.has(name):
			return t, fmt.Errorf("has {%s} twice: remove one", name)
		case literal == "" && len(t.parts) > 0:
			return t, fmt.Errorf("has nothing before {%s}, so no id could be split there: put a separator such as / between the parts", name)
		}
		t.parts, rest = append(t.parts, part{name: name, open: open}), after
	}
	if len(t.parts) == 0 {
		return t, errors.New("has no part: name an attribute in braces, as in {name}")
	}
	return t, nil
}

func (t template) has(name string) bool {
	return slices.ContainsFunc(t.parts, func(p part) bool { return p.name == name })
}

// separators returns the characters that mark where the template's parts end: the
// punctuation at the edges of what stands between two parts, and any slash or colon.
func (t template) separators() (found []rune) {
	for i, literal := range t.literals {
		between, runes := i > 0 && i < len(t.parts), []rune(literal)
		for j, r := range runes {
			if r == '/' || r == ':' || between && (j == 0 || j == len(runes)-1) && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				found = append(found, r)
			}
		}
	}
	return found
}

// readings returns the ways to split an id by the template, in which no plain part holds
// one of the barred characters. Where there are many, it returns the two extremes: the
// longest first parts, and the shortest.
func (t template) readings(id string, barred []rune) (found [][]string) {
	plain := "."
	if len(barred) > 0 {
		plain = "[^"
		for _, r := range barred {
			plain += fmt.Sprintf(`\x{%x}`, r)
		}
		plain += "]"
	}
	var groups strings.Builder
	for i, p := range t.parts {
		class := plain
		switch {
		case isNumber(p.Attribute):
			class = "-?[0-9]"
		case p.open:
			class = "."
		}
		groups.WriteString(regexp.QuoteMeta(t.literals[i]) + "(" + class + "+)")
	}
	pattern := "^" + groups.String() + regexp.QuoteMeta(t.literals[len(t.parts)]) + "$"
	for _, flags := range []string{"(?s)", "(?sU)"} {
		match := regexp.MustCompile(flags + pattern).FindStringSubmatch(id)
		if match != nil && (found == nil || !slices.Equal(found[0], match[1:])) {
			found = append(found, match[1:])
		}
	}
	return found
}

// A reading is an id, split by a template.
type reading struct {
	template
	texts []string
}

func (r reading) String() string {
	parts := make([]string, len(r.parts))
	for i, p := range r.parts {
		parts[i] = fmt.Sprintf("%s %.100q", p.name, r.texts[i])
	}
	return strings.Join(parts, " and ")
}

// read returns the ways to read an id. Those in which no part holds a separator come
// first. For want of any, a part may hold its own template's separators, as the name in
// my-db-5432 does, but never one that shows that another template was meant.
func read(templates []template, id string) (found []reading) {
	var all []rune
	for _, t := range templates {
		all = append(all, t.separators()...)
	}
	for _, strict := range []bool{true, false} {
		for _, t := range templates {
			barred := slices.DeleteFunc(slices.Clone(all), func(r rune) bool { return !strict && slices.Contains(t.separators(), r) })
			for _, texts := range t.readings(id, barred) {
				if strict || !t.frayed(texts) {
					found = append(found, reading{t, texts})
				}
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// frayed reports whether a plain part begins or ends with a separator, as in the slip a/b/.
func (t template) frayed(texts []string) bool {
	for i, p := range t.parts {
		if !p.open && !isNumber(p.Attribute) && strings.Trim(texts[i], string(t.separators())) != texts[i] {
			return true
		}
	}
	return false
}

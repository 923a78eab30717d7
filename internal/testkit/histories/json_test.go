package histories

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// liberties are the fields of planmodifiers.JSON: what a server does to a document besides laying it out anew.
type liberties struct{ AnyOrder, OneAsArray, ServerKeys bool }

// serverKey is what a server with ServerKeys adds to every document.
const serverKey = "sid"

// document writes a word into JSON in one of several ways. Which of them are the same depends on the liberties.
func (d *dice) document(word string) string {
	return fmt.Sprintf(pick(d, `{"x": %q}`, `{ "x":%q }`, `{"x": [%q]}`, `{"x": [%q, "all"]}`, `{"x": ["all",%q]}`), word)
}

// rewrite returns a document as the server stores it, without the server's key unless it is signed.
func (l liberties) rewrite(text string, signed bool) string {
	var doc map[string]any
	if json.Unmarshal([]byte(text), &doc) != nil {
		return text
	}
	words, _ := doc["x"].([]any)
	if l.AnyOrder {
		slices.SortFunc(words, func(a, b any) int { return cmp.Compare(a.(string), b.(string)) })
	}
	if l.OneAsArray && len(words) == 1 {
		doc["x"] = words[0]
	}
	if delete(doc, serverKey); l.ServerKeys && signed {
		doc[serverKey] = 1
	}
	return string(must(json.Marshal(doc)))
}

// sign gives each document in a value the server's key.
func (l liberties) sign(v any) any {
	return eachWord(v, func(text string) string { return l.rewrite(text, true) })
}

// signatures counts the documents in a value that have the server's key.
func signatures(v any) int { return strings.Count(show(v), `\"`+serverKey) }

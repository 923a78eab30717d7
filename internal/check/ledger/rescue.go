package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
)

// A model is an object that was created well. From it, state can be made up for one
// that a failed Create left behind, so that the provider can destroy that.
type model struct {
	state  core.Resource
	unique string
	write  *proxy.Exchange
}

var segment = regexp.MustCompile(`[^/:,|]+`)

// stateFor returns the model's state with another copy's names in it. They come
// from var.unique, and from where the answers to the two first writes differ. It
// reports whether that state is sure to name the copy's own object, or none.
func (m *model) stateFor(unique string, ours *proxy.Exchange) (core.Resource, bool) {
	names, theirs := map[string]string{}, m.write
	sameWrite := false
	if theirs != nil && ours != nil {
		names = renamings(*theirs, *ours)
		sameWrite = theirs.Path == ours.Path && bytes.Equal(theirs.Answer, ours.Answer) && theirs.Location == ours.Location &&
			(theirs.Method == http.MethodPut || bytes.Equal(theirs.Request, ours.Request))
	}
	rename := func(text string) string {
		if name, ok := names[text]; ok {
			return name
		}
		return strings.ReplaceAll(segment.ReplaceAllStringFunc(text, func(part string) string {
			if name, ok := names[part]; ok {
				return name
			}
			return part
		}), m.unique, unique)
	}

	identified := false
	state := m.state.Edited(func(instance map[string]json.RawMessage) {
		attributes, _ := decodeJSON(instance["attributes"]).(map[string]any)
		_, hasID := attributes["id"]
		for name, value := range attributes {
			switch value := value.(type) {
			case string:
				attributes[name] = rename(value)
			case json.Number:
				if renamed := rename(string(value)); name == "id" && json.Valid([]byte(renamed)) {
					attributes[name] = json.Number(renamed)
				}
			default:
				continue
			}
			identified = identified || attributes[name] != value && (name == "id" || !hasID)
		}
		instance["attributes"], _ = json.Marshal(attributes) // they came from JSON
		delete(instance, "identity")
		delete(instance, "status")
	})
	return state, identified || sameWrite
}

func decodeJSON(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // an answer that is no JSON names nothing
	return value
}

// renamings maps each name in one answer to the one at its place in the other. A
// short value may be anything by chance, so it counts only under the key "id".
func renamings(theirs, ours proxy.Exchange) map[string]string {
	names := map[string]string{}
	var compare func(key string, a, b any)
	compare = func(key string, a, b any) {
		switch a := a.(type) {
		case map[string]any:
			other, _ := b.(map[string]any)
			for key, value := range a {
				compare(key, value, other[key])
			}
		case string, json.Number:
			if from, to := fmt.Sprint(a), fmt.Sprint(b); b != nil && from != to && (len(from) >= 8 || strings.EqualFold(key, "id")) {
				names[from] = to
			}
		}
	}
	compare("", decodeJSON(theirs.Answer), decodeJSON(ours.Answer))
	if theirs.Location != "" && ours.Location != "" {
		compare("id", path.Base(theirs.Location), path.Base(ours.Location))
	}
	return names
}

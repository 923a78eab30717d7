package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
)

// A model is a copy that was created well. From it, state can be made up for an
// object that a failed Create left behind, so that the provider can destroy it.
type model struct {
	state     core.Resource
	unique    string
	exchanges []proxy.Exchange
}

func newModel(s *specimen) *model {
	state, _ := s.object()
	return &model{state, s.unique, s.exchanges}
}

// own returns the requests that are no routine, such as a log-in.
func (l *lab) own(exchanges []proxy.Exchange) []proxy.Exchange {
	return slices.DeleteFunc(slices.Clone(exchanges), func(e proxy.Exchange) bool { return l.proxy.Routine(e) })
}

// firstWrite returns the write that made an object, unless a later one deleted it.
func (l *lab) firstWrite(exchanges []proxy.Exchange) (first *proxy.Exchange) {
	for _, e := range l.own(exchanges) {
		switch {
		case e.Wrote() && e.Method == http.MethodDelete:
			first = nil
		case e.Wrote() && first == nil:
			first = &e
		}
	}
	return first
}

// weighRequests notes what the proxy saw of a copy that was only created.
func (l *lab) weighRequests(s *specimen) {
	if len(s.trial.Steps) != 1 {
		return
	}
	s.trial.Requests = len(l.own(s.exchanges))
	if _, saved := s.object(); s.trial.FailFrom > 0 && !saved && s.trial.Steps[0].Refusal() != "" {
		if write := l.firstWrite(s.exchanges); write != nil {
			s.trial.Unsaved = write.Method + " " + strings.ReplaceAll(write.Path, s.unique, "${var.unique}")
			s.trial.Spared = max(0, s.trial.FailFrom-2-slices.IndexFunc(l.own(s.exchanges), proxy.Exchange.Wrote))
		}
	}
}

// rescue makes up state for a copy whose Create began and saved none. It does so
// only if the state is sure to name the copy's own object, or none.
func (l *lab) rescue(s *specimen) {
	if _, saved := s.object(); saved || len(s.trial.Steps) == 0 {
		s.lost = ""
		return
	}
	step, write := s.trial.Steps[len(s.trial.Steps)-1], l.firstWrite(s.exchanges)
	answered := s.watched && l.model != nil && len(l.model.exchanges) > 0 && !slices.ContainsFunc(s.exchanges, func(e proxy.Exchange) bool { return e.Status == 0 || e.Status >= 500 })
	switch {
	case step.Action == "" || answered && write == nil:
		s.lost = ""
		return
	case s.lost != "":
	case write != nil:
		s.lost = "its Create failed after a write"
	case step.Refusal() == "":
		s.lost = "its Create saved no state"
	}
	if l.model == nil {
		return
	}
	if state, ok := l.model.stateFor(s.unique, l.firstWrite(l.model.exchanges), write); ok {
		state.Name = s.name
		l.setState(s, append(slices.Clip(s.state), state))
		s.guessed = true
	}
}

// settleGuess decides, after the destroy, whether a made-up state did its job.
func (l *lab) settleGuess(s *specimen) {
	_, stuck := s.object()
	deleted := slices.ContainsFunc(s.exchanges, proxy.Exchange.Wrote)
	if !stuck && (deleted || s.trial.Unsaved == "" || !s.watched) {
		s.lost = ""
	}
	l.setState(s, nil)
}

func (l *lab) reportStrays(specimens []*specimen) {
	for _, s := range specimens {
		if _, saved := s.object(); s.lost != "" && !saved {
			l.report.Strays = append(l.report.Strays, fmt.Sprintf("The copy with var.unique = %q (%s), because %s.", s.unique, s.trial.Probe.Title, s.lost))
		}
	}
}

var segment = regexp.MustCompile(`[^/:,|]+`)

// stateFor returns the model's state with another copy's names in it. They come
// from var.unique, and from where the answers to the two first writes differ.
func (m *model) stateFor(unique string, theirs, ours *proxy.Exchange) (core.Resource, bool) {
	names := map[string]string{}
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

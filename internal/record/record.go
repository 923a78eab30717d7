// Package record is the format of what rules keep in a resource's private state.
//
// Every later release must read what this one writes. Add an optional field, or
// raise the version and migrate in [Decode].
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/digest"
)

const (
	// Key is the one private state key that the rules use.
	Key = "providerkit.rules"

	version = 1
	// MaxSize has room for some 40,000 tracked secrets in one resource.
	MaxSize = 16 << 20
)

// ErrNewer is returned for a record in a format that a later release wrote.
var ErrNewer = errors.New("the record was written by a newer version of the provider")

// A Record is all that the rules remember about one resource instance.
type Record struct {
	Version int `json:"version"`
	// Created says that a wrapped resource created the object, so that an
	// attribute that is null in state really was never set.
	Created bool `json:"created,omitempty"`
	// Watched limits that, for the rules that would act on it, to the attributes that
	// had such a rule then: without one, Read may have lost a value. They are sorted,
	// and named as in the schema. It is nil in a record of the first release.
	Watched []string `json:"watched,omitzero"`
	// Imported lasts from ImportState to the first Read, in which the rules that
	// care copy it to their entries. It would be wrong for a rule that is added later.
	Imported bool `json:"imported,omitempty"`
	// Moved says that the object came from another resource type.
	Moved bool `json:"moved,omitempty"`
	// Answered names, as in the schema, the objects that the API has been seen to return although
	// all in them was hidden. If it then leaves one out, the server has lost it.
	Answered []string `json:"answered,omitempty"`
	// Entries are by address, such as users["alice"].password_wo.
	Entries map[string]Entry `json:"attributes,omitempty"`
}

// An Entry is what a rule remembers about one attribute.
type Entry struct {
	Status Status         `json:"status,omitempty"`
	Digest *digest.Digest `json:"digest,omitempty"` // of the value last sent
	Keys   *digest.Digest `json:"keys,omitempty"`   // of that value's keys, if it is a map
	Intent Intent         `json:"intent,omitempty"`
	// Found says that the element around the attribute was not made by an apply
	// that succeeded, so that [Record.Created] does not hold for it.
	Found bool `json:"found,omitempty"`
	// Imported says that the object was imported, and the attribute not applied since.
	Imported bool `json:"imported,omitempty"`

	// NullAnswer says that a null in state is what the API answered, and not a value that was never read.
	NullAnswer bool `json:"null_answer,omitempty"`
	// Gaps says that state lacks some of a secret's masked entries.
	Gaps bool `json:"gaps,omitempty"`
	// Met says that Read has met the object while nothing was known of its write-only value.
	Met bool `json:"met,omitempty"`
	// Seen stood for any of those three up to v0.2.0. No rule is given it: see [Entry.Resolved].
	Seen bool `json:"seen,omitempty"`

	// Applied says that state has a configured value, and not an answer that a release
	// without the rule stored.
	Applied bool `json:"applied,omitempty"`

	// Passed says that a run has gone by in which a secret could have been taken on trust.
	Passed bool `json:"passed,omitempty"`
	// Version is what the secret's version attribute held when the entry was stored.
	// Another value in state shows that a release without the rule has been at work.
	Version string `json:"version,omitempty"`
	// Counted says that the provider chose that version, and not the user.
	Counted bool `json:"counted,omitempty"`
	// Type stands for the type that the value had when Digest was made.
	Type string `json:"type,omitempty"`
	// Outside says that the secret is due because it was changed outside Terraform.
	Outside bool `json:"outside,omitempty"`
	// Unshown says that an apply found that out, so that state does not show it yet.
	Unshown bool `json:"unshown,omitempty"`
	// Shown is of what the API last showed of the secret, such as its hash.
	Shown *digest.Digest `json:"shown,omitempty"`

	// Unsure stands for the keys or elements that a failed Update may have added.
	Unsure string `json:"unsure,omitempty"`
	// Defaults stands for the keys and values that a map was given from the provider's defaults.
	Defaults string `json:"defaults,omitempty"`
	// Due is an expiry that Read found to be near.
	Due string `json:"due,omitempty"`
}

// A Flag names one of the meanings that [Entry.Seen] had. The zero one is none of them.
type Flag int

// The flags.
const (
	NullAnswer Flag = iota + 1
	Gaps
	Met
)

// Resolved returns the entry with Seen as the flag that it meant. The record does not say
// which rule wrote it, so only the rule that reads it knows that.
func (e Entry) Resolved(meaning Flag) Entry {
	if e.Seen {
		e.Seen, e.NullAnswer, e.Gaps, e.Met = false, meaning == NullAnswer, meaning == Gaps, meaning == Met
	}
	return e
}

// A Status says what the server holds. The empty one says that nothing is known.
type Status string

// The statuses.
const (
	NeverSent Status = "never-sent" // The object was created without the secret.
	Sent      Status = "sent"       // The server took the value last sent.
	InDoubt   Status = "in-doubt"   // An apply failed, perhaps after the server took a value.
	Drifted   Status = "drifted"    // The server is known to lack the wanted value.
)

// An Intent is what a plan tells the Update that follows it to do.
type Intent string

// The intents.
const (
	Send  Intent = "send"
	Adopt Intent = "adopt" // Record the value as sent, without sending it.
	Owe   Intent = "owe"   // The version changed without a value: send the next one.
	Hold  Intent = "hold"  // Leave the provider's defaults out, since they would have replaced the object.
)

// Decode reads a stored record; no data is an empty one. Its errors never quote
// the data. Digests are checked when they are used, so one bad one spoils no other.
func Decode(data []byte) (Record, error) {
	if len(data) == 0 {
		return Record{}, nil
	}
	if len(data) > MaxSize {
		return Record{}, fmt.Errorf("it is larger than %d MiB", MaxSize>>20)
	}
	var header struct{ Version int }
	if json.Unmarshal(data, &header) == nil && header.Version > version {
		return Record{}, ErrNewer
	}
	var r Record
	if json.Unmarshal(data, &r) != nil || r.Version != version {
		return Record{}, errors.New("it is not in the expected format")
	}
	for _, e := range r.Entries {
		if !e.valid() {
			return Record{}, errors.New("it holds an unknown status or intent")
		}
	}
	return r, nil
}

func (e Entry) valid() bool {
	return slices.Contains([]Status{"", NeverSent, Sent, InDoubt, Drifted}, e.Status) &&
		slices.Contains([]Intent{"", Send, Adopt, Owe, Hold}, e.Intent)
}

// Encode returns the record as it is stored, or nil if it says nothing.
func (r Record) Encode() ([]byte, error) {
	if !r.Created && !r.Imported && !r.Moved && len(r.Answered)+len(r.Entries) == 0 {
		return nil, nil
	}
	r.Version = version
	data, err := json.Marshal(r)
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it would be larger than %d MiB", MaxSize>>20)
	}
	return data, err
}

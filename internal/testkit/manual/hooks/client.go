package main

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"slices"
)

// webhook is the API's form, in requests and answers.
type webhook struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description *string  `json:"description"`
	Events      []string `json:"events"`
	Secret      *string  `json:"secret"`
	Timeout     *int64   `json:"timeout"`
}

// client stands in for an API and its client, so that the tutorial needs no server.
// It keeps each webhook in a file.
type client struct{ folder *os.Root }

func (c *client) create(w webhook) (webhook, error) { return c.put(rand.Text(), w) }

// put has the API's habits.
func (c *client) put(id string, w webhook) (webhook, error) {
	w.ID = id
	if w.Description != nil && *w.Description == "" {
		w.Description = nil
	}
	w.Events = slices.Clone(w.Events)
	slices.Sort(w.Events)
	if mask := "****"; w.Secret != nil {
		w.Secret = &mask
	}
	if least := int64(5); w.Timeout != nil && *w.Timeout < least {
		w.Timeout = &least
	}
	text, err := json.Marshal(w)
	if err != nil {
		return webhook{}, err
	}
	return w, c.folder.WriteFile(id, text, 0o600)
}

func (c *client) get(id string) (w webhook, err error) {
	text, err := c.folder.ReadFile(id)
	if err == nil {
		err = json.Unmarshal(text, &w)
	}
	return w, err
}

// delete succeeds if the webhook is gone already.
func (c *client) delete(id string) error { return c.folder.RemoveAll(id) }

package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// webhook is the API's form, in requests and answers.
type webhook struct {
	ID, Name, Status, ExpiresAt string
	Description, Secret         *string
	Events                      []string
	Timeout                     *int64
}

func (w *webhook) status() string { return w.Status }

// client stands in for an API and its client, so that the tutorial needs no server. It keeps
// each webhook in a file. An HTTP client would mark its errors with statemachine.FromHTTP.
type client struct{ folder string }

func (c *client) file(id string) string { return filepath.Join(c.folder, url.PathEscape(id)+".json") }

func (c *client) create(w webhook) (*webhook, error) {
	w.ID, w.ExpiresAt = rand.Text(), time.Now().AddDate(0, 0, 90).Format(time.RFC3339)
	return c.save(w)
}

func (c *client) put(id string, w webhook) (*webhook, error) {
	old, err := c.get(id)
	if err != nil {
		return nil, err
	}
	w.ID, w.ExpiresAt = id, old.ExpiresAt
	return c.save(w)
}

// save has the API's habits.
func (c *client) save(w webhook) (*webhook, error) {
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
	w.Status = "active"
	text, err := json.Marshal(w)
	if err = errors.Join(err, os.MkdirAll(c.folder, 0o700)); err != nil {
		return nil, err
	}
	w.Status = "verifying"
	return &w, os.WriteFile(c.file(w.ID), text, 0o600)
}

func (c *client) get(id string) (w *webhook, err error) {
	text, err := os.ReadFile(c.file(id))
	if err == nil {
		err = json.Unmarshal(text, &w)
	}
	return w, marked(err)
}

func (c *client) delete(id string) error { return marked(os.Remove(c.file(id))) }

func marked(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no such webhook: %w", statemachine.ErrNotFound)
	}
	return err
}

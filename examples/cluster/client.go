package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

var (
	errNotFound        = errors.New("not found")
	errUnknownSettings = errors.New("the provider's endpoint is not known until apply")
)

// A client stands in for your API's SDK. Nothing in it is particular to providerkit.
type client struct {
	endpoint string // empty while it is unknown
}

// do sends in and decodes the answer into out. Either may be nil.
func (c *client) do(ctx context.Context, method, route string, in, out any) error {
	if c.endpoint == "" {
		return errUnknownSettings
	}
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.endpoint, "/")+route, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	switch {
	case resp.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s %s: %w", method, route, errNotFound)
	case resp.StatusCode >= http.StatusMultipleChoices:
		var failure struct{ Error string }
		_ = json.NewDecoder(resp.Body).Decode(&failure) // Without a text, the status will do.
		return fmt.Errorf("%s %s: %s: %s", method, route, resp.Status, failure.Error)
	case out == nil:
		return nil
	}
	if err := json.NewDecoder(resp.Body).Decode(out); err != nil {
		return fmt.Errorf("%s %s: reading the answer: %w", method, route, err)
	}
	return nil
}

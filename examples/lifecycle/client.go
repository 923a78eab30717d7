package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/statemachine"
)

// A client stands in for your API's SDK. What is particular to providerkit is in do.
type client struct {
	settings
	limit statemachine.Limiter
}

type cache struct {
	Name    string            `json:"name"`
	SizeGB  int64             `json:"size_gb"`
	Labels  map[string]string `json:"labels"`
	Status  string            `json:"status"`
	Message string            `json:"message"`
	Host    string            `json:"host"`
	Etag    string            `json:"etag"`
}

type cacheRequest struct {
	Name   string            `json:"name,omitzero"`
	SizeGB *int64            `json:"size_gb,omitzero"`
	Labels map[string]string `json:"labels,omitzero"`
}

func (c *client) createCache(ctx context.Context, project, key string, body cacheRequest) (made *cache, err error) {
	err = c.do(ctx, request{method: http.MethodPost, route: route(project), key: key, in: body, out: &made})
	return made, err
}

func (c *client) getCache(ctx context.Context, project, name string) (found *cache, err error) {
	if name == "." || name == ".." { // No validator sees the name of an import, and a URL would drop this one.
		return nil, statemachine.ErrNotFound
	}
	err = c.do(ctx, request{method: http.MethodGet, route: route(project) + "/" + url.PathEscape(name), out: &found})
	return found, err
}

func (c *client) patchCache(ctx context.Context, project, name string, body cacheRequest) (patched *cache, err error) {
	err = c.do(ctx, request{method: http.MethodPatch, route: route(project) + "/" + url.PathEscape(name), in: body, out: &patched})
	return patched, statemachine.Idempotent(err) // It sets whole values, so it does no harm twice.
}

func (c *client) deleteCache(ctx context.Context, project, name string, force bool) error {
	target := route(project) + "/" + url.PathEscape(name)
	if force {
		target += "?force=true"
	}
	return c.do(ctx, request{method: http.MethodDelete, route: target})
}

func (c *client) listCaches(ctx context.Context, project, token string) ([]*cache, string, error) {
	var page struct {
		Caches []*cache `json:"caches"`
		Next   string   `json:"next_page_token"`
	}
	err := c.do(ctx, request{method: http.MethodGet, route: route(project) + "?page_token=" + url.QueryEscape(token), out: &page})
	return page.Caches, page.Next, err
}

func route(project string) string { return "/v1/projects/" + url.PathEscape(project) + "/caches" }

type request struct {
	method, route, key string
	in, out            any // Either may be nil.
}

// do sends a request when the rate limit allows, and says what its error means.
func (c *client) do(ctx context.Context, r request) error {
	if c.Endpoint.IsUnknown() {
		return lifecycle.ErrUnknownSettings
	}
	return c.limit.Do(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		resp, err := c.send(ctx, r)
		if err != nil {
			return statemachine.FromHTTP(err, nil)
		}
		defer resp.Body.Close()
		return statemachine.FromHTTP(decode(r, resp), resp)
	})
}

func (c *client) send(ctx context.Context, r request) (*http.Response, error) {
	var body bytes.Buffer
	if r.in != nil {
		if err := json.NewEncoder(&body).Encode(r.in); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, strings.TrimSuffix(c.Endpoint.ValueString(), "/")+r.route, &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	return http.DefaultClient.Do(req)
}

func decode(r request, resp *http.Response) error {
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		var failure struct{ Error string }
		_ = json.NewDecoder(resp.Body).Decode(&failure) // Without a text, the status will do.
		return fmt.Errorf("%s %s: %s: %s", r.method, r.route, resp.Status, failure.Error)
	case r.out == nil:
		return nil
	}
	if err := json.NewDecoder(resp.Body).Decode(r.out); err != nil {
		return fmt.Errorf("%s %s: reading the answer: %w", r.method, r.route, err)
	}
	return nil
}

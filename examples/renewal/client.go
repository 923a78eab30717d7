package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// apiClient stands in for the SDK of a real API.
type apiClient struct {
	endpoint string
	http     http.Client
}

type issuedToken struct {
	ID         string `json:"id"`
	Token      string `json:"token"`
	TTLSeconds int    `json:"ttl_seconds"`
}

func (c *apiClient) issueToken(ctx context.Context, ttlSeconds int) (issuedToken, error) {
	token := issuedToken{TTLSeconds: ttlSeconds}
	err := c.do(ctx, http.MethodPost, "/v1/tokens", "", fmt.Appendf(nil, `{"ttl_seconds": %d}`, ttlSeconds), &token)
	if err == nil && (token.ID == "" || token.Token == "") {
		err = errors.New("POST /v1/tokens: the answer lacks an id or a token: check the provider's endpoint")
	}
	return token, classify(statusOf(err), err)
}

func (c *apiClient) revokeToken(ctx context.Context, id string) error {
	err := c.do(ctx, http.MethodDelete, "/v1/tokens/"+url.PathEscape(id), "", nil, nil)
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}

func (c *apiClient) startJob(ctx context.Context, token string) (string, error) {
	var job struct {
		ID string `json:"id"`
	}
	err := c.do(ctx, http.MethodPost, "/v1/jobs", token, []byte("{}"), &job)
	return job.ID, err
}

// An apiError is an answer outside 2xx.
type apiError struct {
	request string
	status  int
	Text    string `json:"error"`
}

func (e *apiError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %d %s: %s", e.request, e.status, http.StatusText(e.status), e.Text), ": ")
}

// statusOf is the status of an apiError, and zero for any other error.
func statusOf(err error) int {
	if refusal := new(apiError); errors.As(err, &refusal) {
		return refusal.status
	}
	return 0
}

func (c *apiClient) do(ctx context.Context, method, route, token string, body []byte, answer any) error {
	if c.endpoint == "" {
		return errors.New("set endpoint in the provider block to the API's URL")
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.endpoint, "/")+route, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("the provider's endpoint is not a URL: %w", err)
	}
	req.Header.Set("Content-Type", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	decoder := json.NewDecoder(io.LimitReader(resp.Body, 1<<20))
	if resp.StatusCode/100 != 2 {
		refusal := &apiError{request: method + " " + route, status: resp.StatusCode}
		_ = decoder.Decode(refusal) // A proxy's error page has only its status to offer.
		if token != "" {
			refusal.Text = strings.ReplaceAll(refusal.Text, token, "(redacted)")
		}
		return refusal
	}
	if answer == nil {
		return nil
	}
	if err := decoder.Decode(answer); err != nil {
		return fmt.Errorf("%s %s: reading the answer: %w", method, route, err)
	}
	return nil
}

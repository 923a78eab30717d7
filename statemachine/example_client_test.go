package statemachine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

type Client struct {
	http  *http.Client
	limit statemachine.Limiter
}

func (c *Client) do(ctx context.Context, method, url string) (body []byte, err error) {
	err = c.limit.Do(ctx, func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, method, url, nil)
		if err != nil {
			return err
		}
		resp, err := c.http.Do(req)
		if err != nil {
			return statemachine.FromHTTP(err, nil)
		}
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
		err = statemachine.FromHTTP(err, resp)
		if resp.StatusCode == http.StatusForbidden && bytes.Contains(body, []byte("secondary rate limit")) {
			return statemachine.RetryAfter(err, time.Minute) // A longer Retry-After stands.
		}
		return err
	})
	return body, err
}

// One request is refused, and the next waits although it never saw the refusal.
func ExampleLimiter() {
	var requests atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "You have exceeded a secondary rate limit.", http.StatusForbidden)
	}))
	defer api.Close()
	client := &Client{http: api.Client()}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	_, err := client.do(ctx, http.MethodGet, api.URL+"/repos/a")
	fmt.Println(err)
	_, err = client.do(ctx, http.MethodGet, api.URL+"/repos/b")
	fmt.Printf("%.39s... after %d request\n", err, requests.Load())
	// Output:
	// the server answered 403 Forbidden
	// the request was not sent, since the API... after 1 request
}

// A gateway times out on a POST. The object may have been made, so it is not sent again.
func ExampleRetry_inDoubt() {
	var posts atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		posts.Add(1)
		w.WriteHeader(http.StatusGatewayTimeout)
	}))
	defer api.Close()
	client := &Client{http: api.Client()}

	_, err := statemachine.Retry(context.Background(), func(ctx context.Context) ([]byte, error) {
		return client.do(ctx, http.MethodPost, api.URL+"/queues")
	})
	fmt.Println(posts.Load(), errors.Is(err, statemachine.ErrInDoubt))
	fmt.Println(err)
	// Output:
	// 1 true
	// the server answered 504 Gateway Timeout; the request may have taken effect, so the object may exist or have changed
}

type Queue struct{ Name, ETag string }

// This refreshes 500 queues, of which one has changed.
func ExampleSharedList() {
	gets, pages := 0, 0
	remote := make([]Queue, 500)
	for i := range remote {
		remote[i] = Queue{Name: strconv.Itoa(i), ETag: "a"}
	}
	state := append([]Queue(nil), remote...)
	remote[42].ETag = "b"
	getQueue := func(_, name string) statemachine.Getter[Queue] {
		return func(context.Context) (Queue, error) {
			gets++
			i, err := strconv.Atoi(name)
			return remote[i], err
		}
	}
	listQueues := func(_ context.Context, _, token string) (page []Queue, next string, err error) {
		pages++
		first, _ := strconv.Atoi(token)
		if first+100 < len(remote) {
			next = strconv.Itoa(first + 100)
		}
		return remote[first : first+100], next, nil
	}
	ctx, project := context.Background(), "shop"

	// The provider makes this once, in Configure.
	queues := &statemachine.SharedList[string, Queue]{Page: listQueues, Key: func(q Queue) string { return q.Name }}

	for _, prior := range state {
		// This is in Read.
		unchanged := func(listed Queue) bool { return listed.ETag == prior.ETag }
		queue, err := queues.Confirm(project, prior.Name, getQueue(project, prior.Name), unchanged)(ctx)
		if err != nil || queue != prior {
			fmt.Println(queue, err)
		}
	}
	fmt.Println(pages, "pages and", gets, "gets")
	// Output:
	// {42 b} <nil>
	// 5 pages and 2 gets
}

package statemachine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// An Operation is what Google's and Azure's APIs return for a slow request.
type Operation struct {
	Done   bool
	Error  *APIError
	Header http.Header `json:"-"` // of the response that it came in
}

type APIError struct{ Code, Message string }

func (e *APIError) Error() string { return e.Code + ": " + e.Message }

var operations = statemachine.Machine[*Operation, string]{
	Status: func(op *Operation) string {
		switch {
		case !op.Done:
			return "running"
		case op.Error != nil:
			return "failed"
		}
		return "succeeded"
	},
	Failed:    []string{"failed"},
	Cause:     func(op *Operation) error { return op.Error },
	PollAfter: func(op *Operation) time.Duration { return statemachine.RequestedDelay(op.Header) },
}

func getOperation(client *http.Client, url string) statemachine.Getter[*Operation] {
	return func(ctx context.Context) (*Operation, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		resp, err := client.Do(req)
		if err != nil {
			return nil, statemachine.Retryable(err)
		}
		defer resp.Body.Close()
		if err := statemachine.FromHTTP(nil, resp); err != nil {
			return nil, err
		}
		op := &Operation{Header: resp.Header}
		return op, json.NewDecoder(resp.Body).Decode(op)
	}
}

// This follows a long-running operation at the pace that the server asks for, and
// reads the error that it ends with.
func Example_longRunningOperation() {
	var polls atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if polls.Add(1) < 3 {
			w.Header().Set("Retry-After-Ms", "20")
			fmt.Fprint(w, `{"done": false}`)
			return
		}
		fmt.Fprint(w, `{"done": true, "error": {"code": "QuotaExceeded", "message": "8 of 8 cores are in use"}}`)
	}))
	defer api.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	_, err := operations.WaitFor(ctx, getOperation(api.Client(), api.URL+"/operations/7"), "succeeded")

	var cause *APIError
	if errors.As(err, &cause) {
		fmt.Println(cause.Code, "after", polls.Load(), "polls")
	}
	// Output: QuotaExceeded after 3 polls
}

package statemachine

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const doubtText = "the request may have taken effect, so the object may exist or have changed"

// doubted is the error of a write that may have taken effect.
type doubted struct{ error }

func (d *doubted) Error() string      { return d.error.Error() + "; " + doubtText }
func (d *doubted) Unwrap() error      { return d.error }
func (*doubted) Is(target error) bool { return target == ErrInDoubt }

// An effect is what some requests may have done.
type effect struct {
	possible bool // whether they may have changed something
	unsafe   bool // whether sending them again may do it twice
}

func (e effect) and(other effect) effect {
	return effect{e.possible || other.possible, e.unsafe || other.unsafe}
}

// effectOf goes by RFC 9110, sections 9.2.1 and 9.2.2.
func effectOf(method string, keyed bool) effect {
	switch strings.ToUpper(method) {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return effect{}
	case http.MethodPut, http.MethodDelete:
		return effect{possible: true}
	}
	return effect{possible: true, unsafe: !keyed}
}

func effectOfRequest(request *http.Request) effect {
	keyed := false
	if request != nil {
		for name, values := range request.Header {
			keyed = keyed || isKey(name, values)
		}
	}
	return effectOf(methodOf(request), keyed)
}

// isKey knows the two headers by which net/http takes a request to be idempotent.
func isKey(name string, values []string) bool {
	return (strings.EqualFold(name, "Idempotency-Key") || strings.EqualFold(name, "X-Idempotency-Key")) && strings.Join(values, "") != ""
}

// A try is one call of a function that writes. It travels in the context, and learns
// of that function's HTTP requests from [FromHTTP] and from net/http's trace, since
// an error without a response shows neither headers nor whether anything was sent.
type try struct {
	outer *try // the one within which this one's Retry was called

	mu        sync.Mutex
	done      effect   // of the requests that succeeded
	failed    bool     // whether the last answer had an error status
	dialled   bool     // whether any request asked for a connection
	connected bool     // whether any got one
	keyed     bool     // whether the last had an Idempotency-Key
	keys      []string // the Idempotency-Keys that were sent
}

type tryKey struct{}

func tryFrom(ctx context.Context) *try {
	t, _ := ctx.Value(tryKey{}).(*try)
	return t
}

func beginTry(ctx context.Context) (context.Context, *try) {
	t := &try{outer: tryFrom(ctx)}
	return httptrace.WithClientTrace(context.WithValue(ctx, tryKey{}, t), &httptrace.ClientTrace{
		GetConn: func(string) { t.note(func() { t.dialled, t.keyed = true, false }) },
		GotConn: func(httptrace.GotConnInfo) { t.note(func() { t.connected = true }) },
		WroteHeaderField: func(name string, values []string) {
			if isKey(name, values) {
				t.note(func() { t.keyed, t.keys = true, slices.Compact(append(t.keys, values[0])) })
			}
		},
	}), t
}

// outsideTry is the context of a poll, which writes nothing whatever its method.
func outsideTry(ctx context.Context) context.Context {
	if tryFrom(ctx) == nil {
		return ctx
	}
	return context.WithValue(ctx, tryKey{}, (*try)(nil))
}

func (t *try) note(change func()) {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		change()
	}
}

// noteAnswer tells the try in which a request was made, if any, how it was answered.
func noteAnswer(request *http.Request, carriedOut, failed bool) {
	if request == nil {
		return
	}
	t := tryFrom(request.Context())
	t.note(func() {
		if t.failed = failed; carriedOut {
			t.done = t.done.and(effectOfRequest(request))
		}
	})
}

// An uncertainty is what the tries at one write have left open.
type uncertainty struct {
	open bool   // whether a try that failed may have taken effect
	key  string // if not empty, the Idempotency-Key that made it safe to repeat
}

var errNewKey = errors.New("the provider repeated a request with a new Idempotency-Key, and must make its key once, outside the function that is retried")

// settle takes in a try and its function's error. It returns that error, no longer
// retryable if another try would be unsafe.
func (d *uncertainty) settle(ctx context.Context, t *try, err error) error {
	var e effect
	known := marksOf(err)
	t.note(func() {
		e = t.judge(ctx, err, known)
		e.unsafe = e.unsafe && !known.idempotent
		if len(t.keys) == 0 {
			return
		}
		if d.key != "" && t.keys[0] != d.key {
			// A client that makes a key for each request shows it only now.
			e, err = effect{possible: true, unsafe: true}, errors.Join(errNewKey, err)
		}
		if len(t.keys) > 1 || t.done.possible || known.idempotent {
			d.key = "" // The next try may rightly begin with another request.
		} else if e.possible {
			d.key = t.keys[0]
		}
	})
	t.outer.note(func() { t.outer.done = t.outer.done.and(e) })
	if err == nil {
		*d = uncertainty{}
		return nil
	}
	d.open = d.open || e.possible
	if e.unsafe {
		// Whatever was not found, it does not show that the write made nothing.
		return &markedError{error: hide(ErrNotFound, err)}
	}
	return err
}

func (t *try) judge(ctx context.Context, err error, known marks) effect {
	var (
		inner     *Error
		transport *url.Error
		network   *net.OpError
	)
	unreached := !t.connected && (t.dialled || errors.As(err, &network) && network.Op == "dial")
	switch {
	case err == nil, known.unsent:
		return t.done
	case errors.Is(err, ErrInDoubt):
		return t.done.and(effect{possible: true, unsafe: true})
	case errors.As(err, &inner):
		return t.done
	case known.answer != nil:
		return t.done.and(*known.answer)
	case errors.As(err, &transport):
		if unreached || transport.Op == "parse" {
			return t.done
		}
		return t.done.and(effectOf(transport.Op, t.keyed))
	case !unreached && (isCut(err) || !known.retry && ended(ctx) != nil):
		// Whether a request of another protocol is safe to repeat, only its mark says.
		return t.done.and(effect{possible: true})
	case known.retry && !t.failed:
		// The function has seen a refusal in an answer that HTTP calls a success.
		return effect{}
	}
	return t.done
}

// isCut reports whether a request ended without a whole answer.
func isCut(err error) bool {
	var network net.Error // context.DeadlineExceeded is one.
	return errors.As(err, &network) || errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

package ephemeral

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// A mistakeError is an error that only the provider's author can fix.
type mistakeError string

func (m mistakeError) Error() string { return string(m) }

func isMistake(err error) bool { return errors.As(err, new(mistakeError)) }

var errNoAnswer = errors.New("the server did not answer in time")

// guarded calls one of the author's functions, and turns a panic into an error.
func guarded[T any](ctx context.Context, what string, f func(context.Context) (T, error)) (result T, err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		// The value may hold a secret that we have not been told about. The
		// runtime's own messages, and a stack trace, hold no strings.
		cause := fmt.Sprintf("a value of type %T", value)
		if e, ok := value.(runtime.Error); ok {
			cause = e.Error()
		}
		tflog.Error(ctx, "Recovered from a panic", map[string]any{"function": what, "stack": string(debug.Stack())})
		err = mistakeError(fmt.Sprintf("Its %s function panicked (%s). TF_LOG=error shows where.", what, cause))
	}()
	return f(ctx)
}

// bounded calls f, and returns when ctx ends even if f does not.
func bounded[T any](ctx context.Context, f func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := f(ctx)
		done <- outcome{result, err}
	}()

	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		o.err = ctx.Err()
	}
	if ctx.Err() != nil && errors.Is(o.err, ctx.Err()) {
		o.err = errNoAnswer
	}
	return o.result, o.err
}

// await reports whether done was closed before ctx ended.
func await(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

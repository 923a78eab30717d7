package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// scripted gives one answer for each request, and then repeats the last. An answer is
// a code, with "+" if it has a Retry-After or ">" and a place to go, or else "cut"
// for no answer, "short" for half of one, or "hang".
func scripted(t *testing.T, script string) (*http.Client, *atomic.Int32) {
	list, requests := strings.Fields(script), new(atomic.Int32)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close") // net/http repeats some requests on a connection that it reuses.
		answer, place, _ := strings.Cut(list[min(int(requests.Add(1)), len(list))-1], ">")
		answer, invites := strings.CutSuffix(answer, "+")
		if invites {
			w.Header().Set("Retry-After", "2")
		}
		w.Header().Set("Location", place)
		switch code, _ := strconv.Atoi(answer); answer {
		case "cut":
			panic(http.ErrAbortHandler)
		case "hang":
			<-r.Context().Done()
		case "short":
			w.Header().Set("Content-Length", "100")
			w.WriteHeader(http.StatusCreated)
		default:
			w.WriteHeader(code)
		}
	}), requests
}

func TestARequestThatMayHaveTakenEffectIsRepeatedOnlyIfThatIsSafe(t *testing.T) {
	const ok, failed, doubt = "ok", "failed", "in doubt"
	for _, c := range []struct {
		sends, script string // "POST*" has an Idempotency-Key
		requests      int32
		want          string
	}{
		{"POST", "504 504 201", 1, doubt},
		{"POST", "500 201", 1, doubt},
		{"POST", "503 201", 1, doubt},
		{"POST", "504+ 201", 1, doubt},
		{"PATCH", "502 200", 1, doubt},
		{"POST", "cut 201", 1, doubt},
		{"POST", "short 201", 1, doubt},
		{"POST", "hang", 1, doubt},
		{"POST", "429 504 201", 2, doubt},
		{"POST", "303>/new 429 201", 2, doubt},
		{"POST", "303>/new 404 201", 2, doubt},
		{"POST GET", "201 503 201 200", 2, doubt},
		{"POST PUT", "201 429 201 200", 2, doubt},
		{"POST GET", "201 404 201 200", 2, doubt},

		{"POST", "429 429+ 201", 3, ok},
		{"POST", "408 409+ 503+ 201", 4, ok},
		{"POST", "429 400", 2, failed},
		{"POST", "501", 1, failed},
		{"GET POST", "503 200 429 200 201", 5, ok},

		{"PUT", "504 cut short 200", 4, ok},
		{"DELETE", "504 204", 2, ok},
		{"POST*", "504 cut short 201", 4, ok},
		{"POST* GET", "201 503 201 200", 4, ok},
		{"POST*", "504 409", 2, doubt},
		{"PUT", "cut 429 400", 3, doubt},
		{"GET", "504 cut 400", 3, failed},
	} {
		for name, write := range writers {
			t.Run(fmt.Sprintf("%s of %s meets %s", name, c.sends, c.script), func(t *testing.T) {
				virtually(t, func(ctx context.Context, t *testing.T) {
					client, requests := scripted(t, c.script)
					err := write(ctx, func(ctx context.Context) (err error) {
						for method := range strings.FieldsSeq(c.sends) {
							var headers []string
							if strings.HasSuffix(method, "*") {
								headers = []string{"Idempotency-Key", "k"}
							}
							if err == nil {
								err = send(ctx, client, strings.TrimSuffix(method, "*"), "/things", headers...)
							}
						}
						return err
					})
					wantEqual(t, "requests", requests.Load(), c.requests)
					switch c.want {
					case ok:
						wantErr(t, err, nil)
					case failed:
						wantNot(t, err, statemachine.ErrInDoubt)
					case doubt:
						wantErr(t, err, statemachine.ErrInDoubt, "may exist")
						wantNot(t, err, statemachine.ErrNotFound)
						wantEqual(t, "summary", statemachine.Diagnostic("it", err).Summary(), "Request May Have Taken Effect")
					}
				})
			})
		}
	}
}

func TestASafeRequestThatNeverSucceedsStaysInDoubt(t *testing.T) {
	for name, write := range writers {
		for script, want := range map[string]bool{"504 429+": true, "429+": false} {
			virtually(t, func(_ context.Context, t *testing.T) {
				client, _ := scripted(t, script)
				err := write(within(t, time.Minute), func(ctx context.Context) error { return send(ctx, client, http.MethodPut, "/") })
				wantErr(t, err, statemachine.ErrTimedOut)
				wantEqual(t, name+" in doubt after "+script, errors.Is(err, statemachine.ErrInDoubt), want)
			})
		}
	}
}

func TestAKeyThatChangesWithEachTryIsReported(t *testing.T) {
	for script, want := range map[string]error{"504 201": statemachine.ErrInDoubt, "cut 504 201": statemachine.ErrInDoubt, "429 201": nil} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			client, requests := scripted(t, script)
			err := writers["Retry"](ctx, func(ctx context.Context) error {
				return send(ctx, client, http.MethodPost, "/", "Idempotency-Key", time.Now().String())
			})
			wantErr(t, err, want)
			wantEqual(t, "requests", requests.Load(), 2)
		})
	}
}

func TestRefusalsWithNoAdviceSlowAWaitToAMinute(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		client, _ := scripted(t, "429 429 429 429 429 200")
		m, start, polls := machine(), time.Now(), []time.Duration(nil)
		m.BackOff = every(time.Millisecond)
		_, err := m.Settle(ctx, func(ctx context.Context) (*object, error) {
			polls = append(polls, time.Since(start))
			return &object{status: "available"}, send(ctx, client, http.MethodGet, "/")
		})
		wantErr(t, err, nil)
		wantEqual(t, "polls", fmt.Sprint(polls), "[0s 1s 5s 21s 1m21s 2m21s]")
	})
}

func TestADeleteThatIsRepeatedFindsItsObjectGone(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		client, _ := scripted(t, "504 404")
		wantErr(t, writers["Retry"](ctx, func(ctx context.Context) error { return send(ctx, client, http.MethodDelete, "/") }), statemachine.ErrNotFound)
	})
}

func TestAPollIsRepeatedWhateverItsMethod(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		client, requests := scripted(t, "504 cut 200")
		_, err := machine().Settle(ctx, func(ctx context.Context) (*object, error) {
			return &object{status: "available"}, send(ctx, client, http.MethodPost, "/describe")
		})
		wantErr(t, err, nil)
		wantEqual(t, "requests", requests.Load(), 3)
	})
}

func TestAPostThatFoundNoServerIsRepeated(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		client, requests := scripted(t, "201")
		transport, dials := client.Transport.(*http.Transport), 0
		dial := transport.DialContext
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			if dials++; dials < 3 {
				return nil, errors.New("connection refused")
			}
			return dial(ctx, network, address)
		}
		wantErr(t, writers["Retry"](ctx, func(ctx context.Context) error { return send(ctx, client, http.MethodPost, "/") }), nil)
		wantEqual(t, "requests", requests.Load(), 1)
	})
}

func TestWhatTheAuthorSaysOfAFailedWrite(t *testing.T) {
	type post = func(context.Context) error
	retryConflict := func(err error) error {
		if errors.Is(err, statemachine.ErrConflict) {
			return statemachine.Retryable(err)
		}
		return err
	}
	for name, c := range map[string]struct {
		script string
		do     func(context.Context, post) error
		calls  int
		doubt  bool
	}{
		"Retryable does not make a repeat safe": {"504", func(ctx context.Context, p post) error { return statemachine.Retryable(p(ctx)) }, 1, true},
		"Idempotent does":                       {"504 cut 201", func(ctx context.Context, p post) error { return statemachine.Idempotent(p(ctx)) }, 3, false},
		"Idempotent retries no bad request":     {"400", func(ctx context.Context, p post) error { return statemachine.Idempotent(p(ctx)) }, 1, false},
		"a request without the context":         {"cut", func(_ context.Context, p post) error { return p(context.Background()) }, 1, true},
		"a response without its request": {"201", func(context.Context, post) error {
			return statemachine.FromHTTP(nil, &http.Response{StatusCode: http.StatusBadGateway})
		}, 1, true},
		"a refusal in the body of a 200": {"200 400", func(ctx context.Context, p post) error {
			if err := p(ctx); err != nil {
				return err
			}
			return statemachine.Retryable(errConflict)
		}, 2, false},
		"a conflict is marked":       {"409 201", func(ctx context.Context, p post) error { return retryConflict(p(ctx)) }, 2, false},
		"a conflict follows a write": {"201 409", func(ctx context.Context, p post) error { return retryConflict(errors.Join(p(ctx), p(ctx))) }, 1, true},
		"a poll is a POST": {"200 429 200 201", func(ctx context.Context, p post) error {
			if _, _, err := machine().Read(ctx, func(ctx context.Context) (*object, error) { return &object{}, p(ctx) }); err != nil {
				return err
			}
			return p(ctx)
		}, 2, false},
		"an answer that cannot be read": {"201", func(ctx context.Context, p post) error { return errors.Join(p(ctx), errServer) }, 1, true},
		"another protocol is cut":       {"201", func(context.Context, post) error { return io.ErrUnexpectedEOF }, 1, true},
		"an inner Retry is in doubt":    {"504", func(ctx context.Context, p post) error { return statemachine.Retryable(writers["Retry"](ctx, p)) }, 1, true},
		"an inner Retry has written": {"201 503+", func(ctx context.Context, p post) error {
			return errors.Join(writers["Retry"](ctx, p), p(ctx))
		}, 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				client, _ := scripted(t, c.script)
				calls := 0
				err := writers["Retry"](ctx, func(ctx context.Context) error {
					calls++
					return c.do(ctx, func(ctx context.Context) error { return send(ctx, client, http.MethodPost, "/") })
				})
				wantEqual(t, "calls", calls, c.calls)
				wantEqual(t, fmt.Sprint("in doubt: ", err), errors.Is(err, statemachine.ErrInDoubt), c.doubt)
			})
		})
	}
}

func TestAnInterruptedWriteIsInDoubt(t *testing.T) {
	for _, write := range writers {
		virtually(t, func(ctx context.Context, t *testing.T) {
			ctx, cancel := context.WithCancel(ctx)
			err := write(ctx, func(context.Context) error { cancel(); return errors.New("rpc error: code = Canceled") })
			wantErr(t, err, context.Canceled)
			wantErr(t, err, statemachine.ErrInDoubt)
			wantNot(t, write(ctx, func(context.Context) error { return nil }), statemachine.ErrInDoubt)
		})
	}
}

func TestARedirectIsNoSuccessUnlessTheWriteWasMade(t *testing.T) {
	for _, c := range []struct {
		method, script string
		follow, fails  bool
	}{
		{"POST", "307>/v2/things?token=hunter2", false, true},
		{"PUT", "308>/v2/things", false, true},
		{"GET", "301>/v2/things", false, true},
		{"POST", "303>/things/1", false, false},
		{"POST", "302>/things/1", false, false},
		{"GET", "304", false, false},
		{"POST", "307>/v2/things 201", true, false},
		{"GET", "301>/v2/things 200", true, false},
		{"POST", "303>/things/1 200", true, false},
		// net/http follows these with a GET.
		{"POST", "301>/v2/things 200", true, true},
		{"POST", "302>/things/ 200", true, true},
		{"DELETE", "302>/login 200", true, true},
		{"DELETE", "301>/v2/things 404", true, true},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			client, _ := scripted(t, c.script)
			if !c.follow {
				client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
			}
			err := send(t.Context(), client, c.method, "/things")
			wantEqual(t, fmt.Sprint("fails: ", err), err != nil, c.fails)
			if err != nil {
				wantErr(t, err, err, c.script[:3], "not carried out")
				wantNot(t, err, statemachine.ErrNotFound)
				wantEqual(t, "shows the query", strings.Contains(err.Error(), "hunter2"), false)
			}
		})
	}
}

package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

func TestFromHTTP(t *testing.T) {
	const (
		never     = -1
		scheduled = time.Second
		// Virtual time begins in 2000, at Unix time 946684800.
		serverDate = "Date: Sun, 01 Jan 2023 00:00:00 GMT"
		noneLeft   = "x-ratelimit-remaining: 0; "
	)
	errAPI := errors.New("from the API")
	for _, c := range []struct {
		code    int
		headers string
		again   time.Duration
		err     error
	}{
		{400, "", never, errAPI},
		{403, "", never, errAPI},
		{403, "Retry-After: soon", never, errAPI},
		{404, "", never, statemachine.ErrNotFound},
		{410, "", never, errAPI},
		{501, "", never, errAPI},
		{408, "", scheduled, nil},
		{500, "Retry-After: soon", scheduled, nil},
		{502, "Retry-After: -5", scheduled, nil},
		{502, "Retry-After: NaN", scheduled, nil},
		{503, "Retry-After: Fri, 31 Dec 1999 00:00:00 GMT", scheduled, nil},
		{429, "Retry-After: 1e999", scheduled, nil},
		{429, "Retry-After: 99999999999999999999", never, statemachine.ErrTimedOut},

		{429, "Retry-After: 120", 2 * time.Minute, nil},
		{429, "Retry-After: 60.0", time.Minute, nil},
		{429, "Retry-After:  2.5 ", 2500 * time.Millisecond, nil},
		{503, "Retry-After: Sat, 01 Jan 2000 00:03:00 GMT", 3 * time.Minute, nil},
		{503, "Retry-After: Sun, 01 Jan 2023 00:04:00 GMT; " + serverDate, 4 * time.Minute, nil},
		{403, "Retry-After: 5", 5 * time.Second, nil},
		{409, "Retry-After: 5", 5 * time.Second, nil},
		{400, "Retry-After: 0", scheduled, nil},
		{429, "retry-after-ms: 7500", 7500 * time.Millisecond, nil},
		{409, "x-ms-retry-after-ms: 7500; Retry-After: 8", 7500 * time.Millisecond, nil},

		{403, noneLeft + "x-ratelimit-reset: 946685100", 5 * time.Minute, nil},
		{429, noneLeft + "x-ratelimit-reset: 946685100000", 5 * time.Minute, nil},
		{403, noneLeft + "x-ratelimit-reset: 1672531260; " + serverDate, time.Minute, nil},
		{403, noneLeft + "x-ratelimit-reset: 946684000", scheduled, nil},
		{403, noneLeft + "x-ratelimit-reset: 946685100; Retry-After: 9", 9 * time.Second, nil},
		{429, "ratelimit-remaining: 0; ratelimit-reset: 30", 30 * time.Second, nil},
		{429, `RateLimit: "default";r=0;t=30`, 30 * time.Second, nil},
		{403, `RateLimit: "default";r=0;t=30`, 30 * time.Second, nil},
		{429, `RateLimit: "day";r=9;t=3000, "hour";pk=:YQ==:;t=600;r=0, "burst";r=0;t=2`, 10 * time.Minute, nil},
		{429, `RateLimit: "a,\";r=0;t=900;";r=0;t=20`, 20 * time.Second, nil},
		{429, `RateLimit: "default";a=0;w=45`, 45 * time.Second, nil},
		{429, "RateLimit: limit=100, remaining=0, reset=50", 50 * time.Second, nil},
		{403, `RateLimit: "default";r=1;t=30`, never, errAPI},
		{403, `RateLimit: "a";r=0, "b";r=5;t=30`, never, errAPI},
		{429, `RateLimit: "default";r=0;t=soon`, scheduled, nil},
		{403, "x-ratelimit-remaining: 41; x-ratelimit-reset: 946685100", never, errAPI},
		{429, "x-ratelimit-remaining: 41; x-ratelimit-reset: 946685100", scheduled, nil},
		{422, noneLeft + "x-ratelimit-reset: 946685100", never, errAPI},
	} {
		t.Run(fmt.Sprint(c.code, " ", c.headers), func(t *testing.T) {
			resp := &http.Response{StatusCode: c.code, Header: http.Header{}}
			for header := range strings.SplitSeq(c.headers, "; ") {
				name, value, _ := strings.Cut(header, ": ")
				resp.Header.Set(name, value)
			}
			virtually(t, func(ctx context.Context, t *testing.T) {
				m, start, again, first := machine(), time.Now(), time.Duration(never), true
				m.BackOff = every(scheduled)
				_, _, err := m.Read(ctx, func(context.Context) (*object, error) {
					if first {
						first = false
						return nil, fmt.Errorf("wrapped: %w", statemachine.FromHTTP(errAPI, resp))
					}
					again = time.Since(start)
					return &object{status: "available"}, nil
				})
				wantErr(t, err, c.err)
				wantEqual(t, "second poll", again, c.again)
			})
		})
	}
	wantEqual(t, "without a response", statemachine.FromHTTP(errAPI, nil), errAPI)
	wantEqual(t, "a success", statemachine.FromHTTP(nil, &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Retry-After": {"5"}}}), nil)
	wantErr(t, statemachine.FromHTTP(nil, &http.Response{StatusCode: http.StatusNotFound}), statemachine.ErrNotFound, "404 Not Found")
}

func TestFromHTTPRetriesALostConnectionButNotAWrongAddress(t *testing.T) {
	for script, requests := range map[string]int32{"cut 200": 2, "short 200": 2, "hang 200": 2, "unreachable": 0} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			client, sent := scripted(t, script)
			client.Timeout = 10 * time.Second
			errRefused := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
			if requests == 0 {
				client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, errRefused }}
			}
			_, _, err := machine().Read(ctx, func(context.Context) (*object, error) {
				resp, err := client.Get(apiURL)
				if err == nil {
					defer resp.Body.Close()
					_, err = io.ReadAll(resp.Body)
				}
				return &object{status: "available"}, statemachine.FromHTTP(err, resp)
			})
			wantEqual(t, script+": requests", sent.Load(), requests)
			wantEqual(t, script+": fails", err != nil, requests == 0)
			wantEqual(t, script+": timed out", errors.Is(err, statemachine.ErrTimedOut), false)
		})
	}
}

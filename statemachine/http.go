package statemachine

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// FromHTTP marks the error of a request by its response:
//
//   - 404 and 410 match [ErrNotFound], and 409 matches [ErrConflict].
//   - 408, 429 and any 5xx but 501 are [Retryable].
//   - Any error status is retryable if the server says when to try again, with
//     Retry-After or retry-after-ms. So is a 403 that has used up a rate limit.
//   - So is a connection that was cut or timed out, for which resp may be nil. One
//     that was refused is not, since the address may be wrong.
//
// The next request waits for [RequestedDelay]. A 429 is [Throttled], as is a 403 or
// 503 that names a delay. Any other 5xx leaves a write in doubt, so a POST is not
// sent again after one: see [ErrInDoubt].
//
// FromHTTP returns any other error unchanged. If err is nil, as it is from
// [http.Client.Do], a status of 400 or more makes one. So does a redirect that was not
// followed, or that turned a write into a GET, unless it says that the request was
// carried out, as a 303 does.
func FromHTTP(err error, resp *http.Response) error {
	if (resp == nil || resp.StatusCode < http.StatusBadRequest) && connectionLost(err) {
		err = Retryable(err)
	}
	if resp == nil {
		return err
	}
	code, request := resp.StatusCode, resp.Request
	for hop := resp; hop != nil; hop = causeOf(hop) { //nolint:bodyclose // net/http has closed those of redirects.
		request = hop.Request
		if err == nil && lostAt(hop, resp) {
			return redirected(hop)
		}
	}
	// A write that has become a GET has been carried out, whatever the GET meets.
	noteAnswer(request, methodOf(request) != methodOf(resp.Request) || code < http.StatusBadRequest, code >= http.StatusBadRequest)
	if err == nil && code < http.StatusBadRequest {
		return nil
	}
	if err == nil {
		err = fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}
	if code == http.StatusNotFound || code == http.StatusGone {
		err = fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	if code == http.StatusConflict {
		err = marked(err, func(m *marks) { m.conflict = true })
	}
	return markByStatus(err, resp, request)
}

// markByStatus is given the request that the caller made, before any redirect.
func markByStatus(err error, resp *http.Response, request *http.Request) error {
	code := resp.StatusCode
	_, invited := retryAfter(resp.Header)
	// Any answer may be the one that uses up the limit, so that excuses only a 403.
	_, exhausted := rateLimitReset(resp.Header)
	// A bare 503 is no refusal: proxies send it for an upstream that failed midway.
	throttled := code == http.StatusTooManyRequests ||
		code == http.StatusForbidden && (invited || exhausted) ||
		code == http.StatusServiceUnavailable && invited
	broken := code >= http.StatusInternalServerError && code != http.StatusNotImplemented && !throttled
	if !throttled && !broken && code != http.StatusRequestTimeout && (code < http.StatusBadRequest || !invited) {
		return err
	}

	var answer effect
	if broken || methodOf(request) != methodOf(resp.Request) {
		answer = effectOfRequest(request)
	}
	return marked(err, func(m *marks) {
		m.retry, m.throttled, m.answer = true, m.throttled || throttled, &answer
		m.delay = max(m.delay, RequestedDelay(resp.Header))
		if invited || exhausted {
			m.delay = max(m.delay, minInterval) // "At once" is advice too.
		}
	})
}

func connectionLost(err error) bool {
	var (
		transport *url.Error
		operation *net.OpError
		network   net.Error
	)
	return errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.As(err, &transport) && errors.Is(err, io.EOF) || // A bare EOF is an empty body.
		errors.As(err, &operation) && (operation.Op == "read" || operation.Op == "write") ||
		errors.As(err, &network) && network.Timeout()
}

// causeOf returns the redirect that led to a response, if one did.
func causeOf(resp *http.Response) *http.Response {
	if resp.Request == nil {
		return nil
	}
	return resp.Request.Response
}

// lostAt reports whether hop is a redirect at which the request was dropped, on the
// way to the last response.
func lostAt(hop, last *http.Response) bool {
	method := methodOf(hop.Request)
	switch hop.StatusCode {
	case http.StatusFound:
		// Many servers answer a POST that they have carried out so, in place of 303.
		to, err := hop.Location()
		if method == http.MethodPost && err == nil && hop.Request.URL != nil &&
			strings.TrimSuffix(to.Path, "/") != strings.TrimSuffix(hop.Request.URL.Path, "/") {
			return false
		}
		fallthrough
	case http.StatusMovedPermanently:
		return hop == last || method != http.MethodGet && method != http.MethodHead
	case http.StatusMultipleChoices, http.StatusUseProxy, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return hop == last
	}
	return false
}

func redirected(resp *http.Response) error {
	place := "another address"
	if to, err := resp.Location(); err == nil {
		to.User, to.RawQuery, to.Fragment = nil, "", "" // These may hold a secret.
		place = to.String()
	}
	return fmt.Errorf("the server answered %d %s and pointed to %s, so the request was not carried out; check the API's address",
		resp.StatusCode, http.StatusText(resp.StatusCode), place)
}

// methodOf returns "" if the request is unknown.
func methodOf(request *http.Request) string {
	switch {
	case request == nil:
		return ""
	case request.Method == "":
		return http.MethodGet
	}
	return request.Method
}

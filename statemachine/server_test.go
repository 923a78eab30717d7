package statemachine_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/providerkit/providerkit/statemachine"
)

const apiURL = "http://api.test"

// serve returns a client whose every request reaches the handler, through net/http
// and in memory, so that it works in virtual time.
func serve(t *testing.T, handler http.HandlerFunc) *http.Client {
	l := &pipes{make(chan net.Conn), make(chan struct{})}
	server := &http.Server{Handler: handler} //nolint:gosec // It listens on no network.
	go func() { _ = server.Serve(l) }()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		l.conns <- far
		return near, nil
	}}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		_ = server.Close()
	})
	return &http.Client{Transport: transport}
}

type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipes) Addr() net.Addr { return &net.UnixAddr{Name: "memory"} }
func (l *pipes) Close() error   { close(l.closed); return nil }

func (l *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, errors.New("closed")
	}
}

// send is the one request function of a client that marks its errors as the guide's
// getter does, whatever the method. Headers come in pairs.
func send(ctx context.Context, client *http.Client, method, path string, headers ...string) error {
	req, err := http.NewRequestWithContext(ctx, method, apiURL+path, nil)
	if err != nil {
		return err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := client.Do(req)
	if err != nil {
		return statemachine.Retryable(err)
	}
	defer resp.Body.Close()
	if err := statemachine.FromHTTP(nil, resp); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return statemachine.Retryable(err)
}

// Package proxy stands between a provider and its API, on loopback. It notes each
// request, and can fail those of one Create.
package proxy

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"
)

// An Exchange is one request and its answer.
type Exchange struct {
	At           time.Time
	Method, Path string
	// Status is 0 if no answer came.
	Status int
	// Request is kept for writes only.
	Request, Answer []byte
	Location        string
}

// FirstWrite returns the write that made an object, unless a later one deleted it.
func FirstWrite(exchanges []Exchange) (first *Exchange) {
	for _, e := range exchanges {
		switch {
		case e.Wrote() && e.Method == http.MethodDelete:
			first = nil
		case e.Wrote() && first == nil:
			first = &e
		}
	}
	return first
}

// Writes reports whether the request may change something.
func (e Exchange) Writes() bool {
	return e.Method != http.MethodGet && e.Method != http.MethodHead && e.Method != http.MethodOptions
}

// Wrote reports whether the request is a write that succeeded. Of the redirects,
// only "see other" says that it did.
func (e Exchange) Wrote() bool {
	return e.Writes() && (e.Status/100 == 2 || e.Status == http.StatusSeeOther)
}

// InDoubt reports whether the request is a write that may or may not have taken effect.
func (e Exchange) InDoubt() bool { return e.Writes() && (e.Status == 0 || e.Status >= 500) }

func (e Exchange) key() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%s %s %s", e.Method, e.Path, e.Request))
}

// A Proxy passes requests on to one API.
type Proxy struct {
	// URL is the proxy's own address.
	URL string

	server  *http.Server
	forward *httputil.ReverseProxy

	mu        sync.Mutex
	exchanges []*Exchange
	routine   map[[sha256.Size]byte]bool
	fault     *fault
}

type fault struct {
	armed       func() bool
	from, count int
	since       time.Time
}

// faultLasts bounds a fault, since a provider may retry until its own timeout.
const faultLasts = 20 * time.Second

// Start serves a proxy for the API at this URL.
func Start(api string) (*Proxy, error) {
	target, err := url.Parse(api)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("the API's address must be a URL that begins with http:// or https://")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the proxy: %w", err)
	}
	p := &Proxy{URL: "http://" + listener.Addr().String(), routine: map[[sha256.Size]byte]bool{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding") // so that answers can be read
			if password, ok := target.User.Password(); ok && r.Out.Header.Get("Authorization") == "" {
				r.Out.SetBasicAuth(target.User.Username(), password)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			// A redirect must not lead the provider past the proxy.
			if to, err := r.Location(); err == nil && to.Host == target.Host && to.Scheme == target.Scheme {
				if rest, below := strings.CutPrefix(to.RequestURI(), strings.TrimSuffix(target.Path, "/")+"/"); below {
					r.Header.Set("Location", p.URL+"/"+rest)
				}
			}
			return nil
		},
		Transport: patient{},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "providercheck cannot reach the API: "+err.Error(), http.StatusBadGateway)
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}
	p.server = &http.Server{Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = p.server.Serve(listener) }() // it ends with Close
	return p, nil
}

// Close stops the proxy.
func (p *Proxy) Close() { _ = p.server.Close() }

// Fail makes requests fail from the nth on, counted from when armed first holds.
// The fault lasts until the next call of Take.
func (p *Proxy) Fail(n int, armed func() bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = &fault{armed: armed, from: n}
}

// Take returns the exchanges since it was last called. If they are those of a plan,
// the writes among them are from now on routine, and are left out of those of an
// apply: a log-in is no part of a Create. A nil Proxy has none.
func (p *Proxy) Take(ofPlan bool) (taken []Exchange) {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.exchanges {
		if ofPlan && e.Writes() {
			p.routine[e.key()] = true
		}
		if ofPlan || !p.routine[e.key()] {
			taken = append(taken, *e)
		}
	}
	p.exchanges, p.fault = nil, nil
	return taken
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	e := &Exchange{At: time.Now(), Method: r.Method, Path: r.URL.Path}
	if e.Writes() {
		e.Request, _ = io.ReadAll(io.LimitReader(r.Body, kept)) // the API meets the same error
		if len(e.Request) < kept {
			r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.Request)), nil }
		}
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(e.Request), r.Body), r.Body}
	}
	answer := &recorder{ResponseWriter: w, proxy: p, exchange: e}
	if !p.admit(e) {
		// Clients retry a 5xx, and may take a 403 or a 404 to mean that the object is gone.
		w.Header().Set("Content-Type", "application/json")
		answer.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error": "providercheck failed this request on purpose"}`)
		return
	}
	p.forward.ServeHTTP(answer, r)
}

func (p *Proxy) admit(e *Exchange) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exchanges = append(p.exchanges, e)
	f := p.fault
	if f == nil || p.routine[e.key()] || f.count == 0 && !f.armed() {
		return true
	}
	if f.count++; f.count == f.from {
		f.since = e.At
	}
	return f.count < f.from || e.At.Sub(f.since) > faultLasts
}

// patient repeats a request that the API has throttled. The pace is the checker's doing,
// and no fault of the provider's.
type patient struct{}

func (patient) RoundTrip(r *http.Request) (*http.Response, error) {
	for wait := 50 * time.Millisecond; ; wait *= 2 {
		resp, err := http.DefaultTransport.RoundTrip(r)
		if err != nil || resp.StatusCode != http.StatusTooManyRequests || wait > time.Second || r.Body != nil && r.GetBody == nil {
			return resp, err
		}
		_ = resp.Body.Close() // nothing was written to it
		time.Sleep(wait)
		if r = r.Clone(r.Context()); r.Body != nil {
			r.Body, _ = r.GetBody() // it is in memory
		}
	}
}

// kept is how much of a body is noted.
const kept = 64 << 10

// A recorder notes an answer before the provider can see it.
type recorder struct {
	http.ResponseWriter
	proxy    *Proxy
	exchange *Exchange
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) WriteHeader(status int) {
	r.proxy.mu.Lock()
	r.exchange.Status, r.exchange.Location = status, r.Header().Get("Location")
	r.proxy.mu.Unlock()
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(data []byte) (int, error) {
	r.proxy.mu.Lock()
	if len(r.exchange.Answer) < kept {
		r.exchange.Answer = append(r.exchange.Answer, data...)
	}
	r.proxy.mu.Unlock()
	return r.ResponseWriter.Write(data)
}

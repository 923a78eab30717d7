package sandbox

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Tokens issues bearer tokens that cannot be renewed, and runs jobs for those
// who hold one. Its 401 does not say why.
type Tokens struct {
	mu     sync.Mutex
	tokens map[string]*bearerToken // by id
	jobs   int
	single bool
	maxTTL time.Duration
	faults map[string]int // status by route
}

type bearerToken struct {
	secret  string
	expires time.Time
	revoked bool
}

func (b *bearerToken) live() bool { return !b.revoked && time.Now().Before(b.expires) }

// The routes of Tokens, for [Tokens.Fail].
const (
	IssueToken  = "POST /v1/tokens"
	RevokeToken = "DELETE /v1/tokens/{id}"
	StartJob    = "POST /v1/jobs"
)

func newTokens(mux *http.ServeMux) *Tokens {
	t := &Tokens{tokens: map[string]*bearerToken{}, maxTTL: 12 * time.Hour, faults: map[string]int{}}
	for route, handle := range map[string]http.HandlerFunc{IssueToken: t.issue, RevokeToken: t.revoke, StartJob: t.startJob} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			t.mu.Lock()
			defer t.mu.Unlock()
			if status := t.faults[route]; status != 0 {
				refuse(w, status, strings.ToLower(http.StatusText(status)))
				return
			}
			handle(w, r)
		})
	}
	return t
}

func (t *Tokens) issue(w http.ResponseWriter, r *http.Request) {
	var body struct {
		ID         string `json:"id"`
		Token      string `json:"token"`
		TTLSeconds int64  `json:"ttl_seconds"`
	}
	if !decode(w, r, &body) {
		return
	}
	if body.TTLSeconds < 1 {
		refuse(w, http.StatusBadRequest, "ttl_seconds must be at least 1")
		return
	}
	body.ID, body.Token = fmt.Sprintf("token-%d", len(t.tokens)+1), "sandbox_"+rand.Text()
	body.TTLSeconds = min(body.TTLSeconds, int64(t.maxTTL/time.Second))
	for _, earlier := range t.tokens {
		earlier.revoked = earlier.revoked || t.single
	}
	t.tokens[body.ID] = &bearerToken{secret: body.Token, expires: time.Now().Add(time.Duration(body.TTLSeconds) * time.Second)}
	answer(w, http.StatusCreated, body)
}

func (t *Tokens) revoke(w http.ResponseWriter, r *http.Request) {
	token := t.tokens[r.PathValue("id")]
	if token == nil || !token.live() {
		refuse(w, http.StatusNotFound, "no such token")
		return
	}
	token.revoked = true
	w.WriteHeader(http.StatusNoContent)
}

func (t *Tokens) startJob(w http.ResponseWriter, r *http.Request) {
	if secret, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); !ok || !t.accepts(secret) {
		refuse(w, http.StatusUnauthorized, "invalid token")
		return
	}
	t.jobs++
	answer(w, http.StatusCreated, map[string]string{"id": fmt.Sprintf("job-%d", t.jobs)})
}

func (t *Tokens) accepts(secret string) bool {
	for _, token := range t.tokens {
		if token.secret == secret {
			return token.live()
		}
	}
	return false
}

// Accepts reports whether a job could be started with the token now.
func (t *Tokens) Accepts(secret string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.accepts(secret)
}

// Issued returns every token that was ever issued.
func (t *Tokens) Issued() (secrets []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, token := range t.tokens {
		secrets = append(secrets, token.secret)
	}
	return secrets
}

// Live counts the tokens that have neither expired nor been revoked.
func (t *Tokens) Live() (count int) {
	for _, secret := range t.Issued() {
		if t.Accepts(secret) {
			count++
		}
	}
	return count
}

// Jobs counts the jobs that were started.
func (t *Tokens) Jobs() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.jobs
}

// Limit sets the longest TTL that is granted, whatever is asked for.
func (t *Tokens) Limit(ttl time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.maxTTL = ttl
}

// OnlyOne makes each new token end all the others.
func (t *Tokens) OnlyOne() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.single = true
}

// Fail makes a route answer with the status, or work again if that is zero.
func (t *Tokens) Fail(route string, status int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults[route] = status
}

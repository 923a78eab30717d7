package sandbox

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A Cache is the object of the lifecycle example.
type Cache struct {
	Project string            `json:"project"`
	Name    string            `json:"name"`
	SizeGB  int64             `json:"size_gb"`
	Labels  map[string]string `json:"labels"`
	Status  string            `json:"status"`
	Message string            `json:"message"`
	Host    string            `json:"host"`
	Etag    string            `json:"etag"`
}

// Caches serves /v1/projects/{project}/caches. Its writes end some time after they are
// answered, and its reads can lag behind them. An id is "project/name".
type Caches struct {
	mu       sync.Mutex
	caches   map[string]*cacheEntry
	answered map[string]Cache // by Idempotency-Key
	writes   int
	calls    CacheCalls

	takes   time.Duration
	limit   *rate.Limiter
	lagging int
	failure string
	fault   Fault
}

type cacheEntry struct {
	Cache
	was       *Cache    // before the last write; nil if that was the create
	done      time.Time // when the write under way ends
	failure   string    // why it will fail
	holdsData bool
}

// CacheCalls counts requests. One that the rate limit refused counts only as that.
type CacheCalls struct{ Gets, Lists, Writes, Refused int }

const cachesPerPage = 100

func newCaches(mux *http.ServeMux) *Caches {
	c := &Caches{caches: map[string]*cacheEntry{}, answered: map[string]Cache{}, limit: rate.NewLimiter(rate.Inf, 0)}
	const route = " /v1/projects/{project}/caches"
	mux.HandleFunc("POST"+route, c.admit(&c.calls.Writes, c.create))
	mux.HandleFunc("GET"+route, c.admit(&c.calls.Lists, c.list))
	mux.HandleFunc("GET"+route+"/{name}", c.admit(&c.calls.Gets, c.existing(c.get)))
	mux.HandleFunc("PATCH"+route+"/{name}", c.admit(&c.calls.Writes, c.existing(c.update)))
	mux.HandleFunc("DELETE"+route+"/{name}", c.admit(&c.calls.Writes, c.existing(c.delete)))
	return c
}

// Get returns a cache as it really is, or the zero value if there is none.
func (c *Caches) Get(id string) (cache Cache) {
	c.locked(func() {
		if e := c.caches[id]; e != nil {
			cache = deepCopy(e.Cache)
		}
	})
	return cache
}

// Len returns the number of caches.
func (c *Caches) Len() (n int) {
	c.locked(func() { n = len(c.caches) })
	return n
}

// Edit changes or creates a cache as a person at the console would, at once.
func (c *Caches) Edit(id string, edit func(*Cache)) {
	c.locked(func() {
		if c.caches[id] == nil {
			project, name, _ := strings.Cut(id, "/")
			c.caches[id] = &cacheEntry{Cache: Cache{Project: project, Name: name, SizeGB: 1, Labels: ownLabels(nil), Status: "ready", Host: cacheHost(project, name)}}
		}
		e := c.caches[id]
		e.Cache = deepCopy(e.Cache)
		edit(&e.Cache)
		e.Etag = c.nextEtag()
	})
}

// Fill puts data in a cache, which can then be deleted only by force.
func (c *Caches) Fill(id string) { c.locked(func() { c.caches[id].holdsData = true }) }

// Take sets how long each write goes on after it has been answered.
func (c *Caches) Take(d time.Duration) { c.locked(func() { c.takes = d }) }

// Allow answers 429 to requests beyond this many a second.
func (c *Caches) Allow(perSecond int) {
	c.locked(func() { c.limit = rate.NewLimiter(rate.Limit(perSecond), perSecond) })
}

// Lag makes the next reads of one cache show it as it was before its last write. For a
// cache that has only been created, that is a 404.
func (c *Caches) Lag(reads int) { c.locked(func() { c.lagging = reads }) }

// EndNextWriteFailed makes the next create or update end in the status "failed".
func (c *Caches) EndNextWriteFailed(reason string) { c.locked(func() { c.failure = reason }) }

// FailNextWrite makes the next create or update answer 500.
func (c *Caches) FailNextWrite(f Fault) { c.locked(func() { c.fault = f }) }

// Calls returns the requests since it was last called.
func (c *Caches) Calls() (calls CacheCalls) {
	c.locked(func() { calls, c.calls = c.calls, CacheCalls{} })
	return calls
}

// locked calls f once every write whose time has come is over.
func (c *Caches) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for id, e := range c.caches {
		switch {
		case e.done.IsZero() || now.Before(e.done):
			continue
		case e.Status == "deleting":
			delete(c.caches, id)
		case e.failure != "":
			e.Status, e.Message = "failed", e.failure
		default:
			e.Status, e.Host = "ready", cacheHost(e.Project, e.Name)
		}
		e.done = time.Time{}
	}
	f()
}

func (c *Caches) admit(count *int, handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.locked(func() {
			if !c.limit.Allow() {
				c.calls.Refused++
				w.Header().Set("Retry-After", "1")
				refuse(w, http.StatusTooManyRequests, "too many requests")
				return
			}
			*count++
			handle(w, r)
		})
	}
}

func (c *Caches) existing(handle func(http.ResponseWriter, *http.Request, *cacheEntry)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if e := c.caches[r.PathValue("project")+"/"+r.PathValue("name")]; e != nil {
			handle(w, r, e)
		} else {
			refuse(w, http.StatusNotFound, "there is no such cache")
		}
	}
}

func (c *Caches) create(w http.ResponseWriter, r *http.Request) {
	var asked Cache
	if !decode(w, r, &asked) {
		return
	}
	key, id := r.Header.Get("Idempotency-Key"), r.PathValue("project")+"/"+asked.Name
	switch first, repeated := c.answered[key]; {
	case repeated && key != "":
		answer(w, http.StatusAccepted, first)
	case asked.Name == "" || strings.Contains(asked.Name, "/") || asked.SizeGB < 1:
		refuse(w, http.StatusBadRequest, "a cache needs a name with no slash, and a size_gb of at least 1")
	case c.caches[id] != nil:
		refuse(w, http.StatusConflict, "the name is taken")
	default:
		c.write(w, func() Cache {
			e := &cacheEntry{Cache: Cache{Project: r.PathValue("project"), Name: asked.Name, SizeGB: asked.SizeGB, Labels: ownLabels(asked.Labels)}}
			c.begin(e, "creating")
			c.caches[id], c.answered[key] = e, e.Cache
			return e.Cache
		})
	}
}

func (c *Caches) get(w http.ResponseWriter, _ *http.Request, e *cacheEntry) {
	shown := &e.Cache
	if c.lagging > 0 {
		c.lagging--
		shown = e.was
	}
	if shown == nil {
		refuse(w, http.StatusNotFound, "there is no such cache")
		return
	}
	answer(w, http.StatusOK, shown)
}

func (c *Caches) update(w http.ResponseWriter, r *http.Request, e *cacheEntry) {
	var asked struct {
		SizeGB *int64            `json:"size_gb"`
		Labels map[string]string `json:"labels"`
	}
	switch {
	case !decode(w, r, &asked):
	case e.Status != "ready" && e.Status != "failed":
		refuse(w, http.StatusConflict, "the cache is "+e.Status)
	case asked.SizeGB != nil && *asked.SizeGB < 1:
		refuse(w, http.StatusBadRequest, "size_gb must be at least 1")
	default:
		c.write(w, func() Cache {
			was := e.Cache
			e.was = &was
			if asked.SizeGB != nil {
				e.SizeGB = *asked.SizeGB
			}
			if asked.Labels != nil {
				e.Labels = ownLabels(asked.Labels)
			}
			c.begin(e, "updating")
			return e.Cache
		})
	}
}

func (c *Caches) delete(w http.ResponseWriter, r *http.Request, e *cacheEntry) {
	if e.holdsData && r.URL.Query().Get("force") != "true" {
		refuse(w, http.StatusBadRequest, "the cache holds data")
		return
	}
	was := e.Cache
	e.was, e.Status, e.Etag, e.done = &was, "deleting", c.nextEtag(), time.Now().Add(c.takes)
	w.WriteHeader(http.StatusAccepted)
}

// list takes the name of a page's last cache as the token of the next.
func (c *Caches) list(w http.ResponseWriter, r *http.Request) {
	page := struct {
		Caches []Cache `json:"caches"`
		Next   string  `json:"next_page_token,omitempty"`
	}{Caches: []Cache{}}
	after := r.URL.Query().Get("page_token")
	for _, id := range slices.Sorted(maps.Keys(c.caches)) {
		if e := c.caches[id]; e.Project == r.PathValue("project") && e.Name > after {
			if len(page.Caches) == cachesPerPage {
				page.Next = page.Caches[cachesPerPage-1].Name
				break
			}
			page.Caches = append(page.Caches, e.Cache)
		}
	}
	answer(w, http.StatusOK, page)
}

// write carries a write out and answers it, as far as a planned fault allows.
func (c *Caches) write(w http.ResponseWriter, carryOut func() Cache) {
	fault := c.fault
	c.fault = 0
	var cache Cache
	if fault != Refused {
		cache = carryOut()
	}
	if fault != 0 {
		refuse(w, http.StatusInternalServerError, "storage is unavailable")
		return
	}
	answer(w, http.StatusAccepted, cache)
}

func (c *Caches) begin(e *cacheEntry, status string) {
	e.Status, e.Message, e.Etag, e.done = status, "", c.nextEtag(), time.Now().Add(c.takes)
	e.failure, c.failure = c.failure, ""
}

func (c *Caches) nextEtag() string {
	c.writes++
	return fmt.Sprint("e", c.writes)
}

func cacheHost(project, name string) string { return name + "." + project + ".cache.example.com" }

// ownLabels adds the label that the server puts on every cache.
func ownLabels(asked map[string]string) map[string]string {
	labels := map[string]string{"engine": "memcached"}
	maps.Copy(labels, asked)
	return labels
}

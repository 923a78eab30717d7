package statemachine

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	listLifetime = 2 * time.Minute
	maxHeld      = 20_000 // objects, in all scopes

	// Pages come one after another, whereas gets come ten at a time. So Reads stand
	// and wait for only so many pages, more as the list answers Reads,
	// and only so long. Later pages are fetched by one Read while the others go on.
	pagesWaitedFor, answersPerPage = 20, 2
	listPatience                   = 10 * time.Second

	pageTimeout     = 30 * time.Second
	pagePause       = 250 * time.Millisecond // after a page has failed
	maxPageFailures = 3                      // in a row
	maxUselessPages = 10                     // in a row
)

// Confirm returns the get function for a resource's Read. Pass it to [Machine.Read],
// or call it. It answers with the listed object if unchanged accepts that, and
// otherwise calls get.
//
// The function unchanged reports whether storing a listed object would leave the prior
// state as it is. If it is nil, as it should be with no prior state, get is called.
//
// A list is kept for two minutes and answers once for each object. At most 20,000
// objects are held, and one page more.
func (l *SharedList[K, T]) Confirm(scope string, key K, get Getter[T], unchanged func(listed T) bool) Getter[T] {
	if l == nil || unchanged == nil {
		return get
	}
	return func(ctx context.Context) (T, error) {
		if err := l.checkWith(get); err != nil {
			var none T
			return none, err
		}
		if listed, ok := l.lookUp(ctx, scope, key); ok && unchanged(listed) {
			return listed, nil
		}
		return get(ctx)
	}
}

// A listing is what Reads have fetched of one scope's list. The SharedList's mutex
// guards it, but for pages, which belongs to the Read that is fetching.
type listing[K comparable, T any] struct {
	pages    *pager[T]
	objects  map[K]T    // listed, and not yet asked for
	finished map[K]bool // the keys that Reads have looked up

	// Each Read pays for one page, so there are never more pages than Reads.
	reads, fetched, answers int

	began       time.Time     // when the first page was asked for
	fetching    chan struct{} // if not nil, is closed when the page in flight is in
	failures    int
	pausedUntil time.Time
	over        bool // whether no more pages are to be fetched
}

// lookUp finds an object in the scope's listing, with more pages if they may pay.
func (l *SharedList[K, T]) lookUp(ctx context.Context, scope string, key K) (object T, found bool) {
	ctx, cancel := halfTheTime(ctx, pageTimeout)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written[scoped[K]{scope, key}] {
		return object, false
	}
	s := l.listingOf(scope)
	if s.finished[key] {
		return object, false
	}
	// The first Read may be the only one.
	s.reads++
	for helped := false; s.reads > 1 && !s.over && ctx.Err() == nil; {
		if _, listed := s.objects[key]; listed || !l.advance(ctx, s, &helped) {
			break
		}
	}

	s.finished[key] = true
	if object, found = s.objects[key]; found {
		delete(s.objects, key)
		l.held--
		s.answers++
	}
	return object, found && !l.written[scoped[K]{scope, key}]
}

func (l *SharedList[K, T]) listingOf(scope string) *listing[K, T] {
	if s := l.listings[scope]; s != nil {
		return s
	}
	if l.listings == nil {
		l.listings = map[string]*listing[K, T]{}
	}
	s := &listing[K, T]{pages: l.pager(scope), objects: map[K]T{}, finished: map[K]bool{}}
	l.listings[scope] = s
	time.AfterFunc(listLifetime, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.listings, scope)
		l.held -= len(s.objects)
		s.objects, s.over = nil, true
	})
	return s
}

// advance fetches a page or waits for one. It returns false if the Read should wait no
// longer. helped says whether this Read has fetched a page.
func (l *SharedList[K, T]) advance(ctx context.Context, s *listing[K, T], helped *bool) bool {
	if s.began.IsZero() {
		s.began = time.Now()
	}
	until := s.began.Add(listPatience)
	patient := time.Now().Before(until) && s.fetched <= pagesWaitedFor+s.answers/answersPerPage
	switch fetching, pausedUntil := s.fetching, s.pausedUntil; {
	case fetching != nil:
		if patient {
			l.unlocked(func() {
				select {
				case <-fetching:
				case <-time.After(time.Until(until)):
				case <-ctx.Done():
				}
			})
		}
		return patient
	case s.fetched >= s.reads || l.held >= maxHeld || *helped && !patient:
		return false
	case time.Now().Before(pausedUntil):
		if !patient || pausedUntil.After(until) {
			return false
		}
		l.unlocked(func() { sleepUntil(ctx, pausedUntil) })
		return true
	}
	*helped = true
	l.fetchPage(ctx, s)
	return true
}

func (l *SharedList[K, T]) fetchPage(ctx context.Context, s *listing[K, T]) {
	s.fetched++
	s.fetching = make(chan struct{})
	defer func() {
		close(s.fetching)
		s.fetching = nil
	}()
	var (
		page map[K]T
		err  error
	)
	l.unlocked(func() { page, err = l.keyedPage(ctx, s.pages) })

	switch known := marksOf(err); {
	case s.over: // It has expired meanwhile.
	case err == nil:
		news := false
		for key, object := range page {
			if _, listed := s.objects[key]; !listed && !s.finished[key] {
				s.objects[key], news = object, true
				l.held++
			}
		}
		s.failures, s.over = 0, s.pages.done || s.pages.barren(!news) >= maxUselessPages
	default:
		s.failures++
		s.pausedUntil = time.Now().Add(max(known.delay, pagePause))
		// A Read that was cut short says nothing of the list, unless that keeps happening.
		if s.over = s.failures >= maxPageFailures || !known.retry && ended(ctx) == nil; s.over {
			tflog.Debug(ctx, "The list failed, so objects are read one by one")
		}
	}
}

func (l *SharedList[K, T]) keyedPage(ctx context.Context, pages *pager[T]) (map[K]T, error) {
	objects, err := pages.fetch(ctx)
	page := make(map[K]T, len(objects))
	for _, object := range objects {
		page[l.Key(object)] = object
	}
	return page, err
}

// unlocked calls f without the mutex, which the caller holds.
func (l *SharedList[K, T]) unlocked(f func()) {
	l.mu.Unlock()
	defer l.mu.Lock()
	f()
}

// halfTheTime is a context for a list, which leaves time to fall back on a get.
func halfTheTime(ctx context.Context, atMost time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		atMost = min(atMost, time.Until(deadline)/2)
	}
	return context.WithTimeout(ctx, atMost)
}

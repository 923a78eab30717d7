package statemachine

import (
	"context"
	"maps"
	"time"
)

const (
	// waitsPerPage is how many waits a page must serve to pay, since shared polls come
	// up to three times as often as a wait's own.
	waitsPerPage = 3

	// A list may never show a change. So a wait fetches its object whenever it has
	// doubled in age, but within these bounds.
	leastTrust, mostTrust = 30 * time.Second, 5 * time.Minute

	// A wait whose object the list lacked polls alone for aloneTime, and a list that
	// served nobody rests for longer each time.
	aloneTime           = 30 * time.Second
	leastRest, mostRest = 10 * time.Second, 5 * time.Minute

	// A wait that has not polled for this long is taken to have ended.
	watcherLifetime = 90 * time.Second
	// A poll this near the deadline may be the last, and does not rely on the list.
	lastPolls = 5 * time.Second
)

// Watch returns the get function for a [Machine]'s wait on an object that has been
// written. While three or more waits in a scope are in a status that is neither stable
// nor failed, one list call tells them all that it has not changed. A change, and an
// object that the list lacks, is fetched with get, so only get can end a wait.
func (l *SharedList[K, T]) Watch(scope string, key K, get Getter[T]) Getter[T] {
	if l == nil {
		return get
	}
	l.Forget(scope, key)
	return func(ctx context.Context) (T, error) {
		if err := l.checkWith(get); err != nil {
			var none T
			return none, err
		}
		t := ticketFrom(ctx)
		s, known, shares := l.board(scope, key, t)
		lacking := false
		if shares && time.Since(known.fetched) < min(max(known.fetched.Sub(known.began), leastTrust), mostTrust) {
			listCtx, cancel := halfTheTime(ctx, pageTimeout)
			listed, err := s.poller.Get(key)(listCtx)
			cancel()
			if err == nil && t.pending(listed) {
				return known.object, nil
			}
			lacking = err != nil
		}

		t.giveUpSeat()
		t.unstamp()
		object, err := get(ctx)
		if shares && !lacking {
			t.stamp(&s.poller, time.Time{}, false) // The next list call is to wake this wait.
		}
		l.noteFetched(s, key, object, err == nil && !isNil(object) && t.pending != nil && t.pending(object), lacking)
		return object, err
	}
}

// A watch is the waits in one scope. The SharedList's mutex guards it.
type watch[K comparable, T any] struct {
	poller       Poller[K, T]
	watchers     map[K]watcher[T]
	swept        time.Time
	rest         time.Duration
	restingUntil time.Time
}

// A watcher is a wait whose last two polls found the same passing status.
type watcher[T any] struct {
	object                 T // as get last returned it
	began, fetched, polled time.Time
	aloneUntil             time.Time
}

// board returns what is known of a wait, and whether the list may serve its poll.
func (l *SharedList[K, T]) board(scope string, key K, t *ticket) (*watch[K, T], watcher[T], bool) {
	l.mu.Lock()
	s, now := l.watchOf(scope), time.Now()
	if now.Sub(s.swept) > time.Second {
		maps.DeleteFunc(s.watchers, func(_ K, w watcher[T]) bool { return now.Sub(w.polled) > watcherLifetime })
		s.swept = now
	}
	w, known := s.watchers[key]
	if known {
		w.polled = now
		s.watchers[key] = w
	}
	pays := len(s.watchers) >= waitsPerPage && now.After(s.restingUntil) && now.After(w.aloneUntil)
	l.mu.Unlock()
	return s, w, known && pays && t.pending != nil && t.pending(w.object) && t.deadline.Sub(now) > lastPolls
}

func (l *SharedList[K, T]) watchOf(scope string) *watch[K, T] {
	if s := l.watches[scope]; s != nil {
		return s
	}
	if l.watches == nil {
		l.watches = map[string]*watch[K, T]{}
	}
	s := &watch[K, T]{watchers: map[K]watcher[T]{}}
	s.poller.List = func(ctx context.Context, keys []K) (map[K]T, error) { return l.find(ctx, scope, s, keys), nil }
	l.watches[scope] = s
	return s
}

func (l *SharedList[K, T]) noteFetched(s *watch[K, T], key K, object T, pending, lacking bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !pending {
		delete(s.watchers, key)
		return
	}
	w, now := s.watchers[key], time.Now()
	if w.began.IsZero() {
		w.began = now
	}
	if lacking {
		w.aloneUntil = now.Add(aloneTime)
	}
	w.object, w.fetched, w.polled = object, now, now
	s.watchers[key] = w
}

// find lists until it has these keys, or has fetched as many pages as can pay.
func (l *SharedList[K, T]) find(ctx context.Context, scope string, s *watch[K, T], keys []K) map[K]T {
	l.mu.Lock()
	affordable := len(s.watchers) / waitsPerPage
	if time.Now().Before(s.restingUntil) {
		affordable = 0
	}
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	found, pages, fetched := map[K]T{}, l.pager(scope), 0
	for ; fetched < affordable && len(found) < len(keys) && !pages.done; fetched++ {
		page, err := l.keyedPage(ctx, pages)
		if err != nil {
			pages.done = true
		}
		for _, key := range keys {
			if object, ok := page[key]; ok {
				found[key] = object
			}
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case len(found) >= waitsPerPage*fetched && fetched > 0:
		s.rest = 0
	case len(found) < min(len(keys), fetched):
		s.rest = min(max(2*s.rest, leastRest), mostRest)
		s.restingUntil = time.Now().Add(s.rest)
	}
	return found
}

package statemachine

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
)

// A SharedList lets the Reads and waits of one run share a paged list call, so that
// a plan of 1,000 objects costs about a dozen requests. Make one for each kind of
// object when the provider is configured, and keep it in the client.
//
// A list may be stale or incomplete, so it only ever confirms what is known already.
// Anything else, an error or a missing object included, comes from the object's own
// get function. Pages are fetched only as they pay, so the list at worst about doubles
// the requests, however few of an account's objects the workspace owns.
//
// A scope is what one list call covers, such as a project; use "" if there is only
// one. A SharedList must not be copied or changed after its first use, and there is
// nothing to close. A nil one leaves everything to the get function.
type SharedList[K comparable, T any] struct {
	// Page fetches one page of a scope's objects. The token is empty for the first,
	// and next is empty after the last. Errors are marked as a [Getter]'s are.
	Page func(ctx context.Context, scope, token string) (objects []T, next string, err error)

	// Key returns what tells an object from the others in its scope.
	Key func(T) K

	mu       sync.Mutex
	listings map[string]*listing[K, T] // for Reads, by scope
	held     int                       // how many objects they hold
	written  map[scoped[K]]bool
	watches  map[string]*watch[K, T] // for waits, by scope
}

type scoped[K comparable] struct {
	scope string
	key   K
}

// Forget says that an object is about to be written, or has been. No list answers a
// Read of it from then on. [SharedList.Watch] does this itself.
func (l *SharedList[K, T]) Forget(scope string, key K) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written == nil {
		l.written = map[scoped[K]]bool{}
	}
	l.written[scoped[K]{scope, key}] = true
}

// All yields each object of a scope once, from a list of its own, for a list resource
// or a data source. It fetches a page when the last has been used, and retries it as
// [Machine.Read] would. An error is the last thing yielded; a list that goes round in
// a circle gives one.
func (l *SharedList[K, T]) All(ctx context.Context, scope string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		if err := l.check(); err != nil {
			yield(none, err)
			return
		}
		pages, seen := l.pager(scope), map[K]bool{}
		retrying := Machine[[]T, bool]{Status: func([]T) bool { return true }}
		for !pages.done {
			w := retrying.begin(pages.fetch, "a page of the list", nil)
			if !w.pollToRead(ctx) {
				yield(none, w.err)
				return
			}
			before := len(seen)
			for _, object := range w.object {
				if key := l.Key(object); !seen[key] {
					if seen[key] = true; !yield(object, nil) {
						return
					}
				}
			}
			if pages.barren(len(seen) == before) > maxBarrenPages {
				yield(none, errEndless)
				return
			}
		}
	}
}

// maxBarrenPages is generous, since an API that filters after it has cut its pages
// gives many that are empty.
const maxBarrenPages = 1000

var errEndless = errors.New("the API's list has no last page")

func (l *SharedList[K, T]) check() error {
	if l == nil || l.Page == nil || l.Key == nil {
		return invalid("the SharedList, its Page or its Key is nil; set both functions")
	}
	return nil
}

// checkWith also checks the get function that the list stands in front of.
func (l *SharedList[K, T]) checkWith(get Getter[T]) error {
	if get == nil {
		return invalid("the get function given to a SharedList is nil; pass one that fetches the object")
	}
	return l.check()
}

// A pager goes once through the pages of a scope. It is for one goroutine at a time.
type pager[T any] struct {
	page   func(ctx context.Context, token string) ([]T, string, error)
	token  string
	used   map[string]bool
	done   bool
	unused int // how many pages in a row have brought nothing new
}

func (l *SharedList[K, T]) pager(scope string) *pager[T] {
	return &pager[T]{used: map[string]bool{}, page: func(ctx context.Context, token string) ([]T, string, error) {
		return l.Page(withTicket(ctx, nil), scope, token)
	}}
}

// fetch returns the next page. After an error it asks for the same one again.
func (p *pager[T]) fetch(ctx context.Context) ([]T, error) {
	if p.used[p.token] {
		return nil, errEndless
	}
	objects, next, err := p.page(ctx, p.token)
	if err != nil {
		return nil, hide(ErrNotFound, err) // It says nothing of any one object.
	}
	p.used[p.token] = true
	p.token, p.done = next, next == ""
	return slices.DeleteFunc(slices.Clone(objects), isNil), nil
}

// barren notes whether a page brought nothing new, and counts such pages in a row.
func (p *pager[T]) barren(nothingNew bool) int {
	if p.unused++; !nothingNew {
		p.unused = 0
	}
	return p.unused
}

package lifecycle

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/statemachine"
)

// maxSessions bounds what a test process keeps, which configures a provider again for
// every command. A CLI's provider process has one client.
const maxSessions = 64

// A session is what the requests about one resource type share through one client. The
// framework makes a new resource value for each request.
type session[C comparable, T any] struct {
	client C
	list   *statemachine.SharedList[string, T] // nil without List

	mu     sync.Mutex
	recent map[string]event // by id
	sweep  int              // how many events there may be before old ones are dropped
}

// An event is a create or a delete that reads may not show yet.
type event struct {
	until   time.Time
	deleted tftypes.Value // the object's last state; null for a create
}

type sessions[C comparable, T any] struct {
	sync.Mutex
	all []*session[C, T] // oldest first
}

func (c *call[C, M, T]) session() *session[C, T] {
	s := &c.sessions
	s.Lock()
	defer s.Unlock()
	if i := slices.IndexFunc(s.all, func(s *session[C, T]) bool { return s.client == c.client }); i >= 0 {
		return s.all[i]
	}
	begun := &session[C, T]{client: c.client, list: c.sharedList(), recent: map[string]event{}}
	s.all = append(s.all[max(0, len(s.all)+1-maxSessions):], begun)
	return begun
}

func (s *session[C, T]) noteCreated(id string, lag time.Duration) {
	s.noteDeleted(id, tftypes.Value{}, lag)
}

func (s *session[C, T]) noteDeleted(id string, state tftypes.Value, lag time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.recent[id] = (event{now.Add(lag), state}); len(s.recent) > s.sweep {
		maps.DeleteFunc(s.recent, func(_ string, e event) bool { return !now.Before(e.until) })
		s.sweep = 2 * len(s.recent)
	}
}

func (s *session[C, T]) last(id string) event {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.recent[id]; time.Now().Before(e.until) {
		return e
	}
	return event{}
}

// predecessor returns the state of an object with this id that has just been deleted, or null.
func (s *session[C, T]) predecessor(id string) tftypes.Value { return s.last(id).deleted }

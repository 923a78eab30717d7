package statemachine

import (
	"slices"
	"sync"
	"time"
)

// maxLessons bounds a Durations, and is how soon it forgets a pace that has changed.
const maxLessons = 24

// Durations remembers how long the last 24 waits for one kind of operation took,
// such as the creates of databases. Later waits poll seldom until those times draw
// near, though never more than about 80 seconds apart. Make one with new, and set it
// as [Machine.Learned].
//
// It learns only from waits that succeed, and is safe for concurrent use. It lasts
// as long as the provider's process, so it pays when one apply has more objects of
// a kind than the CLI works on at once.
type Durations struct {
	mu      sync.Mutex
	lessons []lesson // oldest first; replaced and never changed, so readers may keep it
}

// A lesson says that an operation ended between two polls.
type lesson struct{ pendingAt, doneBy time.Duration }

func (d *Durations) add(pendingAt, doneBy time.Duration) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lessons = slices.Concat(d.lessons[max(0, len(d.lessons)+1-maxLessons):], []lesson{{pendingAt, doneBy}})
}

func (d *Durations) all() []lesson {
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lessons
}

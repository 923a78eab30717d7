package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// A Fault is a way for a write to fail. The error quotes the request, secrets
// and all, as those of a careless API do.
type Fault int

// The faults.
const (
	Refused        Fault = iota + 1 // The write fails, and changes nothing.
	FailedButTaken                  // The write takes effect, and fails all the same.
)

// A shelf keeps the objects of one kind: databases, clusters, connectors, host keys
// or bundles. The kind supplies its rules.
type shelf[T any] struct {
	// decide returns what a request makes of an object, which is nil if it is new.
	decide func(old *T, request T) (T, error)
	// show returns the body of an answer.
	show func(id string, object T) any

	mu      sync.Mutex
	objects map[string]T
	created int
	sent    []T
	fault   Fault
	meddle  func(*T)
}

// Get returns an object as the server holds it, secrets included, or the zero
// value if there is none.
func (s *shelf[T]) Get(id string) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return deepCopy(s.objects[id])
}

// Len returns the number of objects.
func (s *shelf[T]) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.objects)
}

// Edit changes or creates an object as a person at the console would. No rule
// applies to the result.
func (s *shelf[T]) Edit(id string, edit func(*T)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[id]
	edit(&object)
	s.keep(id, object)
}

// Remove deletes an object, and reports whether there was one.
func (s *shelf[T]) Remove(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.objects[id]
	delete(s.objects, id)
	return found
}

// Sent returns the bodies of the writes since it was last called, failed ones included.
func (s *shelf[T]) Sent() []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	sent := s.sent
	s.sent = nil
	return sent
}

// FailNextWrite makes the next write answer 500.
func (s *shelf[T]) FailNextWrite(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = f
}

// OverrideNextWrite has the last word on the outcome of the next write.
func (s *shelf[T]) OverrideNextWrite(edit func(*T)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meddle = edit
}

func (s *shelf[T]) keep(id string, object T) {
	if s.objects == nil {
		s.objects = map[string]T{}
	}
	s.objects[id] = object
}

// serve adds the four usual routes, of which the update has the given method. Ids
// are prefix-1, prefix-2 and so on.
func (s *shelf[T]) serve(mux *http.ServeMux, update, route, prefix string) {
	mux.HandleFunc("POST "+route, s.locked(func(w http.ResponseWriter, r *http.Request) {
		if id := fmt.Sprintf("%s-%d", prefix, s.created+1); s.write(w, r, id) {
			s.created++
		}
	}))
	mux.HandleFunc(update+" "+route+"/{id}", s.existing(func(w http.ResponseWriter, r *http.Request, id string) {
		s.write(w, r, id)
	}))
	s.serveGetAndDelete(mux, route)
}

func (s *shelf[T]) serveGetAndDelete(mux *http.ServeMux, route string) {
	mux.HandleFunc("GET "+route+"/{id}", s.existing(func(w http.ResponseWriter, _ *http.Request, id string) {
		answer(w, http.StatusOK, s.show(id, s.objects[id]))
	}))
	mux.HandleFunc("DELETE "+route+"/{id}", s.existing(func(w http.ResponseWriter, _ *http.Request, id string) {
		delete(s.objects, id)
		w.WriteHeader(http.StatusNoContent)
	}))
}

func (s *shelf[T]) locked(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		handle(w, r)
	}
}

func (s *shelf[T]) existing(handle func(w http.ResponseWriter, r *http.Request, id string)) http.HandlerFunc {
	return s.locked(func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		if _, found := s.objects[id]; !found {
			refuse(w, http.StatusNotFound, fmt.Sprintf("%q does not exist", id))
			return
		}
		handle(w, r, id)
	})
}

// write answers a POST, PUT or PATCH, and reports whether it took effect.
func (s *shelf[T]) write(w http.ResponseWriter, r *http.Request, id string) bool {
	var request T
	if !decode(w, r, &request) {
		return false
	}
	s.sent = append(s.sent, deepCopy(request))
	fault, meddle := s.fault, s.meddle
	s.fault, s.meddle = 0, nil

	var old *T
	if object, found := s.objects[id]; found {
		old = &object
	}
	object, err := s.decide(old, deepCopy(request))
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return false
	}
	if meddle != nil {
		meddle(&object)
	}
	if fault != Refused {
		s.keep(id, object)
	}
	if fault != 0 {
		quoted, _ := json.Marshal(request) // It was decoded from JSON.
		refuse(w, http.StatusInternalServerError, "storage is unavailable for "+string(quoted))
	} else {
		answer(w, http.StatusOK, s.show(id, object))
	}
	return fault != Refused
}

// deepCopy copies an object of the sandbox, which is always plain JSON.
func deepCopy[T any](object T) (c T) {
	text, _ := json.Marshal(object)
	_ = json.Unmarshal(text, &c)
	return c
}

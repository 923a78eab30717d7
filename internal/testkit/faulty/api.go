// Package faulty is a provider with planted faults, and correct resources beside
// them, on which providercheck is tested. Its API is served by the test.
package faulty

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// An Object is a request or an answer. A null attribute is an absent field.
type Object = map[string]any

// An API stores objects under /objects. Its zero value is ready.
type API struct {
	// Upserts makes a POST overwrite the object that has its name.
	Upserts bool

	mu            sync.Mutex
	objects       map[string]Object
	created, peak int
	locked        bool
	onCreate      func(created int)
}

// OnCreate has a function called after each object is stored, and before the answer.
func (a *API) OnCreate(f func(created int)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.onCreate = f
}

// Names returns the names of the objects that exist.
func (a *API) Names() (names []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(a.objects)) {
		names = append(names, fmt.Sprint(a.objects[id]["name"]))
	}
	return names
}

// Counts returns how many objects were ever made, and the most that existed at once.
func (a *API) Counts() (created, peak int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.created, a.peak
}

// Lock makes every delete fail, or lifts that.
func (a *API) Lock(locked bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.locked = locked
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Object
	_ = json.NewDecoder(r.Body).Decode(&request) // a GET has none
	a.mu.Lock()
	status, answer := a.handle(r.Method, strings.TrimPrefix(r.URL.Path, "/objects/"), request)
	text, _ := json.Marshal(answer) // it came from JSON
	created, onCreate := a.created, a.onCreate
	a.mu.Unlock()
	if onCreate != nil && status == http.StatusCreated {
		onCreate(created)
	}
	w.WriteHeader(status)
	_, _ = w.Write(text) // a client that hung up needs no answer
}

func (a *API) handle(method, id string, request Object) (int, Object) {
	for other, o := range a.objects {
		if a.Upserts && method == http.MethodPost && o["name"] == request["name"] {
			method, id = http.MethodPut, other
		}
	}
	stored, exists := a.objects[id]
	refusal := a.refuse(id, request)
	switch {
	case refusal != "":
		return http.StatusBadRequest, Object{"error": refusal}
	case method == http.MethodPost:
		if a.created++; a.objects == nil {
			a.objects = map[string]Object{}
		}
		request["id"] = fmt.Sprint(a.created)
		a.objects[fmt.Sprint(a.created)] = request
		a.peak = max(a.peak, len(a.objects))
		return http.StatusCreated, request
	case !exists:
		return http.StatusNotFound, Object{"error": "no such object"}
	case method == http.MethodPut:
		request["id"], a.objects[id] = id, request
		return http.StatusOK, request
	case method == http.MethodDelete && (a.locked || stored["protected"] == true):
		return http.StatusConflict, Object{"error": "the object is protected"}
	case method == http.MethodDelete:
		delete(a.objects, id)
	}
	return http.StatusOK, stored
}

func (a *API) refuse(id string, request Object) string {
	for other, o := range a.objects {
		if other != id && request["name"] != nil && o["name"] == request["name"] {
			return "the name is taken"
		}
	}
	if zone, ok := request["zone"]; ok && zone != "north" && zone != "south" {
		return "zone must be one of north, south"
	}
	if _, ok := request["licence"]; ok {
		return "that licence is not on file"
	}
	if request["name"] == "" {
		return fmt.Sprintf("the request %v has no name", request)
	}
	return ""
}

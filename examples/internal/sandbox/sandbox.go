// Package sandbox is the API that the example providers talk to in tests and in
// the demo: one small HTTP server with the awkward habits of real ones.
//
// JSON fields are named as the attributes are, an absent argument is an absent
// field, a missing object is 404, and an error is {"error": "text"}. Each part
// also has Go methods that play the person at the console, or cause a fault.
package sandbox

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
)

// Server is a running sandbox. Close stops it.
type Server struct {
	*httptest.Server
	*API
}

// Start serves a new, empty sandbox on a free loopback port.
func Start() *Server {
	api := New()
	return &Server{Server: httptest.NewServer(api), API: api}
}

// API is the sandbox's handler, with one field for each of its parts.
type API struct {
	http.Handler
	Docker     *Docker
	Databases  *Databases
	Clusters   *Clusters
	Connectors *Connectors
	Bundles    *Bundles
	Tokens     *Tokens
	Caches     *Caches
}

// New returns an empty sandbox.
func New() *API {
	mux := http.NewServeMux()
	return &API{
		Handler:    mux,
		Docker:     newDocker(mux),
		Databases:  newDatabases(mux),
		Clusters:   newClusters(mux),
		Connectors: newConnectors(mux),
		Bundles:    newBundles(mux),
		Tokens:     newTokens(mux),
		Caches:     newCaches(mux),
	}
}

// decode reads a JSON body, or answers 400 and returns false.
func decode[T any](w http.ResponseWriter, r *http.Request, body *T) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	}
	return err == nil
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that hung up needs no answer.
}

func refuse(w http.ResponseWriter, status int, text string) {
	answer(w, status, map[string]string{"error": text})
}

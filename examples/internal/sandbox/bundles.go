package sandbox

import (
	"errors"
	"maps"
	"net/http"
	"slices"
)

// A Bundle is an object of /v1/bundles, or a request for one.
type Bundle struct {
	Values map[string]string `json:"values"`
}

// Bundles keeps named maps of secrets, and answers with their keys alone. A PUT
// creates a bundle or replaces all its values.
type Bundles struct{ shelf[Bundle] }

func newBundles(mux *http.ServeMux) *Bundles {
	b := &Bundles{shelf[Bundle]{
		decide: func(_ *Bundle, request Bundle) (Bundle, error) {
			if request.Values == nil {
				return request, errors.New("values is required")
			}
			return request, nil
		},
		show: func(_ string, stored Bundle) any {
			return map[string][]string{"keys": append([]string{}, slices.Sorted(maps.Keys(stored.Values))...)}
		},
	}}
	mux.HandleFunc("PUT /v1/bundles/{id}", b.locked(func(w http.ResponseWriter, r *http.Request) {
		b.write(w, r, r.PathValue("id"))
	}))
	b.serveGetAndDelete(mux, "/v1/bundles")
	return b
}

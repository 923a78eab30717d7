package sandbox

import "net/http"

// Bundles is not written yet.
type Bundles struct{}

func newBundles(*http.ServeMux) *Bundles { return &Bundles{} }

package sandbox

import "net/http"

// Databases is not written yet.
type Databases struct{}

func newDatabases(*http.ServeMux) *Databases { return &Databases{} }

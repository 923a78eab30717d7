package sandbox

import "net/http"

// Connectors is not written yet.
type Connectors struct{}

func newConnectors(*http.ServeMux) *Connectors { return &Connectors{} }

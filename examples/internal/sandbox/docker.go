package sandbox

import "net/http"

// Docker is not written yet.
type Docker struct{}

func newDocker(*http.ServeMux) *Docker { return &Docker{} }

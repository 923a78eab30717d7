package sandbox

import "net/http"

// Tokens is not written yet.
type Tokens struct{}

func newTokens(*http.ServeMux) *Tokens { return &Tokens{} }

package sandbox

import (
	"crypto/rand"
	"net/http"
)

// A HostKey is an object of /v1/host-keys, or a request for one.
type HostKey struct {
	ID        string `json:"id,omitempty"`
	Comment   string `json:"comment,omitempty"`
	Algorithm string `json:"algorithm"`
	Bits      int64  `json:"bits,omitempty"`
	Key       string `json:"key,omitempty"`
}

// HostKeys generates keys, which are only random text, and shows each once: in
// the answer to the POST that creates it or to POST /v1/host-keys/{id}/rotate.
// A PUT changes only the comment.
type HostKeys struct {
	shelf[HostKey]
	shown map[string]string // the last key shown, by id
}

func newHostKeys(mux *http.ServeMux) *HostKeys {
	h := &HostKeys{shown: map[string]string{}}
	h.decide, h.show = decideHostKey, h.showOnce
	h.serve(mux, http.MethodPut, "/v1/host-keys", "key")
	mux.HandleFunc("POST /v1/host-keys/{id}/rotate", h.existing(func(w http.ResponseWriter, _ *http.Request, id string) {
		k := h.objects[id]
		k.Key = rand.Text()
		h.keep(id, k)
		answer(w, http.StatusOK, h.showOnce(id, k))
	}))
	return h
}

func decideHostKey(old *HostKey, k HostKey) (HostKey, error) {
	if old == nil {
		k.Key = rand.Text()
	} else {
		k.Algorithm, k.Bits, k.Key = old.Algorithm, old.Bits, old.Key
	}
	return k, nil
}

func (h *HostKeys) showOnce(id string, k HostKey) any {
	if k.ID = id; h.shown[id] == k.Key {
		k.Key = ""
	} else {
		h.shown[id] = k.Key
	}
	return k
}

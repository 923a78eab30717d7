package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

// A Connector is an object of /v1/connectors, or a request for one.
type Connector struct {
	ID             string            `json:"id,omitempty"`
	Etag           string            `json:"etag,omitempty"`
	Name           string            `json:"name"`
	APIKey         *string           `json:"api_key,omitempty"`
	BootstrapCreds map[string]string `json:"bootstrap_creds,omitempty"`
	Users          []ConnectorUser   `json:"users,omitempty"`
}

// A ConnectorUser is an account on a [Connector].
type ConnectorUser struct {
	Name     string  `json:"name"`
	Password *string `json:"password,omitempty"`
}

// A Concealment is what an answer holds in place of a secret.
type Concealment int32

// The concealments.
const (
	Masked  Concealment = iota // "****"
	Blanked                    // ""
	Omitted                    // no field
)

// Connectors takes secrets and never returns them. It lists users by name,
// whatever their order in the request, and refuses bootstrap_creds in a PUT.
type Connectors struct {
	shelf[Connector]
	HostKeys    *HostKeys
	concealment atomic.Int32
}

func newConnectors(mux *http.ServeMux) *Connectors {
	c := &Connectors{HostKeys: newHostKeys(mux)}
	c.decide, c.show = decideConnector, c.conceal
	c.serve(mux, http.MethodPut, "/v1/connectors", "connector")
	return c
}

// Conceal sets how answers hide secrets. At first they are [Masked].
func (c *Connectors) Conceal(how Concealment) { c.concealment.Store(int32(how)) }

func decideConnector(old *Connector, c Connector) (Connector, error) {
	if c.Name == "" {
		return c, errors.New("name is required")
	}
	c.Etag = rand.Text()[:8]
	slices.SortFunc(c.Users, func(a, b ConnectorUser) int { return strings.Compare(a.Name, b.Name) })
	if old == nil {
		return c, nil
	}

	if c.BootstrapCreds != nil {
		return c, errors.New("bootstrap_creds can be given only at creation")
	}
	c.APIKey, c.BootstrapCreds = cmp.Or(c.APIKey, old.APIKey), old.BootstrapCreds
	passwords := map[string]*string{}
	for _, u := range old.Users {
		passwords[u.Name] = u.Password
	}
	for i, u := range c.Users {
		c.Users[i].Password = cmp.Or(u.Password, passwords[u.Name])
	}
	return c, nil
}

func (c *Connectors) conceal(id string, stored Connector) any {
	var shown *string
	if text, ok := map[Concealment]string{Masked: "****", Blanked: ""}[Concealment(c.concealment.Load())]; ok {
		shown = &text
	}
	out := Connector{ID: id, Etag: stored.Etag, Name: stored.Name, APIKey: shown, BootstrapCreds: map[string]string{}}
	for key := range stored.BootstrapCreds {
		if shown != nil {
			out.BootstrapCreds[key] = *shown
		}
	}
	for _, u := range stored.Users {
		out.Users = append(out.Users, ConnectorUser{Name: u.Name, Password: shown})
	}
	return out
}

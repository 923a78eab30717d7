package main

import (
	"fmt"
	"io"
	"net/http"
)

func secretsStory(s *stage) {
	const config = `
resource "secrets_connector" "billing" {
  name            = "billing"
  api_key         = %q
  bootstrap_creds = { root = %q }
}

resource "secrets_host_key" "gateway" {
  rotation = %d
}`
	s.provider(`provider "secrets" { endpoint = %q }`, s.sandbox.URL)
	connectors := s.sandbox.Connectors

	s.say("A connector takes two secrets, and the server generates a host key that it shows once.")
	s.config(config, "first-key", "first-login", 1)
	s.succeeds("2 added", "apply", "-auto-approve")
	hostKey := connectors.HostKeys.Get("key-1").Key

	s.say("The API never gives them back, yet there is no diff.")
	s.showAnswer("/v1/connectors/connector-1")
	s.showAnswer("/v1/host-keys/key-1")
	s.succeeds("No changes.", "plan")

	s.say("bootstrap_creds matters only at creation, so editing it plans nothing.")
	s.config(config, "first-key", "second-login", 1)
	s.succeeds("No changes.", "plan")

	s.say("Rotations do go through, in place: one of api_key, and one of the host key.")
	s.config(config, "second-key", "second-login", 2)
	s.succeeds("0 added, 2 changed, 0 destroyed", "apply", "-auto-approve")
	if s.err != nil {
		return
	}
	c, rotated := connectors.Get("connector-1"), connectors.HostKeys.Get("key-1").Key != hostKey
	holds := fmt.Sprintf("api_key %s, bootstrap_creds %s, host key rotated: %t", *c.APIKey, c.BootstrapCreds["root"], rotated)
	s.say("The server now holds %s.", holds)
	if holds != "api_key second-key, bootstrap_creds first-login, host key rotated: true" {
		s.check(fmt.Errorf("the server should not hold %s", holds))
	}
}

// showAnswer prints what the sandbox says to a GET.
func (s *stage) showAnswer(route string) {
	resp, err := http.Get(s.sandbox.URL + route)
	if err != nil {
		s.check(err)
		return
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	s.check(err)
	s.print("\nGET " + route + "\n" + indent(string(body)))
}

package main

import (
	"fmt"
	"net/http"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
)

func renewalStory(s *stage) {
	s.use("naive", "internal/demo/naive/renewal")
	s.provider("provider \"renewal\" { endpoint = %[1]q }\nprovider \"naive\" { endpoint = %[1]q }\n", s.sandbox.URL)
	const slowThenJob = `
resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "sleep 4" }
}

ephemeral "%[1]s_api_token" "ci" {
  %[2]s
}

resource "renewal_job" "deploy" {
  token_wo   = ephemeral.%[1]s_api_token.ci.token
  depends_on = [terraform_data.slow]
}`

	s.say("An ephemeral token, written the obvious way. It lasts 3 s, and is needed after 4 s.")
	s.config(slowThenJob, "naive", `ttl = "3s"`)
	s.fails("401 Unauthorized: invalid token", "apply", "-auto-approve")
	s.forget()

	s.say("The same with a Keeper. The run still fails, but the user learns why, and what to do.")
	s.config(slowThenJob, "renewal", `ttl = "3s"`)
	s.fails("It lasts 3s and cannot be renewed", "apply", "-auto-approve")
	s.forget()

	s.say("The first remedy: with depends_on the block opens when it is needed.")
	s.config(slowThenJob, "renewal", "ttl        = \"3s\"\n  depends_on = [terraform_data.slow]")
	s.succeeds("Apply complete! Resources: 2 added", "apply", "-auto-approve")
	s.forget()

	s.say("When a consumer fails, the CLI never calls Close. Here one does, once with each kind of token.")
	s.sandbox.Tokens.Fail(sandbox.StartJob, http.StatusServiceUnavailable)
	for _, c := range []struct {
		provider string
		left     int
	}{{"renewal", 0}, {"naive", 1}} {
		s.check(s.Write("main.tf", fmt.Sprintf(`
ephemeral "%[1]s_api_token" "ci" { ttl = "1h" }
resource "renewal_job" "deploy" { token_wo = ephemeral.%[1]s_api_token.ci.token }`, c.provider)))
		_, code, err := s.Run("apply", "-auto-approve")
		s.check(err)
		left := s.sandbox.Tokens.Live()
		s.print(fmt.Sprintf("\n    %s_api_token: one-hour tokens left alive: %d\n", c.provider, left))
		if code != 1 || left != c.left {
			s.check(fmt.Errorf("apply exited with %d and left %d tokens; the story expects 1 and %d", code, left, c.left))
		}
	}
}

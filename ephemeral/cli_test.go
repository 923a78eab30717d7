package ephemeral_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/providertest"
)

// Signals, Vault and the token file are tested with a built provider, in
// examples/renewal.
func TestPanicAndExpiryErrorReachTheUserOfARealCLI(t *testing.T) {
	t.Parallel()
	// Only the apply's lease is short, because a loaded machine plans slowly.
	s, keeper := &issuer{ttl: time.Hour}, new(expiry.Keeper)
	open := acquiring(with(s.fixed, func(l *expiry.Lease) {
		l.FailOnExpiry = true
		l.Renew = func(context.Context) (time.Duration, error) { panic(l.Token) }
		if s.count("issue") > 1 {
			l.TTL = time.Second
		}
	}))
	rec := providertest.NewRecorder(serve(func() ephemeral.EphemeralResource { return kitToken{keeper, open} }))
	out := clitest.Serve(t, "kit", rec, cli.Ephemeral).Config(`
ephemeral "kit_token" "ci" {}
resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command     = "sleep 3"
    environment = { TOKEN = ephemeral.kit_token.ci.token }
  }
}`).ApplyFails("Error: Credential Expired")

	if !clitest.Contains(out, "Its Renew function panicked") || strings.Contains(out, secret) {
		t.Errorf("want the panic and no token in:\n%s", out)
	}
	expectEqual(t, "calls", rec.EphemeralCalls(t, "kit_token"), providertest.EphemeralCalls{Open: 2, Renew: 1, Close: 2})
	rec.ExpectNoLeak(t, secret)
	s.expectClean(t)
}

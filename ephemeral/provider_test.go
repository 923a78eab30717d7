package ephemeral_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

// This tests the provider of the package's Example.
func TestTokenLastsEightHoursAndIsRevoked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keeper, client := new(expiry.Keeper), new(cloudClient)
		server := providerserver.NewProtocol6(&cloudProvider{keeper: keeper, client: client})()
		run := providertest.Simulate(t, providertest.Terraform, server, "")

		token := run.Open("cloud_token", "{}").Text("token")
		time.Sleep(8 * time.Hour)
		if !client.Accepts(token) {
			t.Error("the token expired")
		}

		run.Fail() // A consumer fails, so the CLI skips Close.
		if err := keeper.Shutdown(); err != nil || client.Accepts(token) {
			t.Errorf("the token was left alive: %v", err)
		}
	})
}

package providertest_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/providerkit/providerkit/providertest"
)

func ExampleExercise() {
	// This is the body of a test, which has your provider at hand.
	_ = func(t *testing.T, cloud provider.Provider) {
		server := providerserver.NewProtocol6(cloud)()
		providertest.Exercise(t, server, "testdata/bucket",
			providertest.API("http://127.0.0.1:8642"),
			providertest.Accept("import-gap force_destroy"),
		)
	}
}

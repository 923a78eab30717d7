package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
)

const (
	hostKeyAddress = "secrets_host_key.test"
	hostKeyID      = "key-1" // the first that a sandbox gives out
)

func (f fixture) hostKey(arguments ...string) string {
	return fmt.Sprintf(`
		provider "secrets" { endpoint = %q }
		resource "secrets_host_key" "test" {
			%s
		}`, f.URL, strings.Join(arguments, "\n"))
}

func TestGeneratedKeyLastsUntilItsRotationChanges(t *testing.T) {
	f := start(t)
	key := tfjsonpath.New("key")
	kept, rotated := statecheck.CompareValue(compare.ValuesSame()), statecheck.CompareValue(compare.ValuesDiffer())
	isTheServers := resource.TestCheckResourceAttrWith(hostKeyAddress, "key", func(inState string) error {
		if inState != f.Connectors.HostKeys.Get(hostKeyID).Key {
			return fmt.Errorf("%s is not the server's key", inState)
		}
		return nil
	})
	f.run(resource.TestStep{
		Config:            f.hostKey(`rotation = 1`),
		ConfigStateChecks: []statecheck.StateCheck{kept.AddStateValue(hostKeyAddress, key)},
	}, resource.TestStep{
		Config:            f.hostKey(`rotation = 1`, `comment = "edited"`),
		ConfigStateChecks: []statecheck.StateCheck{kept.AddStateValue(hostKeyAddress, key), rotated.AddStateValue(hostKeyAddress, key)},
		Check:             isTheServers,
	}, resource.TestStep{
		Config:            f.hostKey(`rotation = 2`, `comment = ""`),
		ConfigPlanChecks:  plans(hostKeyAddress, plancheck.ResourceActionUpdate, plancheck.ExpectUnknownValue(hostKeyAddress, key)),
		ConfigStateChecks: []statecheck.StateCheck{rotated.AddStateValue(hostKeyAddress, key)},
		Check:             isTheServers,
	})
}

func TestImportedKeyIsNotRotated(t *testing.T) {
	f := start(t)
	f.Connectors.HostKeys.Edit(hostKeyID, func(k *sandbox.HostKey) { k.Algorithm, k.Bits = "rsa", 4096 })
	f.run(resource.TestStep{
		Config:           f.hostKey(`rotation = 1`, `algorithm = "rsa"`, `bits = 4096`) + importBlock(hostKeyAddress, hostKeyID),
		ConfigPlanChecks: plans(hostKeyAddress, plancheck.ResourceActionUpdate),
		Check:            resource.TestCheckNoResourceAttr(hostKeyAddress, "key"),
	})
}

func TestBitsGoWithRSAAlone(t *testing.T) {
	f := start(t)
	f.run(
		resource.TestStep{Config: f.hostKey(`algorithm = "rsa"`), ExpectError: regexp.MustCompile(`(?s)bits.*when\s+algorithm\s+is\s+"rsa"`)},
		resource.TestStep{Config: f.hostKey(`bits = 4096`), ExpectError: regexp.MustCompile(`(?s)bits.*algorithm\s+is\s+not\s+"rsa"`)},
	)
}

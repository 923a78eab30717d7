package repo

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// The types are checked from source, since a build would compile every dependency again for each system.
func TestCodeIsValidOnOtherSystems(t *testing.T) {
	clitest.RequireLong(t)
	for _, system := range []string{"windows", "darwin"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax, Dir: root, Env: append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"),
		}, "./...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("loading the packages for %s: %v", system, err)
		}
		for p := range packages.Postorder(loaded) {
			for _, err := range p.Errors {
				t.Errorf("%s: %v", system, err)
			}
		}
	}
}

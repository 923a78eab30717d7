package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyTheCheckerAndProvidertestLinkItsLibraries(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{.Deps}}", "../../...").Output()
	must(t, err)
	libraries := regexp.MustCompile(`hashicorp/(hcl|terraform-json|terraform-exec)|zclconf/go-cty|/internal/check\b`)
	var linking []string
	for line := range strings.Lines(string(out)) {
		name, deps, _ := strings.Cut(line, " ")
		if !strings.Contains(name, "/internal/") && libraries.MatchString(deps) {
			linking = append(linking, name[strings.LastIndex(name, "/")+1:])
		}
	}
	expectList(t, "public packages that link the checker's libraries", linking, "providercheck", "providertest")
}

package validators_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

type attributes = map[string]schema.Attribute

var root = path.MatchRoot

func sibling(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }

// validateOn sends a configuration of kit_thing to a server, and returns each
// diagnostic as "SEVERITY Summary: Detail". The configuration is JSON, in which
// the paths in unknown, such as "rules.0.port" or "set.*.port", are made unknown.
func validateOn(server tfprotov6.ProviderServer, config string, unknown ...string) []string {
	ctx := context.Background()
	schemas := must(server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}))
	typ := schemas.ResourceSchemas["kit_thing"].ValueType()
	value := must(tfprotov6.DynamicValue{JSON: []byte(config)}.Unmarshal(typ))
	value = must(tftypes.Transform(value, func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		var names []string
		for _, step := range at.Steps() {
			if _, inSet := step.(tftypes.ElementKeyValue); inSet {
				step = tftypes.AttributeName("*")
			}
			names = append(names, fmt.Sprint(step))
		}
		if slices.Contains(unknown, strings.Join(names, ".")) {
			return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
		}
		return v, nil
	}))
	encoded := must(tfprotov6.NewDynamicValue(typ, value))
	resp := must(server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: "kit_thing", Config: &encoded,
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	}))
	var diags []string
	for _, d := range append(schemas.Diagnostics, resp.Diagnostics...) {
		diags = append(diags, fmt.Sprintf("%s %s: %s", d.Severity, d.Summary, d.Detail))
	}
	slices.Sort(diags)
	return diags
}

func serverOf(a attributes) tfprotov6.ProviderServer {
	return fake.Server(fake.Resource{Attributes: a}.New)
}

func recorderOf(a attributes) *providertest.Recorder { return providertest.NewRecorder(serverOf(a)) }

func validateConfig(a attributes, config string, unknown ...string) []string {
	return validateOn(serverOf(a), config, unknown...)
}

// expectDiagnostics checks that there is one diagnostic for each text, holding it.
func expectDiagnostics(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got the diagnostics %q, want %q", got, want)
	}
}

func quoteJSON(s string) string { return string(must(json.Marshal(s))) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

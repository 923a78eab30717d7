package providertest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/leak"
	"github.com/providerkit/providerkit/internal/nolog"
)

// ExpectNoLeak fails the test if the secret is in anything that the provider has
// given out since [NewRecorder]: a state (from an apply, a read, an import, an
// upgrade, a move, a data source or a list), a planned state, an identity,
// private state, generated configuration, a diagnostic, an action's progress
// message, the provider's tflog output or the framework's own log, at any level.
// The results of ephemeral resources and functions may hold it.
//
// It finds the secret, and its unsalted MD5, SHA-1, SHA-256 and SHA-512, whether
// plain, in base64, in hex, or with its special characters escaped in any way, and
// under several of those at once. The failure names each place and never the secret.
//
// An empty secret, or a recorder that was never used, fails the test. Choose a
// long and unusual secret: "test" is in most logs.
func (r *Recorder) ExpectNoLeak(t testing.TB, secret string) {
	t.Helper()
	r.expectAbsent(t, secret, func(place) bool { return true })
}

// ExpectNotPrinted is [Recorder.ExpectNoLeak] for a secret that belongs in state:
// it searches only diagnostics, progress messages and logs.
func (r *Recorder) ExpectNotPrinted(t testing.TB, secret string) {
	t.Helper()
	r.expectAbsent(t, secret, place.printed)
}

func (r *Recorder) expectAbsent(t testing.TB, secret string, searched func(place) bool) {
	t.Helper()
	outputs, used := r.tape.all()
	if secret == "" {
		t.Errorf("cannot check for leaks: the secret is empty; pass the value that the test gave to the provider")
		return
	}
	if !used {
		t.Errorf("cannot check for leaks: the recorder saw no call; %s", useTheRecorder)
		return
	}

	// Without schemas a leak is found all the same, only not its attribute.
	schemas, _ := r.provider.GetProviderSchema(nolog.Context(context.Background()), &tfprotov6.GetProviderSchemaRequest{})
	search := leak.For(secret)
	leaks := map[string]struct{}{}
	for _, o := range outputs {
		if !searched(o.place) {
			continue
		}
		for attribute, data := range o.parts(schemas) {
			form, found := search.In(data)
			if !found {
				continue
			}
			if attribute != "" {
				attribute = fmt.Sprintf(", attribute %q", attribute)
			}
			leaks[fmt.Sprintf("in the %s, from %s%s: %s", o.place, o.call, attribute, form)] = struct{}{}
		}
	}
	if len(leaks) > 0 {
		// A careless secret may be the name of a type or an attribute.
		report := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(leaks)), "\n  "), secret, "***")
		t.Errorf("the secret leaked:\n  %s", report)
	}
}

// parts splits a state into the text of each attribute. Any other output is one
// part with no name.
func (o output) parts(schemas *tfprotov6.GetProviderSchemaResponse) map[string]string {
	whole := map[string]string{"": o.data}
	if schemas == nil || (o.place != inState && o.place != inPlan) {
		return whole
	}
	schema := schemas.ResourceSchemas[o.call.typeName]
	if o.call.method == "ReadDataSource" {
		schema = schemas.DataSourceSchemas[o.call.typeName]
	}
	var attributes map[string]tftypes.Value
	state, err := tfprotov6.DynamicValue{MsgPack: []byte(o.data)}.Unmarshal(schema.ValueType())
	if err != nil || state.As(&attributes) != nil {
		return whole
	}
	parts := map[string]string{}
	for name, value := range attributes {
		parts[name] = leak.Text(value)
	}
	return parts
}

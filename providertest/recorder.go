package providertest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// A Recorder is a [tfprotov6.ProviderServer] that passes every call to another,
// list resources, actions and state stores included, and remembers what that one
// answered and logged. It is safe for concurrent use; make one for each test.
type Recorder struct {
	fullServer
	provider tfprotov6.ProviderServer
	tape     *tape
}

// NewRecorder returns a recorder around server. Every command of a test reaches
// that one server.
func NewRecorder(server tfprotov6.ProviderServer) *Recorder {
	t := newTape()
	return &Recorder{fullServer: proxy{server, t}, provider: server, tape: t}
}

// Factory returns the recorder. The method value is an entry for
// terraform-plugin-testing's ProtoV6ProviderFactories.
func (r *Recorder) Factory() (tfprotov6.ProviderServer, error) {
	if r.provider == nil {
		return nil, errors.New("providertest: the recorder has no server: pass the provider's to NewRecorder")
	}
	return r, nil
}

// BeginStep ends the current step and begins another. Warnings and counts of
// calls are those of the current step, and the first begins with [NewRecorder].
// The leak checks cover every step.
//
// The method value is a PreConfig for a terraform-plugin-testing step.
func (r *Recorder) BeginStep() { r.tape.beginStep() }

// ExpectWarning fails the test unless, in the current step, the provider gave a
// warning that holds all the texts, each in its summary or its detail. With no
// text, any warning will do.
func (r *Recorder) ExpectWarning(t testing.TB, texts ...string) {
	t.Helper()
	all, _ := r.tape.warnings()
	switch {
	case len(holding(all, texts)) > 0:
	case len(all) == 0:
		t.Errorf("expected a warning with %q, but the provider gave none in this step", texts)
	default:
		t.Errorf("expected a warning with %q, but in this step the provider gave only:%s", texts, listWarnings(all))
	}
}

// ExpectNoWarning fails the test if, in the current step, the provider gave a
// warning that [Recorder.ExpectWarning] would accept: with no text, any warning.
// It also fails if the provider was not used in this step, which proves nothing.
func (r *Recorder) ExpectNoWarning(t testing.TB, texts ...string) {
	t.Helper()
	all, used := r.tape.warnings()
	if !used {
		t.Errorf("cannot check for warnings: the recorder saw no call in this step; %s", useTheRecorder)
	}
	if found := holding(all, texts); len(found) > 0 {
		t.Errorf("unexpected warning in this step:%s", listWarnings(found))
	}
}

const useTheRecorder = "serve the recorder in place of the provider, and check after the commands have run"

// EphemeralCalls counts the calls that one type of ephemeral resource got.
type EphemeralCalls struct {
	Open, Renew, Close int
}

// EphemeralCalls returns the calls in the current step, failed ones included, to
// all instances of the ephemeral resource type, such as "cloud_token". Each plan
// and each apply opens its own instances. A type that the provider does not have
// fails the test.
func (r *Recorder) EphemeralCalls(t testing.TB, typeName string) EphemeralCalls {
	t.Helper()
	if !r.hasEphemeral(typeName) {
		t.Errorf("the provider has no ephemeral resource type %q: give its full name", typeName)
	}
	return EphemeralCalls{
		Open:  r.tape.count(call{"OpenEphemeralResource", typeName}),
		Renew: r.tape.count(call{"RenewEphemeralResource", typeName}),
		Close: r.tape.count(call{"CloseEphemeralResource", typeName}),
	}
}

func (r *Recorder) hasEphemeral(typeName string) bool {
	if r.provider == nil {
		return false
	}
	metadata, err := r.provider.GetMetadata(context.Background(), &tfprotov6.GetMetadataRequest{})
	return err == nil && slices.Contains(metadata.EphemeralResources, tfprotov6.EphemeralResourceMetadata{TypeName: typeName})
}

func holding(warnings []warning, texts []string) []warning {
	return slices.DeleteFunc(slices.Clone(warnings), func(w warning) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return !strings.Contains(w.summary, text) && !strings.Contains(w.detail, text)
		})
	})
}

func listWarnings(warnings []warning) string {
	var b strings.Builder
	for _, w := range warnings {
		b.WriteString("\n  " + w.call.String() + ": " + w.summary + ": " + w.detail)
	}
	return b.String()
}

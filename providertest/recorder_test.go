package providertest_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// renewedToken asks for one renewal after each Open.
type renewedToken struct {
	leakyToken
	renewed func()
}

func (renewedToken) Open(_ context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	resp.RenewAt = time.Now()
}

func (r renewedToken) Renew(context.Context, ephemeral.RenewRequest, *ephemeral.RenewResponse) {
	r.renewed()
}

func TestEphemeralCallsAreCountedByTypeAndStep(t *testing.T) {
	t.Parallel()
	renewals := make(chan struct{}, 16)
	rec := providertest.NewRecorder(providerserver.NewProtocol6(fake.Provider{
		Ephemeral: []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource {
			return renewedToken{renewed: func() { renewals <- struct{}{} }}
		}},
		Managed: []func() resource.Resource{fake.Resource{
			OnCreate: func(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
				resp.State.Raw = req.Plan.Raw
				select {
				case <-renewals:
				case <-time.After(time.Minute):
					resp.Diagnostics.AddError("Not Renewed", "")
				}
			},
		}.New},
	})())
	w := clitest.Serve(t, fake.Name, rec, cli.Ephemeral)
	w.Config(`
		ephemeral "kit_token" "a" {}
		resource "kit_thing" "a" {
			lifecycle {
				precondition {
					condition     = ephemeral.kit_token.a.token == null
					error_message = "This only keeps the token open."
				}
			}
		}`).Succeeds("plan", "-out=plan")
	if got := rec.EphemeralCalls(t, "kit_token"); got.Open != 1 || got.Close != 1 {
		t.Errorf("a plan made the calls %+v", got)
	}
	for len(renewals) > 0 {
		<-renewals
	}

	rec.BeginStep()
	w.Apply("plan")
	if got, want := rec.EphemeralCalls(t, "kit_token"), (providertest.EphemeralCalls{Open: 1, Renew: 1, Close: 1}); got != want {
		t.Errorf("an apply made the calls %+v, want %+v", got, want)
	}
	var misspelt verdict
	if got := rec.EphemeralCalls(&misspelt, "kit_other"); got != (providertest.EphemeralCalls{}) || misspelt.failures == "" {
		t.Errorf("a type that does not exist got the calls %+v, and the failure %q", got, misspelt.failures)
	}
}

// scripted is a server whose validation answers what the test says.
type scripted struct {
	tfprotov6.ProviderServer
	validate func(context.Context) ([]*tfprotov6.Diagnostic, error)
}

func (s scripted) ValidateResourceConfig(ctx context.Context, _ *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	diags, err := s.validate(ctx)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: diags}, nil
}

func validated(ctx context.Context, validate func(context.Context) ([]*tfprotov6.Diagnostic, error)) (*providertest.Recorder, error) {
	rec := providertest.NewRecorder(scripted{fake.Server(), validate})
	_, err := rec.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: "kit_thing"})
	return rec, err
}

func TestWarningMustHoldEveryText(t *testing.T) {
	t.Parallel()
	rec, _ := validated(t.Context(), func(context.Context) ([]*tfprotov6.Diagnostic, error) {
		return []*tfprotov6.Diagnostic{
			nil,
			{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "Overridden", Detail: "low became high"},
			{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: "Deprecated", Detail: "use size"},
			{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Refused"},
		}, nil
	})
	for _, c := range []struct {
		texts []string
		given bool
	}{
		{nil, true},
		{[]string{"Overridden"}, true},
		{[]string{"Overridden", "low", "high"}, true},
		{[]string{"Overridden", "size"}, false},
		{[]string{"Refused"}, false},
	} {
		var present, absent verdict
		rec.ExpectWarning(&present, c.texts...)
		rec.ExpectNoWarning(&absent, c.texts...)
		if (present.failures == "") != c.given || (absent.failures == "") == c.given {
			t.Errorf("%q: ExpectWarning says %q, ExpectNoWarning says %q", c.texts, present.failures, absent.failures)
		}
		if all := present.failures + absent.failures; !strings.Contains(all, "ValidateResourceConfig of kit_thing: Overridden: low became high") {
			t.Errorf("%q: the failure does not show the warning: %s", c.texts, all)
		}
	}

	rec.BeginStep()
	var v verdict
	rec.ExpectWarning(&v)
	rec.ExpectNoWarning(&v)
	if !strings.Contains(v.failures, "gave none in this step") || !strings.Contains(v.failures, "saw no call in this step") {
		t.Errorf("in a step without calls: %q", v.failures)
	}
}

func TestChecksRefuseToProveNothing(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(fake.Server())
	if _, err := rec.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}); err != nil {
		t.Fatal(err)
	}
	for _, check := range []func(testing.TB, string){rec.ExpectNoLeak, rec.ExpectNotPrinted} {
		if got := failureOf(check, "s3cret"); !strings.Contains(got, "saw no call") {
			t.Errorf("an unused recorder: %q", got)
		}
		if got := failureOf(check, ""); !strings.Contains(got, "the secret is empty") {
			t.Errorf("an empty secret: %q", got)
		}
	}
	if _, err := providertest.NewRecorder(nil).Factory(); err == nil {
		t.Error("a recorder of no server was served")
	}
}

func TestLeakIsFoundInAnErrorOrAPathOfAnEarlierStep(t *testing.T) {
	t.Parallel()
	failure := errors.New(secretFor("error"))
	rec, err := validated(t.Context(), func(context.Context) ([]*tfprotov6.Diagnostic, error) { return nil, failure })
	if !errors.Is(err, failure) {
		t.Errorf("the error became %v", err)
	}
	rec.BeginStep()
	expectLeak(t, rec, "error", "in the diagnostics", true)

	rec, _ = validated(t.Context(), func(context.Context) ([]*tfprotov6.Diagnostic, error) {
		element := tftypes.NewValue(tftypes.String, secretFor("element"))
		return []*tfprotov6.Diagnostic{{Attribute: tftypes.NewAttributePath().WithElementKeyValue(element)}}, nil
	})
	expectLeak(t, rec, "element", "in the diagnostics", true)
}

func TestContextAndLogsPassThrough(t *testing.T) {
	t.Parallel()
	type key struct{}
	var log bytes.Buffer
	ctx, cancel := context.WithCancel(context.WithValue(tflogtest.RootLogger(t.Context(), &log), key{}, "kept"))
	cancel()
	_, _ = validated(ctx, func(ctx context.Context) ([]*tfprotov6.Diagnostic, error) {
		if ctx.Value(key{}) != "kept" || ctx.Err() == nil {
			t.Error("the provider's context lost a value or its cancellation")
		}
		tflog.Info(ctx, "for TF_LOG")
		return nil, nil
	})
	if !strings.Contains(log.String(), "for TF_LOG") {
		t.Errorf("the outer log has %q", &log)
	}
}

// Each method is called on a framework server with and without a recorder. For a
// type that does not exist, most answer with a diagnostic of their own.
func TestEveryMethodAnswersAsTheServerDoes(t *testing.T) {
	t.Parallel()
	var wg sync.WaitGroup
	rec := providertest.NewRecorder(fake.Server())
	for _, methods := range []reflect.Type{
		reflect.TypeFor[tfprotov6.ProviderServer](), reflect.TypeFor[tfprotov6.ListResourceServer](),
		reflect.TypeFor[tfprotov6.ActionServer](), reflect.TypeFor[tfprotov6.StateStoreServer](),
	} {
		for i := range methods.NumMethod() {
			name := methods.Method(i).Name
			wg.Go(func() {
				if got, want := answer(t, rec, name), answer(t, fake.Server(), name); !reflect.DeepEqual(got, want) {
					t.Errorf("%s answers %+v, want %+v", name, got, want)
				}
			})
		}
	}
	wg.Wait()
}

func answer(t *testing.T, server tfprotov6.ProviderServer, name string) any {
	method := reflect.ValueOf(server).MethodByName(name)
	req := reflect.New(method.Type().In(1).Elem())
	if write, ok := req.Interface().(*tfprotov6.WriteStateBytesStream); ok {
		write.Chunks = func(yield func(*tfprotov6.WriteStateBytesChunk, []*tfprotov6.Diagnostic) bool) {
			yield(nil, []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Broken Stream"}})
		}
	}
	switch resp := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), req})[0].Interface().(type) {
	case *tfprotov6.ListResourceServerStream:
		return slices.Collect(resp.Results)
	case *tfprotov6.InvokeActionServerStream:
		return slices.Collect(resp.Events)
	case *tfprotov6.ReadStateBytesStream:
		return slices.Collect(resp.Chunks)
	default:
		return resp
	}
}

func TestServerWithoutAnOptionalInterfaceGivesAnError(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(scripted{ProviderServer: fake.Server()})
	_, list := rec.ListResource(t.Context(), &tfprotov6.ListResourceRequest{})
	_, invoke := rec.InvokeAction(t.Context(), &tfprotov6.InvokeActionRequest{})
	_, read := rec.ReadStateBytes(t.Context(), &tfprotov6.ReadStateBytesRequest{})
	for _, err := range []error{list, invoke, read} {
		if err == nil || !strings.Contains(err.Error(), "does not implement") {
			t.Errorf("got %v", err)
		}
	}
}

type leakyStreams struct {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

func (leakyStreams) ListResource(context.Context, *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	return &tfprotov6.ListResourceServerStream{Results: slices.Values([]tfprotov6.ListResourceResult{
		{DisplayName: secretFor("name"), Resource: &tfprotov6.DynamicValue{JSON: []byte(secretFor("listed"))}},
		{DisplayName: secretFor("beyond the limit")},
	})}, nil
}

func (leakyStreams) InvokeAction(ctx context.Context, _ *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return &tfprotov6.InvokeActionServerStream{Events: func(yield func(tfprotov6.InvokeActionEvent) bool) {
		tflog.Debug(ctx, secretFor("late log"))
		yield(tfprotov6.InvokeActionEvent{Type: tfprotov6.ProgressInvokeActionEventType{Message: secretFor("progress")}})
	}}, nil
}

func TestLeakIsFoundInAStream(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(leakyStreams{ProviderServer: fake.Server()})
	list, _ := rec.ListResource(t.Context(), &tfprotov6.ListResourceRequest{TypeName: "kit_thing"})
	for range list.Results {
		break
	}
	action, _ := rec.InvokeAction(t.Context(), &tfprotov6.InvokeActionRequest{ActionType: "kit_restart"})
	if events := slices.Collect(action.Events); len(events) != 1 {
		t.Errorf("got the events %v", events)
	}
	expectLeak(t, rec, "listed", "in the state, from ListResource of kit_thing", false)
	expectLeak(t, rec, "name", "in the messages, from ListResource of kit_thing", true)
	expectLeak(t, rec, "progress", "in the messages, from InvokeAction of kit_restart", true)
	expectLeak(t, rec, "late log", "in the provider's log, from InvokeAction of kit_restart", true)
	rec.ExpectNoLeak(t, secretFor("beyond the limit"))
}

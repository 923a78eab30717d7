package providertest

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/nolog"
)

// guarded serves a provider to the checker. It keeps the provider's log, and turns
// a panic, which would end the test with objects still alive, into a diagnostic.
type guarded struct {
	tfprotov6.ProviderServer
	shutDown func()

	mu  sync.Mutex
	log strings.Builder
}

// serve returns the environment with which a CLI finds the provider.
func (g *guarded) serve(t testing.TB, source string) ([]string, error) {
	g.stop() // each module has its turn
	// It must outlive the test's context, to destroy what is left.
	ctx, cancel := context.WithCancel(context.Background())
	ready, done := make(chan *plugin.ReattachConfig), make(chan error, 1)
	go func() {
		done <- tf6server.Serve(source, func() tfprotov6.ProviderServer { return g },
			tf6server.WithDebug(ctx, ready, make(chan struct{})), tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithLoggingSink(sinkOf{t}), tf6server.WithoutLogStderrOverride())
	}()
	select {
	case err := <-done:
		cancel()
		return nil, fmt.Errorf("serving the provider: %w", err)
	case c := <-ready:
		g.shutDown = func() { cancel(); <-done }
		reattach, err := json.Marshal(map[string]any{source: map[string]any{
			"Protocol": c.Protocol, "ProtocolVersion": c.ProtocolVersion, "Pid": c.Pid, "Test": true,
			"Addr": map[string]string{"Network": c.Addr.Network(), "String": c.Addr.String()},
		}})
		return []string{"TF_REATTACH_PROVIDERS=" + string(reattach)}, err
	}
}

// sinkOf gives a testing.TB the one method that the SDK's log sink also asks for.
type sinkOf struct{ testing.TB }

func (sinkOf) Parallel() {}

func (g *guarded) stop() {
	if g.shutDown != nil {
		g.shutDown()
		g.shutDown = nil
	}
}

func (g *guarded) Write(entry []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.log.Write(entry)
}

func (g *guarded) takeLog() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	defer g.log.Reset()
	return g.log.String()
}

// guard makes one call. diagnostics finds that field of a response.
func guard[Req, Resp any](ctx context.Context, g *guarded, call func(context.Context, *Req) (*Resp, error), req *Req, diagnostics func(*Resp) *[]*tfprotov6.Diagnostic) (resp *Resp, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			resp, err = new(Resp), nil
			*diagnostics(resp) = []*tfprotov6.Diagnostic{{
				Severity: tfprotov6.DiagnosticSeverityError, Summary: core.PanicSummary, Detail: fmt.Sprintf("panic: %v\n\n%s", cause, debug.Stack()),
			}}
		}
	}()
	return call(tflogtest.RootLogger(nolog.Context(ctx), g), req)
}

func (g *guarded) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return guard(ctx, g, g.ProviderServer.ConfigureProvider, req, func(r *tfprotov6.ConfigureProviderResponse) *[]*tfprotov6.Diagnostic { return &r.Diagnostics })
}

func (g *guarded) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return guard(ctx, g, g.ProviderServer.ValidateResourceConfig, req, func(r *tfprotov6.ValidateResourceConfigResponse) *[]*tfprotov6.Diagnostic { return &r.Diagnostics })
}

func (g *guarded) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return guard(ctx, g, g.ProviderServer.ReadResource, req, func(r *tfprotov6.ReadResourceResponse) *[]*tfprotov6.Diagnostic { return &r.Diagnostics })
}

func (g *guarded) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return guard(ctx, g, g.ProviderServer.PlanResourceChange, req, func(r *tfprotov6.PlanResourceChangeResponse) *[]*tfprotov6.Diagnostic { return &r.Diagnostics })
}

func (g *guarded) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return guard(ctx, g, g.ProviderServer.ApplyResourceChange, req, func(r *tfprotov6.ApplyResourceChangeResponse) *[]*tfprotov6.Diagnostic {
		r.NewState = req.PriorState // so that the object is not forgotten
		return &r.Diagnostics
	})
}

func (g *guarded) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return guard(ctx, g, g.ProviderServer.ImportResourceState, req, func(r *tfprotov6.ImportResourceStateResponse) *[]*tfprotov6.Diagnostic { return &r.Diagnostics })
}

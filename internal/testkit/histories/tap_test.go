package histories

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A tap sits between the core and the provider. It sees what the CLI does not
// print: every warning, the planned values, and the state that Read returns.
type tap struct {
	tfprotov6.ProviderServer // a new one for each run of the CLI, as a process would be

	mutex  sync.Mutex
	trials map[string]*trial // by resource type
}

// lock lets one call run at a time, which costs nothing while other batches use the other cores.
func (t *tap) lock(typeName string) (tr *trial, unlock func()) {
	t.mutex.Lock()
	return t.trials[typeName], t.mutex.Unlock
}

func (t *tap) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	tr, unlock := t.lock(req.TypeName)
	defer unlock()
	resp := must(t.ProviderServer.ReadResource(ctx, req))
	tr.hear(resp.Diagnostics)
	tr.got.refreshed = decodeWire(tr.stateType, resp.NewState)
	return resp, nil
}

func (t *tap) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	tr, unlock := t.lock(req.TypeName)
	defer unlock()
	resp := must(t.ProviderServer.PlanResourceChange(ctx, req))
	tr.hear(resp.Diagnostics)
	// The first plan counts, but for a replacement the core then plans the new object.
	planned, creates := decodeWire(tr.stateType, resp.PlannedState), decodeWire(tr.stateType, req.PriorState) == nil
	if planned != nil && (tr.got.plan == nil || creates && !tr.plannedCreate) {
		tr.got.plan, tr.plannedCreate = planned, creates
	}
	return resp, nil
}

// errCrash is what the core gets in place of an answer, as it does when the provider dies.
var errCrash = errors.New("the provider is gone")

func (t *tap) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	tr, unlock := t.lock(req.TypeName)
	defer unlock()
	resp := must(t.ProviderServer.ApplyResourceChange(ctx, req))
	if tr.crashed {
		return nil, errCrash
	}
	tr.hear(resp.Diagnostics)
	return resp, nil
}

func (tr *trial) hear(diags []*tfprotov6.Diagnostic) {
	for _, d := range diags {
		if said := d.Summary + ": " + d.Detail; strings.Contains(said, secretMark) || strings.Contains(said, writeOnlyMark) {
			tr.leaks = append(tr.leaks, "a diagnostic: "+said)
		}
		if d.Severity != tfprotov6.DiagnosticSeverityWarning {
			continue
		}
		field := ""
		if d.Attribute != nil && len(d.Attribute.Steps()) > 0 {
			field, _, _ = strings.Cut(idOf(string(d.Attribute.Steps()[0].(tftypes.AttributeName))), "_")
		}
		tr.got.warnings[warning(d.Summary, field)] = true
	}
}

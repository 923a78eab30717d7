package providertest

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// openTofuCloseLimit is how long OpenTofu waits for a running Renew plus Close.
const openTofuCloseLimit = 10 * time.Second

// An EphemeralBlock is one instance of an ephemeral resource in a [Simulation].
type EphemeralBlock struct {
	run      *Simulation
	typeName string
	result   map[string]tftypes.Value // nil if Open failed
	once     sync.Once
	closing  chan struct{}
	closed   chan struct{}
}

// Open validates and opens a block of the given type, such as "cloud_token", and
// renews it in the background whenever it asks. The configuration is a JSON
// object, as for [Simulate]. A block that fails to open is never closed.
func (s *Simulation) Open(typeName, config string) *EphemeralBlock {
	s.t.Helper()
	schema := s.schemas[typeName]
	if schema == nil {
		s.t.Fatalf("the provider has no ephemeral resource %q, only %q", typeName, slices.Sorted(maps.Keys(s.schemas)))
	}
	if s.running.Err() != nil {
		s.t.Fatal("nothing opens in a run that has failed: start another with Simulate")
	}
	b := &EphemeralBlock{run: s, typeName: typeName, closing: make(chan struct{}), closed: make(chan struct{})}
	encoded := s.encode(typeName, schema, config)

	valid, err := ask(s, s.server.ValidateEphemeralResourceConfig, &tfprotov6.ValidateEphemeralResourceConfigRequest{TypeName: typeName, Config: encoded})
	s.must(err)
	if !s.show(valid.Diagnostics) {
		return b
	}
	opened, err := ask(s, s.server.OpenEphemeralResource, &tfprotov6.OpenEphemeralResourceRequest{TypeName: typeName, Config: encoded})
	s.must(err)
	if !s.show(opened.Diagnostics) {
		return b
	}

	if opened.Result == nil {
		s.t.Fatalf("Open of %s returned neither a result nor an error", typeName)
	}
	result, err := opened.Result.Unmarshal(schema.ValueType())
	s.must(err)
	if s.core == OpenTofu && !result.IsFullyKnown() {
		s.t.Fatalf("Open of %s returned an unknown value, which OpenTofu rejects: return null", typeName)
	}
	b.result = map[string]tftypes.Value{}
	if result.IsKnown() {
		s.must(result.As(&b.result))
	}
	s.renewing.Go(func() { b.live(opened) })
	return b
}

// Value returns a top-level attribute of the block's result. It stops the test
// if there is no such attribute, or if the block did not open.
func (b *EphemeralBlock) Value(name string) tftypes.Value {
	b.run.t.Helper()
	value, ok := b.result[name]
	if b.result == nil {
		b.run.t.Fatalf("%s has no result, because it did not open", b.typeName)
	} else if !ok {
		b.run.t.Fatalf("the result of %s has no attribute %q, only %q", b.typeName, name, slices.Sorted(maps.Keys(b.result)))
	}
	return value
}

// Text is [EphemeralBlock.Value] for a string attribute. Null is empty.
func (b *EphemeralBlock) Text(name string) string {
	b.run.t.Helper()
	var text string
	if err := b.Value(name).As(&text); err != nil {
		b.run.t.Fatalf("%s of %s is not a known string: %v", name, b.typeName, err)
	}
	return text
}

// Close does what a core does when the block's last consumer has succeeded: it
// waits for a running Renew, and calls Close. It does nothing a second time,
// after [Simulation.Fail], or if the block did not open.
func (b *EphemeralBlock) Close() {
	b.run.t.Helper()
	if b.result == nil {
		return
	}
	var limit <-chan time.Time
	if b.run.core == OpenTofu {
		limit = time.After(openTofuCloseLimit)
	}
	b.once.Do(func() { close(b.closing) })
	select {
	case <-b.closed:
	case <-limit:
		b.run.t.Errorf("OpenTofu would have crashed: a running Renew plus Close of %s took %s; give their requests a deadline", b.typeName, openTofuCloseLimit)
	}
}

// live renews the block until it is closed or the run ends.
func (b *EphemeralBlock) live(opened *tfprotov6.OpenEphemeralResourceResponse) {
	defer close(b.closed)
	s := b.run
	renewAt, latest := opened.RenewAt, opened.Private
	var fromRenew []*tfprotov6.Diagnostic
	for b.due(renewAt) {
		renewed := b.renew(latest)
		renewAt, latest = renewed.RenewAt, renewed.Private
		fromRenew = append(fromRenew, renewed.Diagnostics...)
	}
	if s.running.Err() != nil {
		return
	}

	private := opened.Private
	if s.core == OpenTofu {
		private = latest
		s.show(fromRenew)
	}
	closed, err := ask(s, s.server.CloseEphemeralResource, &tfprotov6.CloseEphemeralResourceRequest{TypeName: b.typeName, Private: private})
	if err != nil {
		s.t.Errorf("calling Close of %s: %v", b.typeName, err)
		return
	}
	s.show(closed.Diagnostics)
}

// due waits for the time of a renewal, and is false if the block ends first.
func (b *EphemeralBlock) due(renewAt time.Time) bool {
	var timer <-chan time.Time
	if !renewAt.IsZero() {
		timer = time.After(time.Until(renewAt))
	}
	select {
	case <-timer:
		return true
	case <-b.closing:
	case <-b.run.running.Done():
	}
	return false
}

// renew calls Renew. In its answer, RenewAt is zero if the core would stop.
func (b *EphemeralBlock) renew(private []byte) tfprotov6.RenewEphemeralResourceResponse {
	s := b.run
	resp, err := ask(s, s.server.RenewEphemeralResource, &tfprotov6.RenewEphemeralResourceRequest{TypeName: b.typeName, Private: private})
	if err != nil {
		s.t.Errorf("calling Renew of %s: %v", b.typeName, err)
		return tfprotov6.RenewEphemeralResourceResponse{Private: private}
	}
	renewed := *resp
	switch {
	case s.core == Terraform && slices.ContainsFunc(renewed.Diagnostics, isError):
		renewed.RenewAt = time.Time{}
	case !renewed.RenewAt.IsZero() && !renewed.RenewAt.After(time.Now()):
		s.t.Errorf("Renew of %s set a RenewAt that has passed, so %s would call it hundreds of times a second", b.typeName, s.core)
		renewed.RenewAt = time.Time{}
	}
	return renewed
}

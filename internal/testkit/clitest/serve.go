package clitest

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/providerkit/providerkit/internal/testkit/cli"
)

// Serve returns a workspace whose one provider runs in the test's process, over
// protocol 6. Every command reaches the same server.
func Serve(t *testing.T, name string, server tfprotov6.ProviderServer, features ...cli.Feature) *Workspace {
	t.Helper()
	w := newWorkspace(t, features, name)
	w.attach(name, func(ctx context.Context, ready chan *plugin.ReattachConfig) error {
		return tf6server.Serve(cli.Source(name), func() tfprotov6.ProviderServer { return server },
			tf6server.WithDebug(ctx, ready, make(chan struct{})),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithLoggingSink(t), tf6server.WithoutLogStderrOverride())
	})
	return w
}

// Serve5 is [Serve] for protocol 5.
func Serve5(t *testing.T, name string, server tfprotov5.ProviderServer, features ...cli.Feature) *Workspace {
	t.Helper()
	w := newWorkspace(t, features, name)
	w.attach(name, func(ctx context.Context, ready chan *plugin.ReattachConfig) error {
		return tf5server.Serve(cli.Source(name), func() tfprotov5.ProviderServer { return server },
			tf5server.WithDebug(ctx, ready, make(chan struct{})),
			tf5server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf5server.WithLoggingSink(t), tf5server.WithoutLogStderrOverride())
	})
	return w
}

// Binary returns a workspace whose CLI starts the named providers itself, from
// the folder that [cli.Build] put them in.
func Binary(t *testing.T, dir string, names []string, features ...cli.Feature) *Workspace {
	t.Helper()
	w := newWorkspace(t, features, names...)
	w.must(w.Override(dir, names...))
	return w
}

func (w *Workspace) attach(name string, serve func(context.Context, chan *plugin.ReattachConfig) error) {
	w.t.Helper()
	ready, done := make(chan *plugin.ReattachConfig), make(chan error, 1)
	go func() { done <- serve(w.t.Context(), ready) }()

	select {
	case err := <-done:
		w.t.Fatalf("serving the provider: %v", err)
	case c := <-ready:
		w.t.Cleanup(func() { <-done })
		reattach, err := json.Marshal(map[string]any{cli.Source(name): map[string]any{
			"Protocol": c.Protocol, "ProtocolVersion": c.ProtocolVersion, "Pid": c.Pid, "Test": true,
			"Addr": map[string]string{"Network": c.Addr.Network(), "String": c.Addr.String()},
		}})
		w.must(err)
		w.Env = append(w.Env, "TF_REATTACH_PROVIDERS="+string(reattach))
	}
}

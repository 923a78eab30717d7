package providertest

import (
	"context"
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// forwardOptional is forward for a method of the optional interface S. A CLI
// calls one only if the provider's schema offers the feature.
func forwardOptional[S, Req, Resp any](ctx context.Context, p proxy, c call, req Req, method func(S, context.Context, Req) (*Resp, error)) (*Resp, error) {
	server, ok := p.next.(S)
	if !ok {
		return nil, fmt.Errorf("the provider's server does not implement %s", c.method)
	}
	return forward(ctx, p, c, req, func(ctx context.Context, req Req) (*Resp, error) { return method(server, ctx, req) })
}

// recorded puts each element of a stream on the tape as the CLI takes it.
func recorded[E any](p proxy, c call, stream iter.Seq[E]) iter.Seq[E] {
	if stream == nil {
		return nil
	}
	return func(yield func(E) bool) {
		for element := range stream {
			p.tape.addResponse(c, element)
			if !yield(element) {
				return
			}
		}
	}
}

func (p proxy) ValidateListResourceConfig(ctx context.Context, req *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	return forwardOptional(ctx, p, call{"ValidateListResourceConfig", req.TypeName}, req, tfprotov6.ListResourceServer.ValidateListResourceConfig)
}

func (p proxy) ListResource(ctx context.Context, req *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	c := call{"ListResource", req.TypeName}
	resp, err := forwardOptional(ctx, p, c, req, tfprotov6.ListResourceServer.ListResource)
	if resp == nil {
		return nil, err
	}
	relayed := *resp
	relayed.Results = recorded(p, c, resp.Results)
	return &relayed, err
}

func (p proxy) ValidateActionConfig(ctx context.Context, req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return forwardOptional(ctx, p, call{"ValidateActionConfig", req.ActionType}, req, tfprotov6.ActionServer.ValidateActionConfig)
}

func (p proxy) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return forwardOptional(ctx, p, call{"PlanAction", req.ActionType}, req, tfprotov6.ActionServer.PlanAction)
}

func (p proxy) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	c := call{"InvokeAction", req.ActionType}
	resp, err := forwardOptional(ctx, p, c, req, tfprotov6.ActionServer.InvokeAction)
	if resp == nil {
		return nil, err
	}
	relayed := *resp
	relayed.Events = recorded(p, c, resp.Events)
	return &relayed, err
}

func (p proxy) ValidateStateStoreConfig(ctx context.Context, req *tfprotov6.ValidateStateStoreConfigRequest) (*tfprotov6.ValidateStateStoreConfigResponse, error) {
	return forwardOptional(ctx, p, call{"ValidateStateStoreConfig", req.TypeName}, req, tfprotov6.StateStoreServer.ValidateStateStoreConfig)
}

func (p proxy) ConfigureStateStore(ctx context.Context, req *tfprotov6.ConfigureStateStoreRequest) (*tfprotov6.ConfigureStateStoreResponse, error) {
	return forwardOptional(ctx, p, call{"ConfigureStateStore", req.TypeName}, req, tfprotov6.StateStoreServer.ConfigureStateStore)
}

func (p proxy) GetStates(ctx context.Context, req *tfprotov6.GetStatesRequest) (*tfprotov6.GetStatesResponse, error) {
	return forwardOptional(ctx, p, call{"GetStates", req.TypeName}, req, tfprotov6.StateStoreServer.GetStates)
}

func (p proxy) DeleteState(ctx context.Context, req *tfprotov6.DeleteStateRequest) (*tfprotov6.DeleteStateResponse, error) {
	return forwardOptional(ctx, p, call{"DeleteState", req.TypeName}, req, tfprotov6.StateStoreServer.DeleteState)
}

func (p proxy) LockState(ctx context.Context, req *tfprotov6.LockStateRequest) (*tfprotov6.LockStateResponse, error) {
	return forwardOptional(ctx, p, call{"LockState", req.TypeName}, req, tfprotov6.StateStoreServer.LockState)
}

func (p proxy) UnlockState(ctx context.Context, req *tfprotov6.UnlockStateRequest) (*tfprotov6.UnlockStateResponse, error) {
	return forwardOptional(ctx, p, call{"UnlockState", req.TypeName}, req, tfprotov6.StateStoreServer.UnlockState)
}

func (p proxy) ReadStateBytes(ctx context.Context, req *tfprotov6.ReadStateBytesRequest) (*tfprotov6.ReadStateBytesStream, error) {
	c := call{"ReadStateBytes", req.TypeName}
	resp, err := forwardOptional(ctx, p, c, req, tfprotov6.StateStoreServer.ReadStateBytes)
	if resp == nil {
		return nil, err
	}
	relayed := *resp
	relayed.Chunks = recorded(p, c, resp.Chunks)
	return &relayed, err
}

func (p proxy) WriteStateBytes(ctx context.Context, req *tfprotov6.WriteStateBytesStream) (*tfprotov6.WriteStateBytesResponse, error) {
	return forwardOptional(ctx, p, call{"WriteStateBytes", ""}, req, tfprotov6.StateStoreServer.WriteStateBytes)
}

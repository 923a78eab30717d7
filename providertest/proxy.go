package providertest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// fullServer is a provider server with all the optional interfaces.
type fullServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
	tfprotov6.StateStoreServer
}

// A proxy passes calls to a server and puts them on a tape.
type proxy struct {
	next tfprotov6.ProviderServer
	tape *tape
}

func forward[Req, Resp any](ctx context.Context, p proxy, c call, req Req, method func(context.Context, Req) (Resp, error)) (Resp, error) {
	resp, err := method(p.tape.begin(ctx, c), req)
	p.tape.addResponse(c, resp)
	if err != nil {
		p.tape.add(c, inDiagnostic, err.Error())
	}
	return resp, err
}

func (p proxy) GetMetadata(ctx context.Context, req *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return forward(ctx, p, call{"GetMetadata", ""}, req, p.next.GetMetadata)
}

func (p proxy) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return forward(ctx, p, call{"GetProviderSchema", ""}, req, p.next.GetProviderSchema)
}

func (p proxy) GetResourceIdentitySchemas(ctx context.Context, req *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return forward(ctx, p, call{"GetResourceIdentitySchemas", ""}, req, p.next.GetResourceIdentitySchemas)
}

func (p proxy) GetFunctions(ctx context.Context, req *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return forward(ctx, p, call{"GetFunctions", ""}, req, p.next.GetFunctions)
}

func (p proxy) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return forward(ctx, p, call{"ValidateProviderConfig", ""}, req, p.next.ValidateProviderConfig)
}

func (p proxy) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return forward(ctx, p, call{"ConfigureProvider", ""}, req, p.next.ConfigureProvider)
}

func (p proxy) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return forward(ctx, p, call{"StopProvider", ""}, req, p.next.StopProvider)
}

func (p proxy) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return forward(ctx, p, call{"ValidateResourceConfig", req.TypeName}, req, p.next.ValidateResourceConfig)
}

func (p proxy) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return forward(ctx, p, call{"UpgradeResourceState", req.TypeName}, req, p.next.UpgradeResourceState)
}

func (p proxy) UpgradeResourceIdentity(ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return forward(ctx, p, call{"UpgradeResourceIdentity", req.TypeName}, req, p.next.UpgradeResourceIdentity)
}

func (p proxy) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return forward(ctx, p, call{"ReadResource", req.TypeName}, req, p.next.ReadResource)
}

func (p proxy) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return forward(ctx, p, call{"PlanResourceChange", req.TypeName}, req, p.next.PlanResourceChange)
}

func (p proxy) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return forward(ctx, p, call{"ApplyResourceChange", req.TypeName}, req, p.next.ApplyResourceChange)
}

func (p proxy) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return forward(ctx, p, call{"ImportResourceState", req.TypeName}, req, p.next.ImportResourceState)
}

func (p proxy) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return forward(ctx, p, call{"MoveResourceState", req.TargetTypeName}, req, p.next.MoveResourceState)
}

func (p proxy) GenerateResourceConfig(ctx context.Context, req *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return forward(ctx, p, call{"GenerateResourceConfig", req.TypeName}, req, p.next.GenerateResourceConfig)
}

func (p proxy) ValidateDataResourceConfig(ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return forward(ctx, p, call{"ValidateDataResourceConfig", req.TypeName}, req, p.next.ValidateDataResourceConfig)
}

func (p proxy) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return forward(ctx, p, call{"ReadDataSource", req.TypeName}, req, p.next.ReadDataSource)
}

func (p proxy) ValidateEphemeralResourceConfig(ctx context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return forward(ctx, p, call{"ValidateEphemeralResourceConfig", req.TypeName}, req, p.next.ValidateEphemeralResourceConfig)
}

func (p proxy) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return forward(ctx, p, call{"OpenEphemeralResource", req.TypeName}, req, p.next.OpenEphemeralResource)
}

func (p proxy) RenewEphemeralResource(ctx context.Context, req *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return forward(ctx, p, call{"RenewEphemeralResource", req.TypeName}, req, p.next.RenewEphemeralResource)
}

func (p proxy) CloseEphemeralResource(ctx context.Context, req *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return forward(ctx, p, call{"CloseEphemeralResource", req.TypeName}, req, p.next.CloseEphemeralResource)
}

func (p proxy) CallFunction(ctx context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return forward(ctx, p, call{"CallFunction", req.Name}, req, p.next.CallFunction)
}

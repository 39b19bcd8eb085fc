// A provider on the framework, shaped like dmacvicar/libvirt 0.9. It speaks protocol 6, and
// Terraform forgives it no departure from its plans.

package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fw "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

type strictProvider struct{}

func (strictProvider) Metadata(_ context.Context, _ provider.MetadataRequest, reply *provider.MetadataResponse) {
	reply.TypeName = "libvirt"
}

func (strictProvider) Schema(_ context.Context, _ provider.SchemaRequest, reply *provider.SchemaResponse) {
	reply.Schema.Attributes = map[string]providerschema.Attribute{
		"uri": providerschema.StringAttribute{Optional: true},
	}
}

func (strictProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (strictProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (strictProvider) Resources(context.Context) []func() fw.Resource {
	return []func() fw.Resource{
		func() fw.Resource { return domain{"libvirt_domain"} },
		func() fw.Resource { return domain{"libvirt_twin"} },
	}
}

// domain is also served as libvirt_twin, which the front does not know.
type domain struct{ name string }

func (d domain) Metadata(_ context.Context, _ fw.MetadataRequest, reply *fw.MetadataResponse) {
	reply.TypeName = d.name
}

func (domain) Schema(_ context.Context, _ fw.SchemaRequest, reply *fw.SchemaResponse) {
	type attributes = map[string]schema.Attribute
	nic := schema.NestedAttributeObject{Attributes: attributes{
		"wait_for_ip": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
			"timeout": schema.Int64Attribute{Optional: true},
			"source":  schema.StringAttribute{Optional: true},
		}},
	}}
	reply.Schema.Attributes = attributes{
		"uuid":     schema.StringAttribute{Required: true},
		"running":  schema.BoolAttribute{Optional: true},
		"anything": schema.DynamicAttribute{Optional: true},
		"id":       schema.Int64Attribute{Computed: true},
		"devices": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
			"interfaces": schema.ListNestedAttribute{Optional: true, NestedObject: nic},
		}},
	}
}

func (domain) Create(ctx context.Context, request fw.CreateRequest, reply *fw.CreateResponse) {
	record(map[string]any{"call": "create", "plan": request.Plan.Raw.String()})
	reply.State.Raw = request.Plan.Raw
	reply.State.SetAttribute(ctx, path.Root("id"), 1)
	reply.Private.SetKey(ctx, "kept", []byte(`"by create"`))
}

func (domain) Read(ctx context.Context, request fw.ReadRequest, _ *fw.ReadResponse) {
	kept, _ := request.Private.GetKey(ctx, "kept")
	record(map[string]any{"call": "read", "private": string(kept)})
}

func (domain) Update(ctx context.Context, request fw.UpdateRequest, reply *fw.UpdateResponse) {
	record(map[string]any{"call": "update"})
	reply.State.Raw = request.Plan.Raw
	reply.State.SetAttribute(ctx, path.Root("id"), 2)
}

func (domain) Delete(context.Context, fw.DeleteRequest, *fw.DeleteResponse) {
	record(map[string]any{"call": "delete"})
}

func (d domain) MoveState(ctx context.Context) []fw.StateMover {
	var own fw.SchemaResponse
	d.Schema(ctx, fw.SchemaRequest{}, &own)
	return []fw.StateMover{{
		SourceSchema: &own.Schema,
		StateMover: func(_ context.Context, request fw.MoveStateRequest, reply *fw.MoveStateResponse) {
			reply.TargetState.Raw = request.SourceState.Raw
		},
	}}
}

func serveStrict() {
	options := providerserver.ServeOpts{Address: "example.org/upstream/libvirt"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return strictProvider{} }, options); err != nil {
		panic(err)
	}
}

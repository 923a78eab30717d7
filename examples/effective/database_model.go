package main

import (
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const databases = "/v1/databases"

// database is the API's form, in requests and answers. What is nil is left out.
type database struct {
	ID          string            `json:"id,omitzero"`
	Category    string            `json:"category"`
	Description *string           `json:"description,omitzero"`
	Performance *string           `json:"performance,omitzero"`
	SizeGB      *int64            `json:"size_gb,omitzero"`
	Version     *string           `json:"version,omitzero"`
	Labels      map[string]string `json:"labels,omitzero"`
}

type databaseModel struct {
	ID                   types.String       `tfsdk:"id"`
	Category             types.String       `tfsdk:"category"`
	Description          types.String       `tfsdk:"description"`
	Performance          types.String       `tfsdk:"performance"`
	EffectivePerformance types.String       `tfsdk:"effective_performance"`
	SizeGB               types.Int64        `tfsdk:"size_gb"`
	EffectiveSizeGB      types.Int64        `tfsdk:"effective_size_gb"`
	Version              types.String       `tfsdk:"version"`
	EffectiveVersion     types.String       `tfsdk:"effective_version"`
	Labels               map[string]*string `tfsdk:"labels"`
	EffectiveLabels      types.Map          `tfsdk:"effective_labels"`
}

func (m *databaseModel) route() string { return databases + "/" + url.PathEscape(m.ID.ValueString()) }

func (m *databaseModel) request() database {
	db := database{
		Category:    m.Category.ValueString(),
		Description: m.Description.ValueStringPointer(),
		Performance: m.Performance.ValueStringPointer(),
		SizeGB:      m.SizeGB.ValueInt64Pointer(),
		Version:     m.Version.ValueStringPointer(),
	}
	if m.Labels != nil {
		db.Labels = map[string]string{}
	}
	for key, label := range m.Labels {
		if label != nil {
			db.Labels[key] = *label
		}
	}
	return db
}

// store puts the server's choices in the twins. The four requests are the rules' to keep.
func (m *databaseModel) store(db database) {
	m.EffectivePerformance = types.StringPointerValue(db.Performance)
	m.EffectiveSizeGB = types.Int64PointerValue(db.SizeGB)
	m.EffectiveVersion = types.StringPointerValue(db.Version)
	labels := map[string]attr.Value{}
	for key, label := range db.Labels {
		labels[key] = types.StringValue(label)
	}
	m.EffectiveLabels = types.MapValueMust(types.StringType, labels)

	m.Category = types.StringValue(db.Category)
	m.Description = types.StringPointerValue(db.Description)
}

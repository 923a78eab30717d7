package core

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// A Resource is one entry of a state file. Only the fields that the checker
// needs are decoded, and the rest pass through as they are.
type Resource struct {
	Name   string
	Module string
	fields map[string]json.RawMessage
	// instances is shared between copies of a Resource, and never changed.
	instances []map[string]json.RawMessage
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Resource) UnmarshalJSON(data []byte) error {
	var known struct {
		Name, Module string
		Instances    []map[string]json.RawMessage
	}
	err := errors.Join(json.Unmarshal(data, &known), json.Unmarshal(data, &r.fields))
	r.Name, r.Module, r.instances = known.Name, known.Module, known.Instances
	delete(r.fields, "instances")
	return err
}

// MarshalJSON implements [json.Marshaler].
func (r Resource) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"instances": r.instances}
	for key, value := range r.fields {
		fields[key] = value
	}
	fields["name"] = r.Name
	return json.Marshal(fields)
}

// Managed reports whether the entry stands for an object that must be destroyed.
func (r Resource) Managed() bool {
	return string(r.fields["mode"]) == `"managed"` && len(r.instances) > 0
}

// Type returns the resource's type.
func (r Resource) Type() (name string) {
	_ = json.Unmarshal(r.fields["type"], &name) // a CLI wrote it
	return name
}

// Attributes returns the attributes of each instance.
func (r Resource) Attributes() []map[string]any {
	all := make([]map[string]any, len(r.instances))
	for i, instance := range r.instances {
		_ = json.Unmarshal(instance["attributes"], &all[i]) // a CLI wrote it
	}
	return all
}

// ID returns the attribute id of the first instance, as text.
func (r Resource) ID() string {
	var attributes struct{ ID json.RawMessage }
	_ = json.Unmarshal(r.instances[0]["attributes"], &attributes) // a CLI wrote it
	return strings.Trim(string(attributes.ID), `"`)
}

// Identity returns the identity of the first instance, as JSON, or nil.
func (r Resource) Identity() json.RawMessage { return r.instances[0]["identity"] }

// Via is in the name of each terraform_data through which a copy's value passes.
const Via = "_via"

// Subject returns the resource itself, from the state of one copy.
func Subject(state []Resource) (Resource, bool) {
	for _, r := range state {
		if r.Managed() && !strings.Contains(r.Name, Via) {
			return r, true
		}
	}
	return Resource{}, false
}

// Edited returns the resource with the fields of each instance changed.
func (r Resource) Edited(edit func(instance map[string]json.RawMessage)) Resource {
	instances := make([]map[string]json.RawMessage, len(r.instances))
	for i := range instances {
		instances[i] = maps.Clone(r.instances[i])
		edit(instances[i])
	}
	r.instances = instances
	return r
}

// StateFile is the name of the workspace's state.
const StateFile = "terraform.tfstate"

// WriteState writes a state that holds these resources, under a name in the module.
func (w *Workspace) WriteState(name string, resources []Resource) error {
	text, err := json.Marshal(map[string]any{
		"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "providercheck", "resources": resources,
	})
	if err != nil {
		return err
	}
	return w.Write(name, string(text))
}

// ReadState returns the resources in the workspace's state.
func (w *Workspace) ReadState() ([]Resource, error) {
	text, err := os.ReadFile(filepath.Join(w.Dir, StateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var state struct{ Resources []Resource }
	if err == nil {
		err = json.Unmarshal(text, &state)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the scratch state: %w", err)
	}
	return state.Resources, nil
}

// A Plan is the part of a saved plan that says what would change. The rest repeats
// it three times over.
type Plan struct {
	Changes []*tfjson.ResourceChange `json:"resource_changes"`
}

// Show reads a saved plan.
func (w *Workspace) Show(ctx context.Context, file string) (Plan, error) {
	var plan Plan
	out, err := w.run(ctx, "show", "-json", "-no-color", file)
	switch {
	case err != nil:
		return plan, err
	case out.failed:
		return plan, out.failure("the CLI cannot show its own plan")
	}
	return plan, json.Unmarshal(out.stdout, &plan)
}

// Harmless reports whether a resource type is known to have no object on any server.
func Harmless(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return slices.Contains([]string{"terraform", "null", "random", "time", "tls"}, provider)
}

// Remote counts the objects in a state that may be on a server.
func Remote(state []Resource) (n int) {
	for _, r := range state {
		if r.Managed() && !Harmless(r.Type()) {
			n += len(r.instances)
		}
	}
	return n
}

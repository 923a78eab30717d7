// Package story takes many resources through their lives side by side, under a real
// CLI. Each has its own schema and its own imaginary API, and one apply and one plan
// take all of them a step further, which costs far less than a workspace for each.
//
// Configurations and expected values are written in HCL, with "; " between lines.
package story

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

// A Story is the life of one resource.
type Story struct {
	*cloudtest.Cloud
	Steps []Step
	// Needs leaves the story out under a CLI without the feature. One with a move needs no such note.
	Needs cli.Feature
	// NotIn keeps [AtDepth] from the places with this word in their name, such as "set".
	NotIn string
}

// The actions that a step may plan.
const (
	Nothing = "noop"
	Create  = "create"
	Update  = "update"
	Replace = "replace"
)

// A Step is an apply, and then a plan that must be empty.
type Step struct {
	// Config is the body of the resource block. If it is empty, the last one stays.
	Config string
	// Console has the fields that someone changes outside Terraform beforehand.
	Console string
	// Seed is the request from which the object is made outside Terraform, to be imported.
	Seed string
	// Reimport takes the object out of state, and imports it again.
	Reimport bool
	// Crash drops the private state beforehand, as the core does when a provider dies.
	Crash bool
	// Meanwhile has the fields that someone changes between the refresh and the apply.
	Meanwhile string
	// Move brings the object from another resource type.
	Move bool
	// Old is for a release without rules, which stores its plan and never reads.
	Old bool
	// Naive is for one that stores what the API answers instead, and so leaves a diff.
	Naive bool
	// Fault makes the write fail. The plan afterwards need not be empty.
	Fault cloudtest.Fault

	// Plans is the action that the apply must take.
	Plans string
	// Says has the summary of each warning, with "; " between them in alphabetical order.
	Says string
	// Changed is the mask that planmodifiers.Changed gives Update, with spaces between
	// the paths, or "-" for an empty one. Like the fields below, it is not checked if empty.
	Changed string
	// Read has attributes of the state that Read left for Update.
	Read string
	// Sent, Server and State have fields of the request, of the stored object and of state.
	Sent, Server, State string
	// Unsettled says that the plan afterwards must not be empty.
	Unsettled bool
}

const late = "terraform_data.LATE"

// Late returns an expression that is unknown in the plan of the step that configures it.
func Late(expression string) string {
	return fmt.Sprintf("[%s][min(0, length(%s.id))]", expression, late)
}

var lines = strings.NewReplacer("; ", "\n", "{ ", "{\n", " }", "\n}")

// Parse returns the fields that the text sets. A null one is there, as nil. It panics
// at a mistake in the text.
func Parse(text string) cloudtest.Object {
	expression, diags := hclsyntax.ParseExpression([]byte("{\n"+lines.Replace(text)+"\n}"), text, hcl.InitialPos)
	if diags.HasErrors() {
		panic(diags)
	}
	v, diags := expression.Value(nil)
	if diags.HasErrors() {
		panic(diags)
	}
	var fields cloudtest.Object
	encoded, _ := ctyjson.SimpleJSONValue{Value: withTypedNulls(v)}.MarshalJSON()
	if err := json.Unmarshal(encoded, &fields); err != nil {
		panic(err)
	}
	return fields
}

// withTypedNulls keeps a bare null from being encoded with a note of its type.
func withTypedNulls(v cty.Value) cty.Value {
	typed, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsNull() {
			return cty.NullVal(cty.String), nil
		}
		return part, nil
	})
	return typed
}

// Package providerkit cures the faults that real APIs cause in providers written
// with terraform-plugin-framework: diffs that never go away, values that the server
// overrides, secrets that never come back, and tokens that expire during an apply.
// The command providercheck, in cmd/providercheck, finds such faults in any provider.
//
// # Where to look
//
// Begin a new resource with package lifecycle. The rest also serves one that you have.
//
//	lifecycle      a whole resource from a client's create, get, update and delete
//	planmodifiers  null against empty, order and spelling; overridden values; hidden secrets
//	writeonly      secrets that stay out of state, yet are sent when they change
//	ephemeral      credentials that are renewed, rotated, explained and revoked
//	statemachine   waiting for a status, retrying a call, rate limits and shared lists
//	validators     checks that depend on another attribute, or that print no secret
//	providertest   providercheck in a Go test; checks for warnings and leaks
//
// # Rules
//
// The cures in planmodifiers and writeonly are called rules. A rule is declared as a
// plan modifier is, but it also acts on what Create, Read and Update store. There
// are three steps.
//
// First, put the rule among the attribute's plan modifiers:
//
//	resp.Schema.Attributes = map[string]schema.Attribute{
//		"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
//			planmodifiers.PreserveSecret(),
//		}},
//	}
//
// Second, write plain Create, Read and Update methods that send the plan
// and store what the API answered.
//
// Third, return the resource through [Wrap], which runs the rules:
//
//	func (p *cloud) Resources(context.Context) []func() resource.Resource {
//		return providerkit.Wrap(newDatabase, newConnector)
//	}
//
// Wrap also gives import and identity to a [ResourceWithIDTemplates], and applies the
// user's timeouts. [Everywhere] gives a rule such as KeepEmpty to all attributes at once,
// and [WrapList] applies the rules to what list resources find. A lifecycle.Resource is
// wrapped already, and the other packages need no Wrap.
//
// A rule in a resource that is not wrapped says so at the first plan, and a rule in
// the wrong place stops the provider from loading. [CheckProvider] finds both in a
// unit test.
//
// Rules keep a small record in the resource's private state, under the key
// "providerkit.rules". Leave keys that begin with "providerkit." to the library.
package providerkit

// Package providerkit solves, for providers written with
// terraform-plugin-framework, the problems that real APIs bring: statuses that
// pass by themselves, requests that the server overrides, secrets that never
// come back, and tokens that expire during an apply.
//
// # Where to look
//
//	statemachine   wait for a status, drive to one, and say what Read returns meanwhile
//	planmodifiers  requested and effective values; secrets that the API hides
//	writeonly      secrets that stay out of state, yet are sent when they change
//	ephemeral      credentials that are renewed, rotated, explained and revoked
//	validators     checks that depend on another attribute, or that print no secret
//	providertest   assert warnings, leaks and the life of an ephemeral resource
//
// # Rules
//
// The helpers in planmodifiers and writeonly are rules. A plan modifier sees only
// the plan, but keeping a secret or an overridden request right also takes a hand
// in Create, Read and Update. So there are three steps.
//
// Declare the rule where plan modifiers always go:
//
//	"performance": schema.StringAttribute{Optional: true},
//	"effective_performance": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
//		planmodifiers.EffectiveOf("performance"),
//	}},
//
// Write plain Create, Read and Update methods that store what the API answered.
// Build Update's request from planmodifiers.PlanToSend.
//
// Return the resource through [Wrap], which runs the rules:
//
//	func (p *cloud) Resources(context.Context) []func() resource.Resource {
//		return providerkit.Wrap(newDatabase, newConnector)
//	}
//
// A rule in a resource that is not wrapped says so at the first plan. A rule in
// the wrong place stops the provider from loading, and [Check] finds that in a
// unit test. The other packages need no Wrap.
//
// Rules keep a small record in the resource's private state, under the key
// "providerkit.rules". Leave keys that begin with "providerkit." to the library.
package providerkit

// Package planmodifiers has rules for attributes that an API does not hand back
// as it got them.
//
// A [Rule] goes into the PlanModifiers of an attribute, at any depth. The resource's
// own code stays plain: it sends req.Plan, or in a PATCH request what differs from req.State,
// and stores what the API answered. Return the resource through providerkit.Wrap, which runs
// the rules. [Changed] gives an update mask.
//
// # Which rule
//
//	The server ...                                   Use
//	does not tell null from "", [] or {}             KeepEmpty
//	fills in a default, or leaves it out             KeepDefault
//	returns a list in another order                  KeepOrder
//	respells a string (letter case, JSON)            KeepSpelling
//	respells a map's keys, or values by their key    KeepKeySpelling, KeepSpellingByKey
//	rounds a number                                  KeepRounded
//	derives a value from others                      UseStateUnlessChanged
//	chooses another value, adds members, or scales   EffectiveOf
//	omits, blanks or masks a secret                  PreserveSecret
//	generates a secret and shows it once             PreserveSecret, on a Computed attribute
//	never returns a value that is no secret          Preserve
//	needs a secret only to create the object         CreateOnly
//	issues a credential that expires                 ReplaceBefore
//	is never sent the value, as with force_destroy   ProviderOnly
//	is sent the provider's project or region         ProviderDefault
//	is sent the provider's default labels            EffectiveOf with DefaultsFrom
//
// # Equivalences
//
// A rule whose name begins with Keep is an equivalence: it says which values of an
// attribute are the same to the server. If the server's answer is the same as what the
// user wrote, state keeps the user's form. Any other answer is drift. An edit from one
// form to another plans nothing, unless one of them is null.
//
// An attribute may have several equivalences, and a custom type's semantic equality
// counts as one. Every other rule compares by them. providerkit.Everywhere gives
// them to a whole provider.
//
// # Requested and effective values
//
// Terraform fails an apply whose result differs from the configuration. So where the
// server may really choose another value, use a pair of attributes. The request holds
// what the user asked for. Its twin is Computed, and the resource stores the server's
// choice, the effective value, there:
//
//	resp.Schema.Attributes = map[string]schema.Attribute{
//		"size_gb": schema.Int64Attribute{Optional: true},
//		"effective_size_gb": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
//			planmodifiers.EffectiveOf("size_gb", planmodifiers.SatisfiedByAtLeast()),
//		}},
//	}
//
// An override at apply then plans nothing more, while a change made outside
// Terraform is still drift. A server that accepts a value and changes it a moment
// later looks just like such a change. With one of those, wait until the object has
// settled, and store that answer.
//
// If you know which requests the server will override, it is kinder to refuse them:
// see the validators package.
//
// # Secrets
//
// [PreserveSecret] and [CreateOnly] keep a secret in state, in plain text. If your
// users have Terraform or OpenTofu 1.11 or later, offer the writeonly package
// instead, or as well. Keep secrets out of sets where you can, because the
// framework's trace log prints a set's elements whole.
//
// # Where a rule can go
//
// Besides its equivalences, an attribute has at most one rule that decides its value,
// and that rule has the last word over other plan modifiers.
//
// Inside a list or set, such a rule needs a way to recognise each element: put
// [KeyedBy] on the list or set, or [ByPosition] on a list.
//
// The framework's own modifiers may stand beside a rule, or on an object around it.
// RequiresReplace then replaces the object only for a real edit, as [ReplaceOnChange]
// describes, and never for an import or for a value that a rule has made unknown.
package planmodifiers

// Package planmodifiers has rules for attributes that an API does not hand back
// as it got them.
//
// A [Rule] goes into the PlanModifiers of an attribute of any type, at any depth.
// The resource's own code stays plain: it stores what the API answered. Return
// the resource through providerkit.Wrap, which runs the rules, and build Update's
// request from [PlanToSend].
//
// # Which rule
//
//	The server ...                                     Use
//	may choose another value than was asked for        EffectiveOf
//	only respells a value (letter case, JSON)          KeepSpelling
//	derives a value from others                        UseStateUnlessChanged
//	omits, blanks or masks a secret                    PreserveSecret
//	generates a secret and shows it once               PreserveSecret, on a Computed attribute
//	needs a secret only to create the object           CreateOnly
//	returns a list or set that holds any of these      KeyedBy, on the list or set
//
// # Requested and effective values
//
// Terraform fails an apply whose result differs from the configuration. Give the
// request a Computed twin, and store the server's choice there:
//
//	"size_gb": schema.Int64Attribute{Optional: true},
//	"effective_size_gb": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
//		planmodifiers.EffectiveOf("size_gb", planmodifiers.SatisfiedByAtLeast()),
//	}},
//
// An override at apply then plans nothing more, while a change made outside
// Terraform is still drift. A server that answers a write with the requested
// value, and overrides it a moment later, looks just like such a change. With one
// of those, wait until the object has settled, and store that read.
//
// If you know the server's rule, it is kinder to refuse the request at once: see
// the validators package.
//
// # Secrets
//
//	"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
//		planmodifiers.PreserveSecret(),
//	}},
//
// These secrets are in state, in plain text, and a change to one that is made
// outside Terraform cannot be seen unless the API reveals something for
// [CheckAgainst]. If your users have Terraform or OpenTofu 1.11 or later, offer
// the writeonly package instead, or as well. Keep secrets out of sets where you
// can: the framework's trace log prints a set's elements whole.
//
// If the API leaves out the whole object that holds a secret, put the rule on
// that object, or have Read keep it: a rule inside a null object does not run.
//
// # Limits
//
// An attribute has at most one rule, besides KeyedBy, and the rule has the last
// word on its planned value. RequiresReplace on a request or a secret would
// destroy an imported object, so use [ReplaceOnChange]. RequiresReplace also fires
// whenever a rule makes a value unknown, be it on that attribute or on an object
// around it. So put it on the attributes that users set, or on one that is also
// Computed, use RequiresReplaceIfConfigured.
package planmodifiers

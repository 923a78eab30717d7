// Package validators adds to terraform-plugin-framework-validators what it lacks:
// checks that depend on another attribute's value, failures that do not print a
// secret, and durations.
//
// # Conditional validators
//
// When a server's rule is known, say it in the schema, and the user hears of it
// from validate and not halfway through an apply:
//
//	categoryA := validators.Equals(path.MatchRoot("category"), "A")
//	performance := schema.StringAttribute{Optional: true, Validators: []validator.String{
//		validators.RequiredWhen(categoryA),
//		validators.When(categoryA, stringvalidator.OneOf("high")),
//	}}
//
// There are three: [RequiredWhen], [ForbiddenWhen], and [When], which runs any
// other validators. Each is a [Validator], which suits attributes of all twelve
// types, and blocks. Its message states the condition, less the values of an
// attribute that is Sensitive or write-only.
//
// A [Condition] is [Equals], [OneOf] or [IsSet], or several under [Not], [All] and
// [Any]. It sees the configuration and each Default, and no state. While it depends on
// an unknown value the validator waits, and the CLI asks again once that is known.
//
// # Paths
//
// A path is absolute, or relative to the attribute that has the validator:
// path.MatchRelative().AtParent().AtName("protocol") is a sibling, in the same
// element of a list, set or map. What is under a null parent, or at an index or key
// that does not exist, is null. What is under an unknown parent is unknown. With a
// wildcard, such as AtAnyListIndex, a condition is true if it is of any element.
//
// A path that is not in the schema, a value that its attribute cannot hold, and a
// validator for another type are the provider's mistakes. They are reported as
// "Invalid Provider Implementation" whenever the attribute is validated, whatever
// the values.
//
// # Secrets
//
// The stock validators, those of terraform-plugin-framework-validators, print
// the value that they refuse, or its length, even for a Sensitive or write-only
// attribute. providerkit.Wrap takes the value out of a resource's messages. [Redact]
// hides the length too, and works in any schema. It runs them, or the provider's own,
// and reports only what they expect:
//
//	validators.Redact(stringvalidator.RegexMatches(pattern, "value must start with sk-"))
//
// It cannot hide the line of configuration that the CLI prints with an error, the
// messages of a custom type that validates itself, or the paths in the framework's
// log, which hold the keys of maps and the whole of a set's elements.
//
// # Durations
//
// [DurationBetween] and [DurationAtLeast] check a string such as "15m". Their error
// offers a spelling that they would accept, such as "24h" for "1d".
package validators

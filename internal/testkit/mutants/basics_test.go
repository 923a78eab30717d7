package mutants

// These are the first of the histories that "make test" runs. Shrinking a failure
// would take longer than finding it.
var histories = suite{dir: "internal/testkit/histories", tests: []string{"TestRandomHistories"}, flags: []string{"-steps=336", "-shrink=0"}}

// basics break the main promises of the rules, which the random histories must notice alone.
var basics = []mutant{{
	name: "DriftIsMissed", file: "planmodifiers/effective_steps.go",
	from:     "stored = p.drifted(ctx, stored, baseline, remote)",
	to:       "",
	caughtBy: histories,
}, {
	name: "TwinIgnoresDependsOn", file: "planmodifiers/effective_steps.go",
	from:     "in.Changed(ctx, e.inputs) || e.owns",
	to:       "e.owns",
	caughtBy: histories,
}, {
	name: "OverrideIsSilent", file: "planmodifiers/effective_steps.go",
	from:     `e.reaction.report(&out, e.request, "Requested Value Overridden"`,
	to:       `Ignore.report(&out, e.request, "Requested Value Overridden"`,
	caughtBy: histories,
}, {
	name: "OmitUnchangedIsOff", file: "planmodifiers/secret_steps.go",
	from:     "p.omitUnchanged && !edited",
	to:       "false",
	caughtBy: histories,
}, {
	name: "CreateOnlyIsSentAgain", file: "planmodifiers/create_only.go",
	from:     "if !in.Origin.New() {",
	to:       "if false {",
	caughtBy: histories,
}, {
	name: "WriteOnlyIsSentInEveryUpdate", file: "writeonly/tracker.go",
	from:     "rule.Outcome{Update: sending(in)}",
	to:       "rule.Outcome{Update: !in.Config.IsNull()}",
	caughtBy: histories,
}, {
	name: "ScrubbingIsOff", file: "internal/engine/scrub.go",
	from:     "redact.New(secrets...)",
	to:       "redact.New()",
	caughtBy: histories,
}}

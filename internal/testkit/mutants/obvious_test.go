package mutants

// obviousCode breaks what makes an author's first attempt right.
var obviousCode = []mutant{{
	name: "UpdateGetsTheCoresPlan", file: "internal/engine/send.go",
	from:     "req.Plan.Raw, req.State.Raw = c.handed, c.beside",
	to:       "req.State.Raw = c.beside",
	caughtBy: histories,
}, {
	name: "WithheldSecretLooksRemoved", file: "internal/engine/send.go",
	from:     "if len(edits) == 0 {",
	to:       "if true {",
	caughtBy: histories,
}, {
	name: "RequiresReplaceIsNotSetAside", file: "internal/engine/spare.go",
	from:     "c.askedAgain[a] && !isElement",
	to:       "false && isElement",
	caughtBy: histories,
}, {
	name: "RequiresReplaceIsNotAskedAgain", file: "internal/engine/plan.go",
	from:     ", p.replaceAsAsked",
	to:       "",
	caughtBy: in("planmodifiers", "TestStockModifiersBesideRules"),
}, {
	name: "AuthorsUpdateKeepsTheEtag", file: "internal/engine/propose.go",
	from:     "!p.updating || p.diags.HasError() {",
	to:       "true {",
	caughtBy: in("planmodifiers", "TestAuthorsPlanningBesideRules"),
}, {
	name: "ModifyPlanRunsOnce", file: "internal/engine/propose.go",
	from:     "maxRounds = 4",
	to:       "maxRounds = 1",
	caughtBy: in("planmodifiers", "TestAuthorsPlanningBesideRules"),
}, {
	name: "UnsentValueIsOverridden", file: "planmodifiers/effective_steps.go",
	from:     "&& !e.provoked(ctx, in):",
	to:       "&& false:",
	caughtBy: in("planmodifiers", "TestEveryPlainUpdateSendsTheRightThing"),
}, {
	name: "LostObjectIsRestored", file: "internal/engine/omitted.go",
	from:     "case c.visible(p.Attribute, model), ",
	to:       "case ",
	caughtBy: in("planmodifiers", "TestObjectThatTheAPILeavesOut"),
}, {
	name: "ReturnedObjectIsNotRemembered", file: "internal/engine/omitted.go",
	from:     "c.noteAnswered(p.Attribute, true)",
	to:       "",
	caughtBy: in("planmodifiers", "TestObjectThatTheAPILeavesOut"),
}, {
	name: "ProbeLeavesTheSecretInState", file: "internal/engine/probe.go",
	from:     "imported.State.Raw = without",
	to:       "_ = without",
	caughtBy: in("planmodifiers", "TestSecretFromAnOlderRelease"),
}, {
	name: "NewTwinIsNotReadFirst", file: "internal/engine/latest.go",
	from:     "if len(unread) == 0 && (len(c.followed) == 0 || hooksOf(r).revises) {",
	to:       "if true {",
	caughtBy: in("internal/testkit/upgrade", "TestUpgrade"),
}, {
	name: "UpdateUndoesALateMove", file: "internal/engine/latest.go",
	from:     "	c.follow(answer)\n}",
	to:       "}",
	caughtBy: in("planmodifiers", "TestEveryPlainUpdateSendsTheRightThing"),
}}

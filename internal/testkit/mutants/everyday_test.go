package mutants

// everydayRules break the rules and options for everyday diffs.
var everydayRules = []mutant{{
	name: "KeepEmptyIsOff", file: "planmodifiers/equivalences.go",
	from:     "Terms{Empty: true}",
	to:       "Terms{}",
	caughtBy: in("planmodifiers", "TestTableOfKeepEmpty"),
}, {
	name: "KeepEmptyHidesDrift", file: "internal/equivalence/compare.go",
	from:     `isString && s == ""`,
	to:       "isString && len(s) >= 0",
	caughtBy: in("planmodifiers", "TestTableOfKeepEmpty"),
}, {
	name: "KeepDefaultTakesAnyValue", file: "internal/equivalence/compare.go",
	from:     "comparison{ctx: c.ctx}.presentAlike(r, d, v)",
	to:       "true",
	caughtBy: in("planmodifiers", "TestTableOfKeepDefault"),
}, {
	name: "KeepOrderIsOff", file: "planmodifiers/equivalences.go",
	from:     "Terms{AnyOrder: true}",
	to:       "Terms{}",
	caughtBy: in("planmodifiers", "TestTableOfKeepOrder"),
}, {
	name: "KeepOrderHidesAnAddition", file: "internal/equivalence/compare.go",
	from:     "len(mine) == len(theirs) && !slices.Contains",
	to:       "!slices.Contains",
	caughtBy: in("planmodifiers", "TestTableOfKeepOrder"),
}, {
	name: "ByPositionOnlyGuesses", file: "internal/align/elements.go",
	from:     "inner.Guessed || !relation.ByPosition",
	to:       "true",
	caughtBy: in("internal/align", "TestPositionIsAGuessUnlessItIsDeclared"),
}, {
	name: "PreserveKeepsOnlySecrets", file: "planmodifiers/secret_steps.go",
	from:     "case p.hidden.attribute != nil && !p.hidden.now(ctx, in):",
	to:       "case p.hidden.attribute != nil && !p.hidden.now(ctx, in), !in.Sensitive:",
	caughtBy: in("planmodifiers", "TestStepsOfPreserveSecret"),
}, {
	name: "PreserveReplacesAfterImport", file: "planmodifiers/secret_steps.go",
	from:     "case replaces(ctx, in) ||",
	to:       "case edited ||",
	caughtBy: in("planmodifiers", "TestStepsOfPreserveSecret"),
}, {
	name: "OnlyMaskedHidesDrift", file: "planmodifiers/secret_steps.go",
	from:     "case p.onlyMasked:\n\t\tkept",
	to:       "case false:\n\t\tkept",
	caughtBy: in("planmodifiers", "TestStepsOfPreserveSecret"),
}, {
	name: "PerElementKeepsARemovedMember", file: "planmodifiers/per_element.go",
	from:     "slices.Concat(found, p.find(ctx, prior, effective))",
	to:       "found",
	caughtBy: in("planmodifiers", "TestStepsOfPerElement"),
}, {
	name: "PerElementDropsTheServersMember", file: "planmodifiers/per_element.go",
	from:     "if !users[j] {",
	to:       "if !users[j] && false {",
	caughtBy: in("planmodifiers", "TestStepsOfPerElement"),
}, {
	name: "ServerOwnsWhileResetsTheValue", file: "planmodifiers/effective_send.go",
	from:     "case held:",
	to:       "case false:",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "ServerOwnsWhileSeesScalingAsDrift", file: "planmodifiers/effective_steps.go",
	from:     "case !seen, e.owns.now(ctx, in):",
	to:       "case !seen:",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "ReplaceBeforeIgnoresItsLead", file: "planmodifiers/replace_before.go",
	from:     "at.Sub(in.Now) > e.lead",
	to:       "at.Sub(in.Now) > 0",
	caughtBy: in("planmodifiers", "TestStepsOfReplaceBefore"),
}, {
	name: "SendEditsIsOff", file: "planmodifiers/effective_options.go",
	from:     "o.sendEdits = true",
	to:       "o.sendEdits = false",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "FillOnImportFillsAfterAnUpgrade", file: "planmodifiers/effective_steps.go",
	from:     "e.fillOnImport && in.Origin == rule.Imported",
	to:       "e.fillOnImport",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "ChangedIgnoresEquivalences", file: "internal/engine/changes.go",
	from:     "!relation.Unedited(c.ctx, p.Prior, p.Plan)\n",
	to:       "!value.Equal(p.Prior, p.Plan)\n",
	caughtBy: in("planmodifiers", "TestChanged"),
}, {
	name: "JSONAlwaysIgnoresServerKeys", file: "planmodifiers/json.go",
	from:     "j.ServerKeys || len(mine) == len(theirs)",
	to:       "true",
	caughtBy: in("planmodifiers", "TestEqualJSON"),
}, {
	name: "JSONKeepsOrder", file: "planmodifiers/json.go",
	from:     "!j.AnyOrder",
	to:       "true",
	caughtBy: in("planmodifiers", "TestTableOfJSON"),
}, {
	name: "EverywhereSkipsNestedAttributes", file: "internal/engine/compile.go",
	from:     "_ = addTerms(ctx, terms, d, a)",
	to:       "if a.Parent == root { _ = addTerms(ctx, terms, d, a) }",
	caughtBy: in(".", "TestEverywhere"),
}}

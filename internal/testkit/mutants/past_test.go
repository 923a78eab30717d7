package mutants

// pastFaults lose an object, an edit or a secret, mostly of an object with a past.
var pastFaults = []mutant{{
	name: "NoRecordMeansImported", file: "internal/rule/origin.go",
	from:     "return Unrecorded",
	to:       "return Imported",
	caughtBy: in("writeonly", "TestMissingRecordNeverLetsTheSecretIntoState"),
}, {
	name: "MoveDropsTheRecord", file: "internal/engine/arrival.go",
	from:     "c.carryOver(req.SourcePrivate, resp.TargetPrivate)",
	to:       "",
	caughtBy: in("writeonly", "TestMoveKeepsTheRecord"),
}, {
	name: "AssumeSentTrustsALaterValue", file: "writeonly/facts.go",
	from:     "t.assumeSent && !entry.Passed",
	to:       "t.assumeSent",
	caughtBy: in("writeonly", "TestAssumeSentSendsAValueThatComesLater"),
}, {
	name: "AssumeSentIsSilent", file: "writeonly/tracker.go",
	from:     "in.Origin != rule.Imported",
	to:       "false",
	caughtBy: in("writeonly", "TestAssumeSentWarnsUnlessImported"),
}, {
	name: "CreateNeedNotAsk", file: "writeonly/tracker_apply.go",
	from:     "warnNeverAsked(&out, in)",
	to:       "",
	caughtBy: in("writeonly", "TestResourceThatNeverAsksIsReported"),
}, {
	name: "OvertakenDigestIsTrusted", file: "writeonly/entry.go",
	from:     "case !t.overtaken(in):",
	to:       "case true:",
	caughtBy: in("writeonly", "TestDigestIsDoubtedAfterAReleaseWithoutTheRule"),
}, {
	name: "DigestOfAnotherTypeReplaces", file: "writeonly/facts.go",
	from:     "entry.Type != t.typeMark",
	to:       "false",
	caughtBy: in("writeonly", "TestDigestOfAnotherTypeIsDoubted"),
}, {
	name: "UnknownSuccessorDoesNotReplace", file: "writeonly/verdict.go",
	from:     ", f.ordinary == pending:",
	to:       ":",
	caughtBy: in("writeonly", "TestUnknownValueInPlaceOfTheOrdinaryOneReplaces"),
}, {
	name: "ListErrorMeansGone", file: "statemachine/poller.go",
	from:     "errListRefused, hide(ErrNotFound, err)",
	to:       "errListRefused, err",
	caughtBy: in("statemachine", "TestAListErrorNeverSaysThatAnObjectIsGone"),
}, {
	name: "OneMissingKeyFailsItsBatch", file: "statemachine/poller.go",
	from:     "len(part) > 1",
	to:       "false",
	caughtBy: in("statemachine", "TestOneMissingKeyDoesNotSpeakForItsBatch"),
}, {
	name: "SwallowedEditIsSilent", file: "planmodifiers/effective_steps.go",
	from:     "case swallowed:",
	to:       "case false:",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "NullTwinIsNoBaseline", file: "planmodifiers/effective_steps.go",
	from:     "!baseline.IsNull() || entry.NullAnswer",
	to:       "!baseline.IsNull()",
	caughtBy: in("planmodifiers", "TestStepsOfEffectiveOf"),
}, {
	name: "OuterWrappersEditIsLost", file: "internal/engine/plan.go",
	from:     "planned := p.resp.Plan.Raw",
	to:       "planned := p.req.Plan.Raw",
	caughtBy: in(".", "TestOuterWrappersPlanIsKept"),
}, {
	name: "ChangedDropsEdits", file: "internal/engine/send.go",
	from:     "plan = value.Rebase(c.plan, c.handed, req.Plan.Raw)",
	to:       "",
	caughtBy: in(".", "TestChangedCountsEditsToTheRequest"),
}, {
	name: "ForeignContextLosesChanges", file: "internal/engine/send.go",
	from:     "t.updates.Load(req.Private); ok {",
	to:       "t.updates.Load(req.Private); ok && false {",
	caughtBy: in(".", "TestChangedWithAForeignContextIsRight"),
}, {
	name: "HiddenModifyPlanIsNotReported", file: "internal/engine/outer.go",
	from:     "t.planned.Load() ||",
	to:       "true ||",
	caughtBy: in(".", "TestHiddenModifyPlanIsReported"),
}, {
	name: "SetMatchingIsGreedy", file: "internal/value/pair.go",
	from:     "m.makeRoom(rival, tried)",
	to:       "false",
	caughtBy: in("internal/value", "TestPairFindsAsManyPartnersAsThereCanBe"),
}, {
	name: "SemanticEqualityIsReversed", file: "internal/equivalence/semantic.go",
	from:     "equals := semanticEquality(theirs)",
	to:       "mine, theirs = theirs, mine; equals := semanticEquality(theirs)",
	caughtBy: in("planmodifiers", "TestTableOfSemanticEquality"),
}, {
	name: "KeyIgnoresSemanticEquality", file: "internal/equivalence/keys.go",
	from:     "key.semantic || key.declared",
	to:       "key.declared",
	caughtBy: in("planmodifiers", "TestTableOfKeyedByAndByPosition"),
}, {
	name: "GeneratedSecretIsNotScrubbed", file: "internal/engine/apply.go",
	from:     "c.scrub(c.config, c.prior, c.plan, state.Raw)",
	to:       "c.scrub(c.config, c.prior)",
	caughtBy: in(".", "TestSecretIsScrubbedInEveryMethodAndForm"),
}, {
	name: "ShiftedSecretLeaks", file: "writeonly/tracker_apply.go",
	from:     "shifted := in.Positional &&",
	to:       "shifted := false &&",
	caughtBy: in("writeonly", "TestSecretThatShiftsToAnotherPositionStaysOutOfState"),
}}

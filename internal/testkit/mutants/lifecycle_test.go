package mutants

// lifecycles break the promises of package lifecycle.
var lifecycles = []mutant{{
	name: "AcceptedCreateIsNotSaved", file: "lifecycle/create.go",
	from:     "	case isAccepted(err):\n		return true",
	to:       "	case isAccepted(err):\n		return false",
	caughtBy: in("lifecycle", "TestAnObjectBesideAnErrorIsSavedOnlyIfItIsOurs"),
}, {
	name: "FailedCreateAdoptsTheName", file: "lifecycle/create.go",
	from:     "!named || err != nil && !c.ours(plan, answered, answer, err)",
	to:       "!named",
	caughtBy: in("lifecycle", "TestACreateInDoubtIsNeitherRepeatedNorAdopted"),
}, {
	name: "InterruptCutsACreateOff", file: "lifecycle/create.go",
	from:     "time.AfterFunc(interruptGrace, cancel)",
	to:       "cancel()",
	caughtBy: in("lifecycle", "TestAnInterruptedCreateIsTainted"),
}, {
	name: "NewObjectIsGoneAtOnce", file: "lifecycle/read.go",
	from:     "lagEnds(mem.Created, c.lag())",
	to:       "time.Time{}",
	caughtBy: in("lifecycle", "TestTheSearchForANewObjectIsBounded"),
}, {
	name: "OldReadEndsAnUpdate", file: "lifecycle/landing.go",
	from:     "time.Now().Before(until[l.judge(read)])",
	to:       "len(until) == 0",
	caughtBy: in("lifecycle", "TestAReplacementIsNotMistakenForItsPredecessor", "TestAnApplyWaitsUntilItsWriteShows"),
}, {
	name: "FailedUpdateIsNotPlannedAgain", file: "lifecycle/plan.go",
	from:     "if len(mem.unfinished(rules.Root)) == 0 {",
	to:       "if len(mem.unfinished(rules.Root)) >= 0 {",
	caughtBy: in("lifecycle", "TestAFailedUpdateIsSentAgainAfterACrash"),
}, {
	name: "ProviderOnlyChangeIsSent", file: "lifecycle/update.go",
	from:     "case c.Immutable, len(changed) == 0:",
	to:       "case c.Immutable:",
	caughtBy: in("lifecycle", "TestAChangeThatOnlyTheProviderReadsCallsNothing"),
}, {
	name: "UpdateIsMadeFromTheStoredTwin", file: "lifecycle/update.go",
	from:     "engine.Revised(ctx, req, c.glimpse(ctx, now))",
	to:       "engine.Revised(ctx, req, prior)",
	caughtBy: in("lifecycle", "TestAnUpdateKeepsWhatTheServerDidAfterThePlan"),
}, {
	name: "UpdateByHandIsNotReadFor", file: "lifecycle/resource.go",
	from:     "r.Extend == nil), &declaration",
	to:       "true), &declaration",
	caughtBy: in("lifecycle", "TestAnUpdateByHandIsGivenWhatTheServerDidAfterThePlan"),
}}

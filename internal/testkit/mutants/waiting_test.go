package mutants

// waiting breaks what keeps statemachine from duplicating, losing or hammering.
var waiting = []mutant{{
	name: "PostIsRepeated", file: "statemachine/doubt.go",
	from:     "unsafe: !keyed",
	to:       "unsafe: false",
	caughtBy: in("statemachine", "TestARequestThatMayHaveTakenEffectIsRepeatedOnlyIfThatIsSafe"),
}, {
	name: "ARefusalClearsAnEarlierDoubt", file: "statemachine/doubt.go",
	from:     "d.open || e.possible",
	to:       "e.possible",
	caughtBy: in("statemachine", "TestASafeRequestThatNeverSucceedsStaysInDoubt"),
}, {
	name: "TimeoutMeansGone", file: "statemachine/errors.go",
	from:     "hide(ErrNotFound, hide(ErrTimedOut, e.LastErr))",
	to:       "hide(ErrTimedOut, e.LastErr)",
	caughtBy: in("statemachine", "TestACreateThatTimesOutBeforeItsObjectAppearsLeavesItInState"),
}, {
	name: "ListAnswersWithWhatDiffers", file: "statemachine/list_confirm.go",
	from:     "ok && unchanged(listed)",
	to:       "ok",
	caughtBy: in("statemachine", "TestARefreshIsRightAndAtWorstTwiceAsCostly"),
}, {
	name: "ListIsPagedAtAnyCost", file: "statemachine/list_confirm.go",
	from:     "s.fetched >= s.reads || ",
	to:       "",
	caughtBy: in("statemachine", "TestARefreshIsRightAndAtWorstTwiceAsCostly"),
}, {
	name: "ListAnswersAfterAWrite", file: "statemachine/list_confirm.go",
	from:     "found && !l.written[scoped[K]{scope, key}]",
	to:       "found",
	caughtBy: in("statemachine", "TestWhatAListMayAnswer"),
}, {
	name: "ListEndsAWait", file: "statemachine/list_watch.go",
	from:     "lacking = err != nil",
	to:       "if err == nil { return listed, nil }",
	caughtBy: in("statemachine", "TestWaitsShareAListAndAreNeverEndedByIt"),
}, {
	name: "CallersReturnAllAtOnce", file: "statemachine/limiter.go",
	from:     "l.gauge.refuse(sent, pause)",
	to:       "",
	caughtBy: in("statemachine", "TestWhichAnswersHoldBackEveryCaller"),
}}

package mutants

// credentials print a secret, leave a token or its file behind, or miss a change to a value.
var credentials = []mutant{{
	name: "ScrubberNeedsTheFinalNewline", file: "internal/redact/needle.go",
	from:     "unicode.IsSpace(r) || r == byteOrderMark",
	to:       "unicode.IsSpace(r) && false",
	caughtBy: in("internal/redact", "TestText"),
}, {
	name: "ScrubberUndoesNoEscapes", file: "internal/redact/view.go",
	from:     "maxLayers = 4",
	to:       "maxLayers = 0",
	caughtBy: in("internal/redact", "TestText"),
}, {
	name: "ShortTokenGarblesMessages", file: "internal/redact/needle.go",
	from:     "shortestBare = 4",
	to:       "shortestBare = 1",
	caughtBy: in("ephemeral", "TestOneLetterTokenGarblesNoMessage"),
}, {
	name: "KeeperScrubsNothing", file: "ephemeral/scrub.go",
	from:     "redact.New(tokens...)",
	to:       "redact.New()",
	caughtBy: in("ephemeral", "TestEscapedTokenIsTakenOutOfEveryMessage"),
}, {
	name: "FailedTestRunKeepsItsFile", file: "ephemeral/handover.go",
	from:     "time.Since(seen) > longestSilence",
	to:       "false",
	caughtBy: in("ephemeral", "TestWhoGetsATokenFileThatIsTaken"),
}, {
	name: "LiveBlockGivesItsFileAway", file: "ephemeral/handover.go",
	from:     "!laterRun || seen.After(asked)",
	to:       "!laterRun && false",
	caughtBy: in("ephemeral", "TestWhoGetsATokenFileThatIsTaken"),
}, {
	name: "BusyFileIsLeftBehind", file: "ephemeral/close.go",
	from:     "for fileErr != nil &&",
	to:       "for false &&",
	caughtBy: in("ephemeral", "TestFileThatIsBusyIsRemovedLaterAndDelaysNoRevocation"),
}, {
	name: "ClockJumpEndsRenewal", file: "ephemeral/entry.go",
	from:     "c.jumped += by",
	to:       "c.jumped = 0",
	caughtBy: in("ephemeral", "TestForwardJumpOfTheClockDoesNotEndRenewal"),
}, {
	name: "BrokenLogIsIgnored", file: "ephemeral/stop.go",
	from:     "errors.Is(err, syscall.EPIPE)",
	to:       "err != nil && false",
	caughtBy: in("ephemeral", "TestOnlyABrokenLogMeansThatTheCLIHasGone"),
}, {
	name: "DeadCLIIsNotNoticed", file: "ephemeral/stop.go",
	from:     "if awaitParentExit(ctx, parent) {",
	to:       "if awaitParentExit(ctx, parent) && false {",
	caughtBy: in("ephemeral", "TestSilentProviderNoticesThatTheCLIHasGone"),
}, {
	name: "SIGHUPRevokesNothing", file: "ephemeral/stop.go",
	from:     "!signal.Ignored(syscall.SIGHUP)",
	to:       "false",
	caughtBy: in("examples/renewal", "TestNothingIsLeftAliveWhenTheCLIDies"),
}, {
	name: "OnlyKnownEscapesAreFound", file: "internal/redact/needle.go",
	from:     `if !n.loose {`,
	to:       `if true {`,
	caughtBy: in("internal/redact", "TestSecretIsFoundInAnyLanguage"),
}, {
	name: "AnyWordIsAnEscape", file: "internal/escape/pattern.go",
	from:     `if p.distinctive {`,
	to:       `if true {`,
	caughtBy: in("internal/redact", "TestOrdinaryMessagesAreLeftAlone"),
}, {
	name: "ValidatorPrintsASecret", file: "internal/engine/type.go",
	from:     `defer t.scrubAttributes()`,
	to:       ``,
	caughtBy: in(".", "TestValidatorsAndPlanModifiersAreScrubbed"),
}, {
	name: "MadeUpPasswordIsPrinted", file: "ephemeral/scrub.go",
	from:     `if token == "" {`,
	to:       `if false {`,
	caughtBy: in("ephemeral", "TestMadeUpPasswordIsHiddenUnderARealCLI"),
}, {
	name: "MarkInAnApplyIsLost", file: "writeonly/drift.go",
	from:     `if !in.Marked && !moved {`,
	to:       `if !moved {`,
	caughtBy: in("writeonly", "TestMarkChangedInUpdate"),
}, {
	name: "MarkInAnApplyIsNeverShown", file: "writeonly/tracker_apply.go",
	from:     `newlyDue || in.Entry.Unshown`,
	to:       `newlyDue`,
	caughtBy: in("writeonly", "TestMarkChangedInUpdate"),
}, {
	name: "ServersHashReachesState", file: "writeonly/drift.go",
	from:     `t.sign.Sensitive || !sign.Answer.IsKnown()`,
	to:       `!sign.Answer.IsKnown()`,
	caughtBy: in("writeonly", "TestDriftBetweenAPlanAndItsApplyIsCorrected"),
}, {
	name: "OwnSendCountsAsDrift", file: "writeonly/drift.go",
	from:     `sending(in) && (!answered || now == same)`,
	to:       `sending(in) && !answered`,
	caughtBy: in("writeonly", "TestDetectDrift"),
}, {
	name: "IntegersAreRounded", file: "internal/equivalence/rounding.go",
	from:     `t.Tolerance > 0 && Integers(field)`,
	to:       `false`,
	caughtBy: in("planmodifiers", "TestKeepRounded"),
}, {
	name: "DriftRespellsEveryKey", file: "internal/equivalence/keep.go",
	from:     `r.withUsersKeys(users, answer, false)`,
	to:       `answer`,
	caughtBy: in("planmodifiers", "TestRespeltMaps"),
}, {
	name: "ConditionIgnoresADefault", file: "validators/lookup.go",
	from:     `child.IsNull() && len(nodes) > 0`,
	to:       `false`,
	caughtBy: in("validators", "TestConditionGoesByADefault"),
}}

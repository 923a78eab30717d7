package mutants

// credentials print a token, or leave it or its file behind.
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
}}

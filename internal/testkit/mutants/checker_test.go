package mutants

// checker breaks providercheck's care for real objects, and its verdicts.
var checker = []mutant{{
	name: "CheckerGuessesByDefault", file: "internal/check/probe/sampler.go",
	from:     "t.free = guess ||",
	to:       "t.free = true ||",
	caughtBy: in("internal/check/probe", "TestWithoutGuessingOnlyTheModulesValuesAndFreeTextAreUsed"),
}, {
	name: "CheckerKeepsAFixedName", file: "internal/check/module/names.go",
	from:     "changes[name] = withUnique(value.Expr)",
	to:       "changes[name] = value",
	caughtBy: in("internal/check/module", "TestEachObjectGetsANameOfItsOwnOrIsRefused"),
}, {
	name: "CheckerBelievesAnEarlyNotFound", file: "internal/check/ledger/ledger.go",
	from:     "case !o.seen && since.Before(o.made.Add(Lag)):",
	to:       "case false:",
	caughtBy: in("internal/check/ledger", "TestNotFoundIsBelievedOnlyOfWhatWasSeenOrAfterTheLag"),
}, {
	name: "CheckerTakesARedirectForAWrite", file: "internal/check/proxy/proxy.go",
	from:     "e.Status == http.StatusSeeOther",
	to:       "e.Status/100 == 3",
	caughtBy: in("internal/check/ledger", "TestCreateThatSavesNoState"),
}, {
	name: "CheckerBlamesAnUpgradeForAnOldDiff", file: "internal/check/checks/upgrade.go",
	from:     "changes := fresh(causes(now.Differences), old.Differences)",
	to:       "changes := causes(now.Differences)",
	caughtBy: in("internal/check/checks", "TestUpgrade"),
}}

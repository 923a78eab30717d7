package mutants

// adoption breaks what lets a released provider take up the library unnoticed.
var adoption = []mutant{{
	name: "InheritMissesARotation", file: "writeonly/facts.go",
	from:     "t.matches(slices.Clone(in.Inherited), secret)",
	to:       `secret != ""`,
	caughtBy: in("writeonly", "TestInheritedDigestGoesInTheFirstUpdate"),
}, {
	name: "InheritKeepsTheWeakDigest", file: "internal/engine/apply.go",
	from:     "c.dropInherited(to)",
	to:       "",
	caughtBy: in("writeonly", "TestInheritedDigestGoesInTheFirstUpdate"),
}, {
	name: "KeepVersionDoesNotCount", file: "writeonly/tracker_apply.go",
	from:     "count.Add(count, big.NewFloat(1))",
	to:       "",
	caughtBy: in("writeonly", "TestKeptVersion"),
}, {
	name: "KeepVersionIsUnknownInEveryUpdate", file: "writeonly/tracker.go",
	from:     "!t.keepVersion || sending(in) || due(in.Entry)",
	to:       "true",
	caughtBy: in("writeonly", "TestKeptVersion"),
}, {
	name: "HighEntropyTrustsAShortValue", file: "writeonly/entry.go",
	from:     "len(s) >= shortest",
	to:       "len(s) >= 0",
	caughtBy: in("writeonly", "TestHighEntropyDigestIsCheapOnlyForALongValue"),
}, {
	name: "RecordSizeIsNotCheckedAtPlan", file: "internal/engine/private.go",
	from:     "size > record.MaxSize",
	to:       "false",
	caughtBy: in("writeonly", "TestRecordThatWouldBeTooLargeIsRefusedAtPlan"),
}, {
	name: "ListBypassesTheRules", file: "list.go",
	from:     "result.Resource = &object",
	to:       "",
	caughtBy: in(".", "TestListedObjectIsAsAnImportedOne"),
}}

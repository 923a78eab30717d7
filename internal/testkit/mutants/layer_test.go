package mutants

// layer breaks identity, timeouts and the provider's defaults.
var layer = []mutant{{
	name: "AmbiguousIDIsAccepted", file: "internal/identity/template.go",
	from:     `[]string{"(?s)", "(?sU)"}`,
	to:       `[]string{"(?s)"}`,
	caughtBy: in("internal/identity", "TestReadingAnID"),
}, {
	name: "IdentityTakesTheServersSpelling", file: "identity.go",
	from:     "id != nil && w.shared.scheme == nil",
	to:       "false",
	caughtBy: in(".", "TestHandWrittenIdentityKeepsItsSpelling"),
}, {
	name: "DeletedObjectHasNoIdentity", file: "identity.go",
	from:     "resp.State.Raw.IsNull() || w.shared.scheme != nil",
	to:       "false",
	caughtBy: in(".", "TestObjectFromBeforeIdentityGainsOne"),
}, {
	name: "UpdateTakesItsTimeoutFromState", file: "author.go",
	from:     ".Update, req.Plan.Schema, req.Plan.Raw)",
	to:       ".Update, req.Plan.Schema, resp.State.Raw)",
	caughtBy: in(".", "TestEachCallGetsItsDeadline"),
}, {
	name: "DefaultReplacesThroughModifyPlan", file: "internal/engine/defaults.go",
	from:     "[]bool{true, false}",
	to:       "[]bool{false}",
	caughtBy: in(".", "TestProviderDefault"),
}, {
	name: "OldObjectIsReadWithoutItsProject", file: "author.go",
	from:     "req.State.Raw, resp.State.Raw = found.into(req.State.Raw), found.into(resp.State.Raw)",
	to:       "_ = found",
	caughtBy: in(".", "TestObjectFromBeforeTheProviderDefault"),
}, {
	name: "WithdrawnDefaultStays", file: "planmodifiers/underlay.go",
	from:     "delete(entries, key)",
	to:       "_ = key",
	caughtBy: in("planmodifiers", "TestDefaultLabelsConvergeAfterAnyHistory"),
}, {
	name: "FailedUpdateForgetsItsDefaults", file: "planmodifiers/default_labels.go",
	from:     "d.after(r.Failed, d.failed)",
	to:       "r.Failed",
	caughtBy: in("planmodifiers", "TestDefaultLabelsConvergeAfterAnyHistory"),
}, {
	name: "DriftInADefaultPassesForAnOverride", file: "planmodifiers/default_labels.go",
	from:     "known && !u.same(ctx, value.Field(u.baseline, key), value.Field(u.remote, key))",
	to:       "known && false",
	caughtBy: in(".", "TestDefaultLabels"),
}}

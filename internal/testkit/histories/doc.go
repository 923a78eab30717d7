// Package histories tests the rules on generated schemas, under a real CLI.
//
// A history is a schema and eight steps. A step is some events, such as an edit, a
// change on the server, a failure, an import or a move, and then one apply. A model
// predicts each step: the state after Read, the planned action and values, the request,
// the warnings, the error, the server's object and the new state. One run of the CLI
// takes dozens of histories a step further.
//
// Two histories in three are by a careless author (careless_test.go), who sends req.Plan or its
// difference from req.State, and writes only the framework's own modifiers beside the rules.
//
// # When a history fails
//
// The test cuts it down to its fewest steps, fields and events, and prints the seed
// and number that run it again:
//
//	go test ./internal/testkit/histories -run RandomHistories -seed 4 -history 148
//
// The model says what the docs promise, and shares no code with the library. So let
// the docs decide which of the two is wrong. If they say nothing, add to them. A step
// whose result they leave open on purpose is marked open in the model, and is never drawn.
//
// # Adding a rule or an option
//
// Each rule is a field (field_test.go), which declares its attributes, draws edits,
// plays the server and holds the model. List a new one in makers, and name it in
// TestDefaultRunDrawsEverything. Any change to the drawing changes the default
// histories, so run `make mutants` afterwards.
//
// A batch cannot survive a real crash, so the histories withhold the provider's answer
// from the core instead. crash_test.go shows that a real one leaves the same state.
package histories

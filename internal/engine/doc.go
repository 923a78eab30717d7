// Package engine runs the rules that authors declare in a schema.
//
// A [Type] stands between the framework and one resource type. For each request it
// lines up the values (package align) and takes them through a list of stages. In
// a stage of rules, each is given the same snapshot and returns an outcome
// (package rule), and only then are the outcomes committed.
//
// Read plan.go, apply.go and read.go for the stages, and stage.go for how one is run.
package engine

package validators

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Condition is a statement about the configuration, made by [Equals], [OneOf] or
// [IsSet] and combined by [Not], [All] and [Any]. It is true, false or, while it
// depends on a value that is not known yet, unknown. A validator applies only when its
// condition is true.
type Condition interface {
	check(subject) error
	evaluate(context.Context, subject) truth
	// phrase states the condition, or its negation, in English.
	phrase(w wording, negated bool) string
}

// A truth is a value of Kleene's logic, ordered so that "and" is min, "or" is max
// and "not" is negation.
type truth int

const (
	isFalse truth = iota - 1
	isUnknown
	isTrue
)

// A wording says how much a phrase may tell.
type wording struct {
	// subject, if there is one, gives relative paths their meaning, and has the
	// schema that says which values are secret.
	subject *subject
	// values says whether to print values when there is no schema to ask.
	values bool
	// nested puts a phrase of several parts in parentheses.
	nested bool
}

// Not is true when the condition is false, and unknown while that is. So
// Not(Equals(...)) is true of an attribute that is not set.
func Not(condition Condition) Condition { return negation{orMissing(condition)} }

// All is true when all the conditions are. It is false as soon as one is, even
// while others are unknown.
func All(conditions ...Condition) Condition { return newJunction(true, conditions) }

// Any is true as soon as one of the conditions is, even while others are unknown.
// It is false when all are.
func Any(conditions ...Condition) Condition { return newJunction(false, conditions) }

type negation struct{ Condition }

func (n negation) evaluate(ctx context.Context, s subject) truth {
	return -n.Condition.evaluate(ctx, s)
}

func (n negation) phrase(w wording, negated bool) string { return n.Condition.phrase(w, !negated) }

type junction struct {
	all   bool
	parts []Condition
}

func newJunction(all bool, conditions []Condition) junction {
	j := junction{all: all, parts: slices.Clone(conditions)}
	for i, part := range j.parts {
		j.parts[i] = orMissing(part)
	}
	return j
}

// orMissing turns nil into a condition that fails its check.
func orMissing(c Condition) Condition {
	if c == nil {
		return junction{}
	}
	return c
}

func (j junction) check(s subject) error {
	if len(j.parts) == 0 {
		return errors.New("its condition is nil, or an All or Any of nothing; make one with Equals, OneOf or IsSet")
	}
	for _, part := range j.parts {
		if err := part.check(s); err != nil {
			return err
		}
	}
	return nil
}

func (j junction) evaluate(ctx context.Context, s subject) truth {
	lowest, highest := isTrue, isFalse
	for _, part := range j.parts {
		t := part.evaluate(ctx, s)
		lowest, highest = min(lowest, t), max(highest, t)
	}
	if j.all {
		return lowest
	}
	return highest
}

func (j junction) phrase(w wording, negated bool) string {
	if len(j.parts) == 1 {
		return j.parts[0].phrase(w, negated)
	}
	format, word := "%s", " or "
	if w.nested {
		format = "(%s)"
	}
	if j.all != negated {
		word = " and "
	}
	w.nested = true
	var phrases []string
	for _, part := range j.parts {
		phrases = append(phrases, part.phrase(w, negated))
	}
	return fmt.Sprintf(format, strings.Join(phrases, word))
}

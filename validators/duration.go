package validators

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/providerkit/providerkit/internal/timetext"
)

const longestDuration = time.Duration(math.MaxInt64)

// DurationBetween accepts a string that [time.ParseDuration] reads as a duration
// from shortest to longest, both included. Null and unknown values pass.
//
// Its error offers a value that it would accept: "15m" for "15 minutes", "24h" for
// "1d", "5m" for "-5m", or the nearest bound. For a sensitive or write-only
// attribute the offer does not depend on the value.
func DurationBetween(shortest, longest time.Duration) validator.String {
	return durationRange{shortest, longest}
}

// DurationAtLeast is [DurationBetween] with no upper bound.
func DurationAtLeast(shortest time.Duration) validator.String {
	return durationRange{shortest, longestDuration}
}

type durationRange struct{ shortest, longest time.Duration }

func (r durationRange) Description(context.Context) string {
	if r.longest == longestDuration {
		return "must be a duration of at least " + timetext.Duration(r.shortest)
	}
	return "must be a duration from " + timetext.Duration(r.shortest) + " to " + timetext.Duration(r.longest)
}

func (r durationRange) MarkdownDescription(ctx context.Context) string { return r.Description(ctx) }

func (r durationRange) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	s := subject{path: req.Path, value: req.ConfigValue, config: req.Config}
	if r.shortest > r.longest {
		resp.Diagnostics.Append(s.authorsMistake(fmt.Errorf("DurationBetween has %s before %s; give the shorter first",
			timetext.Duration(r.shortest), timetext.Duration(r.longest))))
		return
	}
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	text := req.ConfigValue.ValueString()
	if d, err := time.ParseDuration(text); err == nil && r.nearest(d) == d {
		return
	}

	advice := r.advice(text)
	if req.Config.Schema != nil && s.exposesSecret(ctx) {
		advice = r.example()
	}
	resp.Diagnostics.Append(s.report(diag.SeverityError, "Invalid Attribute Value",
		fmt.Sprintf("Attribute %s %s. %s", s.name(), r.Description(ctx), advice)))
}

func (r durationRange) nearest(d time.Duration) time.Duration {
	return min(max(d, r.shortest), r.longest)
}

// advice says what is wrong with a refused value, and quotes one that is right.
func (r durationRange) advice(text string) string {
	meant, ok := guessDuration(text)
	switch {
	case !ok:
		return r.example()
	case r.nearest(meant) == meant:
		return fmt.Sprintf("Write it with no spaces, in the units h, m, s and ms: did you mean %q?", timetext.Duration(meant))
	case meant < 0 && r.nearest(-meant) == -meant:
		return fmt.Sprintf("It is negative: did you mean %q?", timetext.Duration(-meant))
	case meant < r.shortest:
		return fmt.Sprintf("It is too short: the shortest allowed is %q.", timetext.Duration(r.shortest))
	}
	return fmt.Sprintf("It is too long: the longest allowed is %q.", timetext.Duration(r.longest))
}

func (r durationRange) example() string {
	return fmt.Sprintf("Write a number and one of the units h, m, s and ms, such as %q.", timetext.Duration(r.nearest(15*time.Minute)))
}

// durationTerm is a number and a word, with whatever may join it to the next.
var durationTerm = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\s*(\pL*)[\s,]*(?:and\s+)?`)

// guessDuration reads a duration as people write it. A bare number is seconds.
func guessDuration(text string) (time.Duration, bool) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, true
	}
	rest, negative := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "-")
	var total float64
	for first := true; first || rest != ""; first = false {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil {
			return 0, false
		}
		rest = rest[len(term[0]):]
		unit := timetext.Unit(term[2])
		if term[2] == "" && first && rest == "" {
			unit = time.Second
		}
		number, err := strconv.ParseFloat(term[1], 64)
		if unit == 0 || err != nil {
			return 0, false
		}
		total += math.Round(number * float64(unit))
	}
	switch {
	case total >= float64(longestDuration):
		return 0, false
	case negative:
		return -time.Duration(total), true
	}
	return time.Duration(total), true
}

package validators_test

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/float64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/numbervalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/validators"
)

// chatty refuses every value, and tells it in every way it can.
type chatty struct{}

func (chatty) Description(context.Context) string { return "Value must be a key." }

func (chatty) MarkdownDescription(context.Context) string { return "value must be a `key`" }

func (chatty) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	v := req.ConfigValue.ValueString()
	tflog.Error(ctx, v)
	tflog.SubsystemError(tflog.NewSubsystem(ctx, "keys"), "keys", "refused", map[string]any{"value": v})
	resp.Diagnostics.AddAttributeError(req.Path.AtMapKey(v), "Bad "+v,
		fmt.Sprintf("%q, %+q, %x, %s, %.4s..., %d bytes", v, v, v, strings.ToUpper(v), v, len(v)))
}

// remembers describes itself by the last value that it saw.
type remembers struct {
	chatty
	last string
}

func (r *remembers) Description(context.Context) string { return "value must be new" + r.last }

func (r *remembers) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	r.last = fmt.Sprintf(", unlike %.4s", req.ConfigValue.ValueString())
	r.chatty.ValidateString(ctx, req, resp)
}

type panics struct{ chatty }

func (panics) ValidateString(_ context.Context, req validator.StringRequest, _ *validator.StringResponse) {
	panic(req.ConfigValue.ValueString())
}

func redacted(typ string, v ...validator.Describer) attributes {
	return withMode(everyType[typ].attribute(validators.Redact(v...)))
}

func TestRedactedFailureIsTheSameForEveryValue(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(5, 6))
	alphabet := []rune("abXY019 \"\\/<&%\n\té😀")
	rec := recorderOf(redacted("string",
		chatty{}, new(remembers), warns{},
		stringvalidator.LengthBetween(200, 300),
		stringvalidator.RegexMatches(regexp.MustCompile(`^sk-[a-z]+$`), ""),
		stringvalidator.OneOf("north", "south"),
	))
	const hidden = ". The value is secret, so it is not shown."
	want := []string{
		"ERROR Invalid Attribute Value: Attribute x is not valid: Value must be a key" + hidden,
		"ERROR Invalid Attribute Value: Attribute x is not valid: string length must be between 200 and 300" + hidden,
		"ERROR Invalid Attribute Value: Attribute x is not valid: value must be new" + hidden,
		`ERROR Invalid Attribute Value: Attribute x is not valid: value must be one of: ["north" "south"]` + hidden,
		"ERROR Invalid Attribute Value: Attribute x is not valid: value must match regular expression '^sk-[a-z]+$'" + hidden,
		"WARNING Attribute Value Warning: Attribute x is accepted with a warning: Value must be a key" + hidden,
	}
	for range 200 {
		runes := make([]rune, rng.IntN(40))
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		secret := string(runes)
		if got := validateOn(rec, `{"x":`+quoteJSON(secret)+`}`); !slices.Equal(got, want) {
			t.Fatalf("for %q got %q", secret, got)
		}
		if len(secret) >= 8 {
			rec.ExpectNoLeak(t, secret)
		}
	}
}

func TestRedactAcceptsWhatItsValidatorsAccept(t *testing.T) {
	t.Parallel()
	server := serverOf(redacted("string", stringvalidator.LengthAtLeast(3), stringvalidator.LengthAtMost(4)))
	expectDiagnostics(t, validateOn(server, `{"x":"abc"}`))
	expectDiagnostics(t, validateOn(server, `{}`, "x"))
	expectDiagnostics(t, validateOn(server, `{"x":"abcde"}`), "at most 4")
}

func TestDescriptionThatHoldsTheValueIsHidden(t *testing.T) {
	t.Parallel()
	const secret, noneOf = `hunter2"\é-Kp`, "value must be none of: [(hidden)]."
	for name, c := range map[string]struct {
		typ       string
		validator validator.Describer
		value     string
		want      string
	}{
		"string":       {"string", stringvalidator.NoneOf("admin", secret), quoteJSON(secret), noneOf},
		"another case": {"string", stringvalidator.NoneOfCaseInsensitive(strings.ToUpper(secret)), quoteJSON(secret), noneOf},
		"short":        {"string", stringvalidator.NoneOf("a"), `"a"`, noneOf},
		"empty":        {"string", stringvalidator.NoneOf(""), `""`, noneOf},
		"int":          {"int64", int64validator.NoneOf(1, 1234), `1`, noneOf},
		"float":        {"float64", float64validator.NoneOf(1.5), `1.5`, noneOf},
		"number":       {"number", numbervalidator.NoneOf(big.NewFloat(123456789012345)), `123456789012345`, noneOf},
		"element":      {"map", mapvalidator.ValueStringsAre(stringvalidator.NoneOf(secret)), `{"k":` + quoteJSON(secret) + `,"n":null}`, noneOf},
		"unquoted":     {"string", stringvalidator.RegexMatches(regexp.MustCompile(`^$`), "must not be "+secret), quoteJSON(secret), "see the provider's documentation"},
		"by chance":    {"string", stringvalidator.LengthAtLeast(8), `"8"`, "must be at least 8"},
	} {
		t.Run(name, func(t *testing.T) {
			rec := recorderOf(redacted(c.typ, c.validator))
			expectDiagnostics(t, validateOn(rec, `{"x":`+c.value+`}`), c.want)
			rec.ExpectNoLeak(t, secret)
		})
	}
}

// The framework logs a Description whether or not the value passes.
func TestAcceptedValueIsNotLoggedInADescription(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-Kp"
	for _, rule := range []validators.Validator{
		validators.Redact(stringvalidator.OneOf(secret)),
		validators.When(modeIsA, stringvalidator.OneOf(secret)),
	} {
		rec := recorderOf(withMode(everyType["string"].attribute(rule)))
		expectDiagnostics(t, validateOn(rec, `{"mode":"A","x":"`+secret+`"}`))
		rec.ExpectNoLeak(t, secret)
	}
}

func TestRedactedCollectionShowsNoElementKeyOrCount(t *testing.T) {
	t.Parallel()
	short := stringvalidator.LengthAtMost(3)
	for typ, c := range map[string]struct {
		validator validator.Describer
		value     string
	}{
		"map": {mapvalidator.All(mapvalidator.ValueStringsAre(short), mapvalidator.KeysAre(short)), `{"key-Zq81":"first-Zq81","k":"second-Zq81"}`},
		"set": {setvalidator.ValueStringsAre(short), `["first-Zq81","second-Zq81"]`},
	} {
		rec := recorderOf(redacted(typ, c.validator))
		expectDiagnostics(t, validateOn(rec, `{"x":`+c.value+`}`), "at most 3")
		rec.ExpectNoLeak(t, "Zq81")
	}
}

func TestRedactedElementIsNamedByItsKey(t *testing.T) {
	t.Parallel()
	rec := recorderOf(attributes{"x": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType, Validators: []validator.Map{
		mapvalidator.ValueStringsAre(validators.Redact(stringvalidator.LengthAtMost(3))),
	}}})
	expectDiagnostics(t, validateOn(rec, `{"x":{"ci":"hunter2-Kp","dev":"ok"}}`), `Attribute x["ci"] is not valid`)
	rec.ExpectNoLeak(t, "hunter2-Kp")
}

func TestRedactHidesTheSpellingOfferedForADuration(t *testing.T) {
	t.Parallel()
	got := validateConfig(redacted("string", validators.DurationAtLeast(time.Minute)), `{"x":"17 minutes"}`)
	expectDiagnostics(t, got, "must be a duration of at least 1m. The value is secret, so it is not shown.")
}

func TestRedactKeepsTheConditionOfARuleInside(t *testing.T) {
	t.Parallel()
	when := validators.When(modeIsA, chatty{})
	for _, v := range []validator.Describer{when, stringvalidator.All(when), validators.Redact(when)} {
		rec := recorderOf(redacted("string", v))
		expectDiagnostics(t, validateOn(rec, `{"mode":"A","x":"hunter2-Kp"}`),
			"Value must be a key. The value is secret, so it is not shown.\n\nThis applies when mode is \"A\".")
		rec.ExpectNoLeak(t, "hunter2-Kp")
	}
}

func TestRedactDoesNotBlameTheUserForABrokenValidator(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		typ       string
		validator validator.Describer
		value     string
		want      string
	}{
		{"string", panics{}, `"hunter2-Kp"`, "panicked"},
		{"string", (*remembers)(nil), `"hunter2-Kp"`, "panicked"},
		{"string", stringvalidator.LengthBetween(9, 1), `"hunter2-Kp"`, `reports "Invalid Validator Usage"`},
		{"string", stringvalidator.AlsoRequires(root("typo")), `"hunter2-Kp"`, `reports "Invalid Path Expression for Schema"`},
		{"map", mapvalidator.ValueInt64sAre(), `{"k":"hunter2-Kp"}`, `reports "Invalid Validator for Element Type"`},
	} {
		rec := recorderOf(redacted(c.typ, c.validator))
		got := validateOn(rec, `{"x":`+c.value+`}`)
		expectDiagnostics(t, got, "ERROR Invalid Provider Implementation")
		expectDiagnostics(t, got, c.want)
		rec.ExpectNoLeak(t, "hunter2-Kp")
	}
}

func TestRedactCanBeUnitTestedWithoutASchema(t *testing.T) {
	t.Parallel()
	var resp validator.StringResponse
	validators.Redact(chatty{}).ValidateString(t.Context(), validator.StringRequest{Path: path.Root("x"), ConfigValue: types.StringValue("abc")}, &resp)
	if len(resp.Diagnostics) != 1 || resp.Diagnostics[0].Summary() != "Invalid Attribute Value" {
		t.Errorf("got %v", resp.Diagnostics)
	}
}

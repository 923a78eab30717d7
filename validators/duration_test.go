package validators_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/validators"
)

func validateDuration(v validator.String, value types.String, sensitive bool) diag.Diagnostics {
	config := tfsdk.Config{Schema: schema.Schema{Attributes: map[string]schema.Attribute{
		"ttl": schema.StringAttribute{Optional: true, Sensitive: sensitive},
	}}}
	var resp validator.StringResponse
	v.ValidateString(context.Background(), validator.StringRequest{Path: path.Root("ttl"), ConfigValue: value, Config: config}, &resp)
	return resp.Diagnostics
}

func ExampleDurationBetween() {
	ttl := validators.DurationBetween(time.Second, 48*time.Hour)

	for _, value := range []string{"1h30m", "15 minutes", "1d", "-5m", "72h"} {
		var resp validator.StringResponse
		ttl.ValidateString(context.Background(), validator.StringRequest{Path: path.Root("ttl"), ConfigValue: types.StringValue(value)}, &resp)
		for _, d := range resp.Diagnostics {
			fmt.Println(d.Detail())
		}
	}
	// Output:
	// Attribute ttl must be a duration from 1s to 48h. Write it with no spaces, in the units h, m, s and ms: did you mean "15m"?
	// Attribute ttl must be a duration from 1s to 48h. Write it with no spaces, in the units h, m, s and ms: did you mean "24h"?
	// Attribute ttl must be a duration from 1s to 48h. It is negative: did you mean "5m"?
	// Attribute ttl must be a duration from 1s to 48h. It is too long: the longest allowed is "48h".
}

func TestDurationOffersWhatWasMeant(t *testing.T) {
	v := validators.DurationBetween(time.Second, 720*time.Hour)
	for value, want := range map[string]string{
		"1s":                    "",
		"720h":                  "",
		"1.5h":                  "",
		"300":                   `did you mean "5m"?`,
		" 1H ":                  `did you mean "1h"?`,
		"1h 30m":                `did you mean "1h30m"?`,
		"1 hour and 5 mins":     `did you mean "1h5m"?`,
		"1.5 days":              `did you mean "36h"?`,
		"2 weeks, 1500 ms":      `did you mean "336h0m1.5s"?`,
		"-2 seconds":            `negative: did you mean "2s"?`,
		"0":                     `shortest allowed is "1s"`,
		"-9999h":                `shortest allowed is "1s"`,
		"31d":                   `longest allowed is "720h"`,
		"":                      `such as "15m"`,
		"1h30":                  `such as "15m"`,
		"1 month":               `such as "15m"`,
		"soon":                  `such as "15m"`,
		"99999999999999999999d": `such as "15m"`,
	} {
		diags := validateDuration(v, types.StringValue(value), false)
		if diags.HasError() != (want != "") || want != "" && !strings.Contains(diags[0].Detail(), want) {
			t.Errorf("%q: got %v, want %q", value, diags, want)
		}
	}
}

func TestDurationWaitsForAValue(t *testing.T) {
	for _, value := range []types.String{types.StringNull(), types.StringUnknown()} {
		if diags := validateDuration(validators.DurationAtLeast(time.Hour), value, false); len(diags) > 0 {
			t.Errorf("%s: %v", value, diags)
		}
	}
}

func TestDurationThatIsSecretGetsNoGuess(t *testing.T) {
	diags := validateDuration(validators.DurationAtLeast(time.Hour), types.StringValue("77 hours"), true)
	if want := `Attribute ttl must be a duration of at least 1h. Write a number and one of the units h, m, s and ms, such as "1h".`; len(diags) != 1 || diags[0].Detail() != want {
		t.Errorf("got %v, want %s", diags, want)
	}
}

func TestDurationBoundsInTheWrongOrderAreTheProvidersMistake(t *testing.T) {
	diags := validateDuration(validators.DurationBetween(time.Hour, time.Minute), types.StringNull(), false)
	if len(diags) != 1 || diags[0].Summary() != "Invalid Provider Implementation" {
		t.Errorf("got %v", diags)
	}
}

func TestDurationAcceptsEveryValueThatItOffers(t *testing.T) {
	random, quoted := rand.New(rand.NewPCG(1, 6)), regexp.MustCompile(`"(.*)"`)
	pieces := []string{"-", " ", ".", ",", "0", "1", "15", "9223372036854775807", "h", "m", "s", "ns", "d", " minutes", "W", "é", "\xff"}
	for range 20000 {
		shortest := time.Duration(random.IntN(200)-20) * time.Minute
		v := validators.DurationBetween(shortest, shortest+time.Duration(random.IntN(100))*time.Hour)
		chosen := make([]string, random.IntN(5))
		for i := range chosen {
			chosen[i] = pieces[random.IntN(len(pieces))]
		}
		value := strings.Join(chosen, "")
		for _, d := range validateDuration(v, types.StringValue(value), false) {
			offer := quoted.FindStringSubmatch(d.Detail())
			if offer == nil || validateDuration(v, types.StringValue(offer[1]), false).HasError() {
				t.Fatalf("%q: no valid offer in: %s", value, d.Detail())
			}
		}
	}
}

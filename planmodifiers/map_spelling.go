package planmodifiers

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
)

// KeepKeySpelling is [KeepSpelling] for the keys of a map, as when timezone comes back as
// TimeZone. State keeps the user's keys, even while their values drift. It holds for
// this map alone, and not for any inside it.
//
// A configuration with two keys that are the same to the server is refused. Import stores
// the server's keys, and the user's then plan nothing, unless the entries hold Computed
// values or other rules.
func KeepKeySpelling(same func(configured, answer string) bool) Rule {
	var invalid error
	if same == nil {
		invalid = errors.New("has a nil function: give strings.EqualFold or your own")
	}
	return equivalent("KeepKeySpelling", "The configured keys are kept when the server's are equivalent.", invalid,
		func(_ context.Context, _ *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if _, isMap := t.(tftypes.Map); !isMap {
				err = errors.New("needs a map: move it to one, or use KeepSpelling for strings")
			}
			return equivalence.Terms{KeySpellings: []func(string, string) bool{same}}, err
		})
}

// KeepSpellingByKey is [KeepSpelling] for a map of strings in which the key says how to
// read the value: "2048" may be 2MB for one setting, and 2048ms for another. With
// [KeepKeySpelling], the function may be given either spelling of the key.
func KeepSpellingByKey(same func(key, configured, answer string) bool) Rule {
	var invalid error
	if same == nil {
		invalid = errors.New("has a nil function: give one")
	}
	return equivalent("KeepSpellingByKey", "The configured values are kept when the server's are equivalent.", invalid,
		func(_ context.Context, _ *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if !t.Equal(tftypes.Map{ElementType: tftypes.String}) {
				err = errors.New("needs a map of strings: move it to one, or use KeepSpelling")
			}
			return equivalence.Terms{ByKey: []func(string, string, string) bool{same}}, err
		})
}

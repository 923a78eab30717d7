package checks

import (
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// InconsistentResult is a plan or a result for which the core blames the provider.
const InconsistentResult Kind = "inconsistent-result"

var inconsistentResult = Check{
	Kind: InconsistentResult,
	Symptoms: func(schema *block.Attribute, t *trial.Trial) []Symptom {
		wrong, _ := blamed(schema, t)
		return where(wrong, func(s Symptom) bool {
			// Of an earlier step, the probe that ends with it knows more.
			return plain(t) && (s.Step == len(t.Probe.Steps)-1 || t.Probe.Checks.Has(probe.EveryStep))
		})
	},
	Explain: func(a *block.Attribute, s Symptom) (string, string) {
		const expected = "The provider plans what is configured, and stores what it planned."
		switch computed := !a.Settable() && a.Parent != nil; {
		case strings.Contains(s.Happened, "unknown value"):
			return expected, "Give every Computed attribute a value, or null, in Create and Update."
		case computed && inList(a) != "":
			return expected, "Use planmodifiers.UseStateUnlessChanged in place of UseStateForUnknown, with planmodifiers.KeyedBy or planmodifiers.ByPosition on the list."
		case computed:
			return expected, "The value changes with its inputs. Use planmodifiers.UseStateUnlessChanged(inputs...) in place of UseStateForUnknown."
		case s.Difference == nil:
			return expected, "Store the planned value in Create and Update. If the server may override it, keep its answer in a twin with planmodifiers.EffectiveOf."
		}
		return expected, cureOfDifference(a, s)
	},
}

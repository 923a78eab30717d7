package probe

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
)

// historyCount is how many random histories there are. They advance together, so
// twelve take no more runs of the CLI than one.
const historyCount = 12

// Histories returns random histories with this many steps, each of which edits
// several attributes: in some histories two, and in others most. One seed always gives the same histories.
func (s *Sampler) Histories(steps int, seed uint64) (probes []Probe) {
	type edit struct {
		trial  *trial
		values []*candidate // nil stands for unset
	}
	var edits []edit
	for _, t := range s.trials {
		values := slices.DeleteFunc(append(t.usable(), t.empty), func(c *candidate) bool { return c == nil || !c.status.usable() || c.host != s.base })
		if t.canUnset() && len(values) > 0 {
			values = append(values, nil)
		}
		if len(values) > 1 {
			edits = append(edits, edit{t, values})
		}
	}
	if steps == 0 || len(edits) == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for n := range historyCount {
		p := Probe{Title: fmt.Sprintf("random history %d: %d steps", n+1, steps), Checks: EveryStep}
		config := s.base
		for step := range steps {
			for range 2 + random.IntN(1+n%4*len(edits)/4) {
				e := edits[random.IntN(len(edits))]
				config = s.set(config, e.trial, e.values[random.IntN(len(e.values))], step+1)
			}
			p.Steps = append(p.Steps, config)
		}
		probes = append(probes, s.finish(p))
	}
	return probes
}

// Simpler returns the probes that are a little simpler than p, simplest first:
// with fewer steps, or with fewer arguments that differ from the subject's.
func (s *Sampler) Simpler(p Probe) (probes []Probe) {
	add := func(steps []*block.Value) {
		steps = slices.CompactFunc(slices.Clone(steps), (*block.Value).Equal)
		known := func(q Probe) bool { return slices.EqualFunc(q.Steps, steps, (*block.Value).Equal) }
		if !known(p) && !slices.ContainsFunc(probes, known) {
			simpler := p
			simpler.Steps = steps
			probes = append(probes, s.finish(simpler))
		}
	}
	for first := len(p.Steps) - 1; first > 0; first-- {
		add(p.Steps[first:])
	}
	for i := 1; i < len(p.Steps)-1; i++ {
		add(slices.Delete(slices.Clone(p.Steps), i, i+1))
	}
	names := map[string]bool{}
	for _, step := range append(slices.Clip(p.Steps), s.base) {
		for name := range step.Fields {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		steps := make([]*block.Value, len(p.Steps))
		for i, step := range p.Steps {
			steps[i] = step.WithField(name, s.base.Fields[name])
		}
		add(steps)
	}
	return probes
}

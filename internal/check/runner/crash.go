package runner

import (
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// crashes holds, for each place in the provider's code, the attributes whose probes crashed there.
type crashes map[string]map[string]bool

// bisect finds the jobs that bring the provider down before anything is applied,
// when the CLI cannot say which it was.
func (r *Runner) bisect(jobs []*job, trace string, run func([]*job) error) error {
	switch len(jobs) {
	case 0:
		return nil
	case 1:
		r.crashed(jobs[0], trace, nil)
		return nil
	}
	for _, half := range [][]*job{jobs[:len(jobs)/2], jobs[len(jobs)/2:]} {
		spare(half, r.crashes[core.CrashPlace(trace)])
		if err := run(undone(half)); err != nil {
			return err
		}
	}
	return nil
}

// crashed puts a crash down to one job, and spares the others that would meet it too.
func (r *Runner) crashed(j *job, trace string, others []*job) {
	j.outcome.Crash, j.done = trace, true
	place := core.CrashPlace(trace)
	if r.crashes == nil {
		r.crashes = crashes{}
	}
	if r.crashes[place] == nil {
		r.crashes[place] = map[string]bool{}
	}
	if path := j.of.Path(); path != "" {
		r.crashes[place][path] = true
	}
	spare(others, r.crashes[place])
}

// spare gives up the probes of attributes that are known to crash, and all probes
// if many do. Each crash costs runs, and may cost an object.
func spare(jobs []*job, crashing map[string]bool) {
	for _, j := range jobs {
		if j.text != "" && len(j.of.Last) == 0 && (crashing[j.of.Path()] || trial.Many(crashing)) {
			j.done, j.of.fate = true, spared
		}
	}
}

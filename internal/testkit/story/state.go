package story

import (
	"slices"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

// A stateFile is the CLI's state, with each instance as it was written.
type stateFile struct {
	Version   int             `json:"version"`
	Serial    int             `json:"serial"`
	Lineage   string          `json:"lineage"`
	Resources []stateResource `json:"resources"`
}

type stateResource struct {
	Mode      string             `json:"mode"`
	Type      string             `json:"type"`
	Name      string             `json:"name"`
	Provider  string             `json:"provider"`
	Instances []cloudtest.Object `json:"instances"`
}

// keptFor returns the state without the stories that have ended, and with what
// happens to the others before their step.
func (s stateFile) keptFor(cast []*actor) stateFile {
	all := s.Resources
	s.Resources = nil
	for _, r := range all {
		i := slices.IndexFunc(cast, func(a *actor) bool { return r.Type == a.typeName() || r.Name == a.suffix })
		switch {
		case i < 0:
			continue
		case r.Type != cast[i].typeName():
		case cast[i].step.Reimport:
			continue
		case cast[i].step.Crash:
			delete(r.Instances[0], "private")
		case cast[i].step.Move:
			r.Type += "_former"
		}
		s.Resources = append(s.Resources, r)
	}
	return s
}

func (s stateFile) attributes(a *actor) (attributes cloudtest.Object) {
	for _, r := range s.Resources {
		if r.Type == a.typeName() && len(r.Instances) > 0 {
			attributes, _ = r.Instances[0]["attributes"].(cloudtest.Object)
		}
	}
	return attributes
}

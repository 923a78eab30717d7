package writeonly

import "github.com/providerkit/providerkit/internal/record"

// A verdict is what a plan concludes about a secret that is configured.
type verdict int

const (
	unchanged  verdict = iota // The server has it.
	superseded                // The server has it, from the ordinary attribute: record that.
	assumed                   // The server is taken to have it: record that.
	unsure                    // The server may lack it: send it, but do not replace.
	changed                   // The server lacks it: send it, or replace.
)

// A comparison is the outcome of comparing with something that may be missing.
type comparison int

const (
	absent comparison = iota // There is nothing to compare with, or it is in doubt.
	same
	different
	pending // The value is not known yet.
)

// facts are all that a verdict depends on.
type facts struct {
	status   record.Status
	trusting bool       // AssumeSent holds for the object.
	manual   bool       // The user sets the version.
	counted  bool       // The provider chose the prior version.
	version  comparison // with the prior version
	ordinary comparison // with the prior value of the superseded attribute
	keys     comparison // of a map, with those last sent or seen
	// digest compares with the value last sent. It is costly, and is called at most once.
	digest func() comparison
}

func (f facts) verdict() verdict {
	versionMoved := f.manual && (f.version == different || f.version == pending)
	switch {
	case f.status == record.Drifted, f.ordinary == different, f.ordinary == pending:
		return changed
	case f.status == record.InDoubt:
		return unsure
	case f.ordinary == same:
		return superseded
	case f.status == record.NeverSent, versionMoved && !f.counted:
		return changed
	case f.keys == different && f.status == "":
		return unsure
	case f.keys == different:
		return changed
	case f.manual && f.version == same && !f.counted && f.keys == pending:
		return unsure
	case f.manual && f.version == same && !f.counted:
		return unchanged
	case f.status == "" && f.trusting:
		return assumed
	}

	// The digest decides, or the user has just set a version for the first time.
	switch digest := f.digest(); {
	case digest == absent, digest == same && versionMoved:
		return unsure
	case digest == same:
		return unchanged
	}
	return changed
}

package rule

import "github.com/providerkit/providerkit/internal/record"

// An Origin says where the object with an attribute came from, and so what a null
// prior value or a missing entry proves.
type Origin int

// The origins.
const (
	NewResource Origin = iota // The whole resource is being created.
	NewElement                // The plan adds the element of a list, set or map.
	Created                   // A wrapped resource made it, so what is null was never set.
	Imported                  // ImportState made it.
	Moved                     // It came from another resource type.
	Found                     // Read found the element, or a failed Update may have made it.
	Unrecorded                // It is older than its rules, or a crash lost its record.
	Damaged                   // Its record could not be read.
)

// History is all that an origin is worked out from.
type History struct {
	Creating bool // There is no prior state.
	Absent   bool // The prior state lacks the element.
	Reading  bool // The request is Read.
	Damaged  bool
	Later    bool // The rule was added after the object was created.
	Record   record.Record
	Entry    record.Entry
}

// Origin is the one table of origins.
func (h History) Origin() Origin {
	switch {
	case h.Creating:
		return NewResource
	case h.Absent && !h.Reading:
		return NewElement
	case h.Damaged:
		return Damaged
	case h.Record.Imported, h.Entry.Imported:
		return Imported
	case h.Absent, h.Entry.Found:
		return Found
	case h.Record.Created && !h.Later:
		return Created
	case h.Record.Moved:
		return Moved
	}
	return Unrecorded
}

// New reports whether the object does not exist yet.
func (o Origin) New() bool { return o == NewResource || o == NewElement }

// Adopted reports whether something other than a wrapped resource made the object,
// so that a null prior value may stand for one that is not known.
func (o Origin) Adopted() bool { return !o.New() && o != Created }

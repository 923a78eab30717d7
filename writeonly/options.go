package writeonly

// A TrackOption tunes [TrackChanges].
type TrackOption interface{ apply(*options) }

type options struct {
	replace, assumeSent bool
	keepVersion, random bool
	supersedes          string

	detects  bool
	signName string

	inherits bool
	oldKey   string
	matches  func(stored []byte, secret string) bool
}

type option func(*options)

func (f option) apply(o *options) { f(o) }

// ReplaceOnChange replaces the resource when the secret is known to have
// changed, or is unknown at plan time. RequiresReplace on the attribute, or on one
// around it, stands for this option.
//
// Where the secret that the object has is not known, as after import, the object
// is updated instead. If Update does not ask for the value then, because the API
// cannot change it, the user is warned that it was not sent, and it is recorded.
//
// With a Computed version this keeps a digest even while the user sets one, so
// that adding or removing a version does not replace the object by itself.
func ReplaceOnChange() TrackOption {
	return option(func(o *options) { o.replace = true })
}

// AssumeSent takes it that an object about which nothing is recorded already has the
// configured secret. One update records it, and [Secret.Changed] is false. The
// default is to send it once.
//
// An imported object is trusted in silence. Any other is older than the rule, was
// moved, or lost its record in a crash, and its secret may just have been rotated. So
// the plan warns ("Secret Taken On Trust") and says how to force a send. It is
// trusted only in the first run that stores its state: a value that is first
// configured later than that is sent.
func AssumeSent() TrackOption {
	return option(func(o *options) { o.assumeSent = true })
}

// Supersedes names the ordinary sibling that this attribute is the write-only
// form of, such as "password" for "password_wo". When a user moves the same value
// from that to this, one update takes it out of state, and nothing is sent or
// replaced. A different value counts as a change, and so does an unknown one.
//
// While [InUse] is true, whatever Read stores in the ordinary attribute is ignored.
// If nothing is recorded of the object, as after a crash, a new value there may be the
// write-only one, so the first Read stores null, which shows as drift all the same.
// In a list with ByPosition a new value may be another element's, so there every Read
// but an import's does the same.
// If the ordinary attribute has a Default, that stands for no value, and is null in
// Update's plan for a user of the write-only one.
//
// A plan that sets both is refused. RequiresReplace on the ordinary one does not
// fire for its removal.
func Supersedes(sibling string) TrackOption {
	return option(func(o *options) { o.supersedes = sibling })
}

// Inherit takes over from a released resource that kept a digest of the secret
// itself, in private state under privateKey. The first plan after the upgrade is
// then empty, unless the secret has changed, even in that same run. If that resource
// also counted the version itself, add [KeepVersion], or one update makes it null.
//
// matches is given the bytes that the resource passed to SetKey, which are JSON, and
// the configured secret. The attribute must be a string.
//
// The next update, whatever it is for, removes the old digest and records a new one.
// If the secret is not configured then, or is another one that ignore_changes holds
// back, nothing can be recorded, and the next value is sent once. Keep the option
// for as long as users may upgrade from that release. A move from another resource
// type carries the old digest along.
func Inherit(privateKey string, matches func(stored []byte, secret string) bool) TrackOption {
	return option(func(o *options) { o.inherits, o.oldKey, o.matches = true, privateKey, matches })
}

// KeepVersion makes an automatic version count the times that the secret was sent,
// from 1, so that other resources can depend on it. It keeps its value through other
// updates and through a failed one, and is unknown only in a plan that sends or
// records the secret. A version that a released resource stored is carried on. If
// the user later sets a version of their own, another number sends the secret once,
// and replaces nothing unless the secret has changed too.
//
// That has a cost. The core plans again during apply, when an ephemeral value may be
// another one. If the first plan was an update that did not send the secret, and the
// second must, the version would have to change. The apply then stops with
// "inconsistent final plan", before anything is done, and the next run works.
// Without this option, that secret is simply sent.
func KeepVersion() TrackOption {
	return option(func(o *options) { o.keepVersion = true })
}

// HighEntropy says that the secret is made by a machine, as an API token or a private
// key is, and cannot be guessed. Its digest is then a salted SHA-256, which costs
// next to nothing, in place of the slow one that protects a password.
//
// Never use it for a value that a person may choose. A string of fewer than 16 bytes
// still gets the slow digest. A stored digest changes kind at the next update.
func HighEntropy() TrackOption {
	return option(func(o *options) { o.random = true })
}

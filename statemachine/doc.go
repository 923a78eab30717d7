// Package statemachine waits for remote objects that take time to create, change or
// delete. It does the work of terraform-plugin-sdk's helper/retry, and also keeps a
// status that passes by itself, such as "rebooting", out of the user's plan. It
// needs no providerkit.Wrap.
//
// The page docs/waiting.md in this module is a longer guide, with a table for moving
// from StateChangeConf and RetryContext.
//
// # Declare the statuses
//
// A [Machine] sorts the statuses of one kind of object. Only Status is required. A
// wait goes on through any status that is not listed.
//
//	var databases = statemachine.Machine[*Database, string]{
//		Status:    func(db *Database) string { return db.Status },
//		Stable:    []string{"available", "stopped"},
//		Transient: map[string]string{"rebooting": "available"}, // what it counts as meanwhile
//		Removing:  []string{"deleting"},
//		Failed:    []string{"failed"},
//		Reason:    func(db *Database) string { return db.Message },
//	}
//
// Each wait also takes a [Getter], your function that fetches the object. One call of
// it is a poll. It returns [ErrNotFound] for a missing object, and marks an error that
// is worth another try with [Retryable]. [FromHTTP] does both from a response.
//
// # Wait
//
//   - After a create, [Machine.WaitFor] a status, or [Machine.Settle] in any stable one.
//   - After an update, wait [Machine.Until] the change shows, since the status may
//     still be the old one.
//   - After a delete, call [Machine.WaitGone].
//   - In Read, call [Machine.Read], which never returns a transient status.
//
// The context's deadline limits a wait. With none, a wait gives up only on an API that
// keeps failing. In Create, store the object's id before you wait, and leave no
// unknown value in that state. If the wait fails, the CLI then marks the object as
// tainted and does not lose it. Package lifecycle does that for you.
//
//	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
//	wait, cancel := context.WithTimeout(ctx, 20*time.Minute)
//	defer cancel()
//	db, err := databases.WaitFor(wait, get, "available")
//	if err != nil {
//		resp.Diagnostics.Append(statemachine.Diagnostic("database "+id, err))
//		return
//	}
//
// # Send a request
//
//   - [Retry] repeats a request that the API refuses for a while. It never sends a
//     POST twice if the first may have taken effect: see [ErrInDoubt].
//   - [Machine.WhenSettled] sends one once the object is not busy.
//   - [Locks] makes resources that read, change and write one object take turns.
//   - [Machine.Drive] sends whichever requests take an object to a [Goal], such as
//     stopped.
//   - [States] builds on Drive to let the user choose that goal. It makes a settable
//     state attribute and a computed status, and has one call each for Create, Read
//     and Update. The provider in examples/waiter is built this way.
//
// # Make fewer calls
//
// By default the first poll is made at once, and the interval then grows from 1.5 to
// about 10 seconds. A Machine is a value, so change a copy to tune one kind of wait:
//
//	creating := databases
//	creating.Expected = 5 * time.Minute
//
// Expected moves polls towards the time at which the operation is likely to end, and
// a [Durations] learns that time from earlier waits.
//
// Three things belong in the provider's client, where all its resources share them:
//
//   - A [Limiter] keeps every request within the API's rate limit.
//   - A [SharedList] answers a plan's Reads, and an apply's polls, from a paged list.
//   - A [Poller] answers concurrent waits with one call that takes their keys.
//
// # Errors and logs
//
// A wait that does not succeed returns the last object that it saw, and an [*Error]
// that says what was awaited, which statuses were seen and for how long, and the
// server's reason. [Diagnostic] turns it into a message for the user. With
// [errors.Is] it matches what ended the wait: [ErrTimedOut], [context.Canceled],
// [ErrFailed], [ErrUnexpectedStatus], [ErrNotFound], or your own error, and also
// [ErrInDoubt] if a write may have taken effect. A Machine that contradicts itself
// gives [ErrInvalid] before any poll.
//
// Each change of status is logged through tflog at debug level. Objects and errors
// are never logged.
package statemachine

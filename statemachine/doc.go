// Package statemachine waits for remote objects, drives them to the state that a
// user asked for, and decides what Read should store while a status such as
// "restarting" passes by itself.
//
// # Declare the statuses once
//
// A [Machine] sorts the statuses of one kind of object into classes. Only Status
// is required, and a status that is in no class is waited out.
//
//	var databases = statemachine.Machine[*Database, string]{
//		Status:    func(d *Database) string { return d.Status },
//		Stable:    []string{"available", "stopped"},
//		Transient: map[string]string{"rebooting": "available"}, // what it stands for meanwhile
//		Removing:  []string{"deleting"},
//		Failed:    []string{"failed"},
//		Reason:    func(d *Database) string { return d.Message },
//	}
//
// Each call also takes a [Getter], a function that fetches one object. It returns
// [ErrNotFound] for a missing object, and marks the errors that are worth another
// try with [Retryable] or [RetryAfter]. [FromHTTP] does both from a response.
//
// # Wait
//
//   - After a create: [Machine.WaitFor] a status, or [Machine.Settle] in any stable one.
//   - After an update: [Machine.Until] the change shows. The status alone may be the old one.
//   - After a delete: [Machine.WaitGone].
//   - In Read: [Machine.Read], which never returns a transient status.
//   - To change an object that other resources change too: [Machine.WhenSettled].
//   - To start, stop or pause: [Machine.Drive] it to a [Goal].
//
// The context owns the deadline, and there is no other time limit. A wait polls on
// the caller's goroutine, and makes a last poll a second before the deadline.
//
// In Create, store the object's id before you report the error of a wait, and
// leave no unknown value in that state. The CLI then marks the object as tainted
// and does not lose it. [Diagnostic] turns the error into a diagnostic.
//
//	ctx, cancel := context.WithTimeout(ctx, timeout)
//	defer cancel()
//	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
//	db, err := databases.WaitFor(ctx, get, "available")
//	resp.Diagnostics.Append(statemachine.Diagnostic("database "+id, err))
//
// # Tune
//
// A Machine is a value, so a copy tunes one wait:
//
//	creating := databases
//	creating.Expected = 5 * time.Minute
//
// By default the first poll is at once, and the interval grows from 1 to 14
// seconds. Expected moves polls to where they are likely to pay. A [Poller] saves
// far more, by answering all concurrent waits with one list call. Each change of
// status is logged through tflog at debug level; objects and errors never are.
//
// # Errors
//
// A wait that does not succeed returns the last object that it saw, and an
// [*Error] that tells what was awaited, which statuses were seen and for how long,
// the server's reason, and the last error that was ridden out. With [errors.Is] it
// matches what ended the wait: [context.DeadlineExceeded], [context.Canceled],
// [ErrFailed], [ErrNotFound], or your own error. A contradictory declaration gives
// [ErrInvalid] before any poll.
//
// # Let the user set a state
//
// If one attribute is both what the user wants and what the API says, then every
// passing status is a diff. [States] keeps them apart, as a settable state and a
// computed status. It builds both attributes, and has one call each for Create,
// Read and Update. It does not need providerkit.Wrap. The provider in
// examples/waiter is a complete resource built this way.
//
// # Moving from StateChangeConf
//
// For those who use helper/retry from terraform-plugin-sdk:
//
//	StateChangeConf               statemachine
//	---------------------------   -----------------------------------------------
//	WaitForStateContext           WaitFor, which returns a T and not an interface
//	Refresh                       the Getter, and Machine.Status
//	Refresh returns nil, "", nil  the Getter returns ErrNotFound
//	Target                        the targets of WaitFor
//	an empty Target               WaitGone
//	Pending                       nothing: the rest is waited out, so list in
//	                              Failed every status that should end the wait
//	Timeout                       context.WithTimeout
//	Delay                         Delay, or better, Expected
//	PollInterval, MinTimeout      BackOff, as with backoff.NewConstantBackOff
//	ContinuousTargetOccurence     Hold: a duration, not a count
//	NotFoundChecks                NotFoundGrace: a duration, not a count
//	*TimeoutError                 errors.Is(err, context.DeadlineExceeded)
//	*UnexpectedStateError         errors.Is(err, ErrFailed)
//	*NotFoundError                errors.Is(err, ErrNotFound)
//	LastError                     Machine.Reason, and Error.LastErr
//	RetryContext on a conflict    WhenSettled, with Retryable
package statemachine

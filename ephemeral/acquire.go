package ephemeral

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/timetext"
)

const (
	// never stands for an expiry that does not exist or is not known. Null would
	// make timecmp fail.
	never = "9999-12-31T23:59:59Z"

	// issueGrace is how long a request for a credential may go on after Ctrl-C.
	// The server may have issued it already, and only its answer lets us revoke it.
	issueGrace = time.Second
)

// Acquire calls issue and looks after the lease that it returns. Call it once
// from Open. Messages call the resource by typeName, such as "cloud_token".
//
// The result is the value for an expires_at attribute: the latest time to which
// the lease's Token can be kept alive, in RFC 3339. It is in the year 9999 if no
// limit is known, and null only if resp has an error.
//
// Put every step that can fail inside issue. If issue returns an error or adds
// one to resp, Open fails and the lease returned with it is revoked at once. If
// Open fails after Acquire has returned, the lease waits for [Keeper.Run].
//
// The token, and the block's Sensitive arguments, are taken out of every message. An
// issue that fails may have made up a password and never returned it. So where a lease
// has no Token, its errors also lose any value that they call a password, and any word
// that looks random, but for UUIDs and ids. That never misses a password from
// [crypto/rand.Text]. Any other is certain to go if it is the Token beside the error.
//
// When ctx is cancelled issue gets one more second, so that a credential already
// on its way is revoked and not lost. If resp has an error, issue is not called.
func (k *Keeper) Acquire(ctx context.Context, resp *ephemeral.OpenResponse, typeName string, issue func(context.Context) (Lease, error)) (expiresAt types.String) {
	if resp.Diagnostics.HasError() {
		return types.StringNull()
	}
	e := &entry{
		resource: describe(typeName, resp),
		ctx:      context.WithoutCancel(ctx),
		given:    sensitiveIn(ctx, resp.Result),
		acquired: make(chan struct{}),
		released: make(chan struct{}),
	}
	if err := k.register(ctx, resp, e); err != nil {
		resp.Diagnostics.Append(e.resource.notAcquired(err))
		return types.StringNull()
	}

	e.test = k.test.Load()
	err := e.acquire(ctx, resp, issue)
	if err == nil && (ctx.Err() != nil || k.isStopped()) {
		err = errStopping
	}
	if err == nil && !resp.Diagnostics.HasError() {
		defer close(e.acquired)
		k.warnIfNotRun(e, resp)
		return e.hand(resp)
	}

	if err != nil {
		resp.Diagnostics.Append(e.resource.notAcquired(err))
	}
	e.terms.SkipRevoke = false
	close(e.acquired)
	resp.Diagnostics.Append(k.release(e, closeLimit)...)
	return types.StringNull()
}

// warnIfNotRun tells of a main that forgot Run. A Go test has no main to call it from.
func (k *Keeper) warnIfNotRun(e *entry, resp *ephemeral.OpenResponse) {
	if k.running.Load() {
		return
	}
	tflog.Warn(e.ctx, "The provider is not served inside Keeper.Run, so a failed run will not revoke this credential")
	if startedByCLI() && (e.file != nil || e.terms.Revoke != nil && !e.terms.SkipRevoke) {
		resp.Diagnostics.Append(e.resource.mistakeWarning(errNotRun, "If this run fails, its credential will be left behind."))
	}
}

const errNotRun = mistakeError("The provider is not served inside the Run method of its Keeper. Call that in main, around providerserver.Serve.")

// register enters e before anything is issued, so that Shutdown waits for it.
func (k *Keeper) register(ctx context.Context, resp *ephemeral.OpenResponse, e *entry) error {
	switch earlier, err := k.find(ctx, resp.Private); {
	case k == nil:
		return errNoKeeper
	case resp.Private == nil:
		return mistakeError("Its OpenResponse has no private state. Pass Acquire the response that the framework passed to Open.")
	case earlier != nil || err != nil:
		return mistakeError("Its Open calls Acquire twice. Call it once, with a Lease whose functions cover both credentials.")
	case ctx.Err() != nil:
		return errStopping
	}
	r, err := k.add(e)
	if err != nil {
		return err
	}
	stored, _ := json.Marshal(r) // A string and a number always encode.
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, recordKey, stored)...)
	return nil
}

// acquire fills in the entry, even if it fails. Its error is free of secrets.
func (e *entry) acquire(ctx context.Context, resp *ephemeral.OpenResponse, issue func(context.Context) (Lease, error)) error {
	patient, cancel := linger(ctx, issueGrace)
	defer cancel()
	e.opened = now()
	lease, err := guarded(patient, "issue", issue)

	e.mu.Lock()
	e.current = newCredential(lease, e.opened)
	e.issued = []*credential{e.current}
	e.terms = lease
	e.terms.Token = ""
	secrets, err := e.secrets(), e.scrub(err)
	e.mu.Unlock()

	if lease.Token == "" {
		for _, d := range resp.Diagnostics {
			secrets = append(secrets, redact.Guess(d.Summary()+"\n"+d.Detail())...)
		}
	}
	resp.Diagnostics = redact.New(secrets...).Diagnostics(resp.Diagnostics)
	if err == nil && lease.TTL < 0 {
		err = errArrivedExpired
	}
	if err != nil {
		return err
	}
	if resp.Diagnostics.HasError() {
		return nil
	}
	if err := lease.check(); err != nil || lease.File == "" {
		return err
	}
	e.file = &tokenFile{path: lease.File}
	err = e.file.write(lease.Token)
	if e.test == nil {
		return err
	}
	if errors.Is(err, errForeignFile) {
		e.test.request(ctx, lease.File)
		err = e.file.write(lease.Token)
	}
	if err == nil {
		e.showLife()
		go e.answerRequests()
	}
	return err
}

var errArrivedExpired = errors.New("the credential had expired when it arrived: check this machine's clock against the server's")

// hand starts the schedule, and gives Open what it has to report.
func (e *entry) hand(resp *ephemeral.OpenResponse) (expiresAt types.String) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.schedule()
	resp.RenewAt = e.callAt(e.next)
	tflog.Debug(e.ctx, "Acquired a credential", e.logFields())

	limit := e.limit()
	if limit.IsZero() {
		return types.StringValue(never)
	}
	if e.terms.Rotate == nil && limit.Sub(e.opened) < e.terms.MinLifetime {
		resp.Diagnostics.Append(e.tooShort(limit))
	}
	return types.StringValue(timetext.Time(limit))
}

// linger returns a context that ends some time after ctx does.
func linger(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-patient.Done():
		}
	})
	return patient, func() { stop(); cancel() }
}

package ephemeral

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/internal/timetext"
)

// verdict is what the user should hear about a lease as it ends: nothing, if it
// was never in danger.
func (e *entry) verdict() (diags diag.Diagnostics) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closing {
		return nil
	}
	if isMistake(e.failure) {
		diags.Append(e.resource.mistakeWarning(e.failure, ""))
	}
	addExpiry := diags.AddWarning
	if e.terms.FailOnExpiry {
		addExpiry = diags.AddError
	}

	at := now()
	switch end, near := e.nearEnd(at); {
	case e.current.expired(at):
		addExpiry("Credential Expired", e.expired(e.current, at, "before its last consumer finished"))
	case e.gap != nil:
		addExpiry("Credential Expired", e.report(fmt.Sprintf("expired at %s and was not replaced until %s later",
			timetext.Time(e.gap.from), timetext.About(e.gap.to.Sub(e.gap.from))), "A new one could not be had in time."))
	case e.refused && !isMistake(e.failure):
		diags.AddWarning("Credential Not Renewed", e.refusal())
	case near:
		diags.AddWarning("Credential Nearly Expired", e.report(fmt.Sprintf("was still in use at %s, only %s before it would have expired at %s",
			timetext.Time(at), timetext.About(end.Sub(at)), timetext.Time(end)), e.cause(e.current)))
	}
	return diags
}

// nearEnd reports whether a slightly longer run would have lost the credential,
// and when. The caller holds mu, as it does for the other methods in this file.
func (e *entry) nearEnd(at time.Time) (end time.Time, near bool) {
	lastFifth := func(start, end time.Time) bool { return end.Sub(at) < end.Sub(start)/5 }
	if e.failure != nil && lastFifth(e.current.asked, e.current.end()) {
		return e.current.end(), true
	}
	start, limit := e.opened, e.limit()
	// A credential that was renewed past its maximum shows that the clock jumped.
	if !limit.IsZero() && limit.Add(rounding).Before(e.current.end()) {
		start, limit = start.Add(e.jumped), limit.Add(e.jumped)
	}
	return limit, e.terms.Rotate == nil && !limit.IsZero() && lastFifth(start, limit)
}

// explanation says why a server may have rejected c, or is empty.
func (e *entry) explanation(c *credential) string {
	switch at := now(); {
	case c == nil:
		return ""
	case c.expired(at):
		return e.expired(c, at, "before this error")
	case e.refused && e.terms.Renew != nil:
		return e.refusal()
	}
	return ""
}

func (e *entry) expired(c *credential, at time.Time, before string) string {
	return e.report(fmt.Sprintf("expired at %s, %s %s", timetext.Time(c.end()), timetext.About(at.Sub(c.end())), before), e.cause(c))
}

func (e *entry) refusal() string {
	return e.report("was due to expire at "+timetext.Time(e.current.end()), e.cause(e.current))
}

func (e *entry) tooShort(limit time.Time) diag.Diagnostic {
	what := fmt.Sprintf("will expire by %s, sooner than the minimum lifetime of %s", timetext.Time(limit), timetext.Duration(e.terms.MinLifetime))
	return e.resource.on(minLifetimeAttribute, diag.NewWarningDiagnostic("Credential Lifetime Too Short", e.report(what, e.cause(e.current))))
}

// cause says why c cannot live longer.
func (e *entry) cause(c *credential) string {
	lifetime := c.end().Sub(e.opened)
	// In its last second before the maximum, a server may answer with an error.
	atMaximum := e.terms.MaxTTL > 0 && lifetime >= e.terms.MaxTTL-rounding

	switch {
	case c != e.current:
		return fmt.Sprintf("It lasted %s. A newer token has been issued, but a value that was already handed out cannot change.", timetext.About(c.ttl))
	case e.terms.Rotate != nil && e.failure != nil:
		return "A new one could not be issued: " + sentence(e.failure)
	case e.terms.Rotate != nil:
		return "The CLI did not ask for a new one in time."
	case e.terms.Renew == nil:
		return fmt.Sprintf("It lasts %s and cannot be renewed.", timetext.About(c.ttl))
	case atMaximum && lifetime <= e.terms.MaxTTL+rounding:
		return maximum(e.terms.MaxTTL)
	case e.capped:
		return maximum(lifetime)
	case e.failure != nil:
		return "Renewing it failed: " + sentence(e.failure)
	case c.expired(now()):
		return "The CLI did not ask for its renewal in time."
	}
	return maximum(e.terms.MaxTTL)
}

func maximum(lifetime time.Duration) string {
	return fmt.Sprintf("It cannot be renewed beyond its maximum lifetime of %s.", timetext.About(lifetime))
}

// report is the shape of every message about a lifetime: what, why, what to do.
func (e *entry) report(what, why string) string {
	return fmt.Sprintf("The credential of %s, opened at %s, %s. %s\n\n%s",
		e.resource, timetext.Time(e.opened), what, why, e.resource.remedies())
}

func (e *entry) logFields() map[string]any {
	fields := map[string]any{"ttl": timetext.Duration(e.current.ttl)}
	if !e.next.IsZero() {
		fields["renew_at"] = timetext.Time(e.next)
	}
	return fields
}

package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"

	"github.com/providerkit/providerkit/statemachine"
)

// A timeline is an API whose answer depends only on the time, so that two waiters
// meet the same one. It is written as "creating 30s available", with the answers of
// a script and the times at which they change.
type timeline struct {
	words []string
	start time.Time
	mu    sync.Mutex // SDKv2 polls on a goroutine of its own.
	polls []time.Duration
}

func newTimeline(text string) *timeline {
	return &timeline{words: strings.Fields(text), start: time.Now()}
}

func (l *timeline) get(ctx context.Context) (*object, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, answer := time.Since(l.start), l.words[0]
	l.polls = append(l.polls, now)
	for i := 1; i < len(l.words); i += 2 {
		if from, _ := time.ParseDuration(l.words[i]); now >= from {
			answer = l.words[i+1]
		}
	}
	if answer == "slow" {
		return nil, fmt.Errorf("one request: %w", context.DeadlineExceeded)
	}
	return answers(answer).get(ctx)
}

// A result is what a provider can tell of a wait, whichever package made it.
type result struct {
	verdict string
	took    time.Duration
	polls   []time.Duration
}

func (l *timeline) result(verdict string) result {
	l.mu.Lock()
	defer l.mu.Unlock()
	return result{verdict, time.Since(l.start), l.polls}
}

func (r result) shortestGap() time.Duration {
	gap := patience
	for i := range r.polls[1:] {
		gap = min(gap, r.polls[i+1]-r.polls[i])
	}
	return gap
}

func waitWithSDK(ctx context.Context, conf retry.StateChangeConf, api *timeline) result {
	conf.Refresh = func() (any, string, error) {
		o, err := api.get(ctx)
		switch {
		case errors.Is(err, statemachine.ErrNotFound):
			return nil, "", nil
		case err != nil:
			return nil, "", err
		case o.reason != "":
			return o, o.status, errors.New(o.reason)
		}
		return o, o.status, nil
	}
	o, err := conf.WaitForStateContext(ctx)
	var (
		timeout    *retry.TimeoutError
		unexpected *retry.UnexpectedStateError
		missing    *retry.NotFoundError
	)
	switch {
	case errors.As(err, &timeout):
		return api.result("timeout in " + timeout.LastState)
	case errors.As(err, &unexpected):
		return api.result("unexpected " + unexpected.State)
	case errors.As(err, &missing):
		return api.result("not found")
	case err != nil:
		return api.result("error: " + err.Error())
	case o == nil:
		return api.result("gone")
	}
	return api.result(o.(*object).status)
}

// waitAsTheTableSays translates conf by the table in docs/waiting.md, and by nothing else.
func waitAsTheTableSays(ctx context.Context, conf retry.StateChangeConf, api *timeline) result {
	const sdkInterval = 10 * time.Second
	m := statemachine.Machine[*object, string]{
		Status:  func(o *object) string { return o.status },
		Failed:  []string{"failed"},
		Cause:   func(o *object) error { return errors.New(o.reason) },
		Pending: conf.Pending, Delay: conf.Delay, MinInterval: conf.MinTimeout,
	}
	interval := max(sdkInterval, conf.MinTimeout)
	if conf.PollInterval > 0 {
		m.BackOff, m.MinInterval, interval = every(conf.PollInterval), 0, conf.PollInterval
	}
	m.Hold = interval * time.Duration(max(conf.ContinuousTargetOccurence-1, 0))
	m.NotFoundGrace = interval * 20
	if conf.NotFoundChecks > 0 {
		m.NotFoundGrace = interval * time.Duration(conf.NotFoundChecks)
	}
	ctx, cancel := context.WithTimeout(ctx, conf.Timeout)
	defer cancel()

	o, err := &object{status: "gone"}, error(nil)
	if len(conf.Target) == 0 {
		err = m.WaitGone(ctx, api.get)
	} else {
		o, err = m.WaitFor(ctx, api.get, conf.Target...)
	}
	var wait *statemachine.Error
	if !errors.As(err, &wait) {
		return api.result(o.status)
	}
	var last string
	if len(wait.Seen) > 0 {
		last = wait.Seen[len(wait.Seen)-1].Status
	}
	switch {
	case errors.Is(err, statemachine.ErrNotFound):
		return api.result("not found")
	case errors.Is(err, statemachine.ErrTimedOut):
		return api.result("timeout in " + last)
	case errors.Is(err, statemachine.ErrUnexpectedStatus):
		return api.result("unexpected " + last)
	case errors.Is(err, statemachine.ErrFailed):
		return api.result("error: " + wait.Reason)
	}
	return api.result("error: " + wait.Err.Error())
}

type conf = retry.StateChangeConf

// A proof is a case for one row of the table. Unless set says otherwise, the wait
// has ten minutes to go from "creating" to "available".
type proof struct {
	row, api, verdict string
	set               func(*conf)
	also              func(t *testing.T, ours, theirs result)
}

func sameTime(t *testing.T, ours, theirs result) { wantEqual(t, "time taken", ours.took, theirs.took) }

func samePolls(t *testing.T, ours, theirs result) {
	wantEqual(t, "polls", fmt.Sprint(ours.polls), fmt.Sprint(theirs.polls))
}

func noSooner(t *testing.T, ours, theirs result) {
	wantBetween(t, "time taken", ours.took, theirs.took, theirs.took+time.Minute)
}

func deleting(c *conf) { c.Pending, c.Target = []string{"deleting"}, nil }

var waitProofs = []proof{
	{row: "`Refresh`", api: "creating 1m available", verdict: "available"},
	{row: "`Refresh`", api: "creating 1m 403", verdict: "error: 403 Forbidden"},
	{row: "`Refresh` returns `nil`", api: "404 20s creating 1m available", verdict: "available"},
	{row: "`Refresh` returns an error for a failed object", api: "creating 1m failed:quota", verdict: "error: quota"},
	{row: "`Target`", api: "creating 1m stopped", verdict: "stopped", set: func(c *conf) { c.Target = []string{"available", "stopped"} }},
	{row: "An empty `Target`", api: "deleting 1m 404", verdict: "gone", set: deleting},
	{row: "An empty `Target`", api: "deleting 1m stopped", verdict: "unexpected stopped", set: deleting},
	{row: "`Pending`", api: "creating 1m locked 2m available", verdict: "unexpected locked"},
	{row: "`Pending`", api: "creating 1m locked 2m available", verdict: "available", set: func(c *conf) { c.Pending = nil }},
	{row: "`Timeout`", api: "creating", verdict: "timeout in creating", also: sameTime},
	{row: "`Timeout`", api: "creating 9m50s available", verdict: "available"},
	{row: "`Delay`", api: "available", verdict: "available", set: func(c *conf) { c.Delay = time.Minute }, also: samePolls},
	{row: "`Delay`", api: "available", verdict: "timeout in ", set: func(c *conf) { c.Delay = time.Hour }, also: samePolls},
	{row: "`PollInterval`", api: "creating 2m available", verdict: "available", set: func(c *conf) { c.PollInterval = 7 * time.Second }, also: samePolls},
	{row: "`PollInterval`", api: "creating 2m available", verdict: "available", set: func(c *conf) { c.PollInterval, c.MinTimeout = 7*time.Second, time.Minute }, also: samePolls},
	{row: "`MinTimeout`", api: "creating 9m available", verdict: "available", set: func(c *conf) { c.MinTimeout = 3 * time.Second }, also: func(t *testing.T, ours, theirs result) {
		wantEqual(t, "shortest gap", ours.shortestGap(), theirs.shortestGap())
		wantBetween(t, "polls", len(ours.polls), len(theirs.polls)-2, len(theirs.polls)+5)
	}},
	{row: "`MinTimeout`", api: "creating 9m available", verdict: "available", set: func(c *conf) { c.MinTimeout = 30 * time.Second }, also: func(t *testing.T, ours, _ result) {
		wantEqual(t, "shortest gap", ours.shortestGap(), 30*time.Second)
	}},
	{row: "`ContinuousTargetOccurence`", api: "available 12s creating 1m available", verdict: "available", set: func(c *conf) {
		c.ContinuousTargetOccurence, c.PollInterval = 4, 5*time.Second
	}, also: samePolls},
	{row: "`ContinuousTargetOccurence`", api: "creating 1m available 1m15s creating 2m available", verdict: "available", set: func(c *conf) {
		c.ContinuousTargetOccurence = 3
	}, also: func(t *testing.T, ours, theirs result) {
		wantBetween(t, "the sooner return", min(ours.took, theirs.took), 140*time.Second, 151*time.Second)
	}},
	{row: "`NotFoundChecks`", api: "404 2m30s available", verdict: "available"},
	{row: "`NotFoundChecks`", api: "404", verdict: "not found", also: noSooner},
	{row: "`NotFoundChecks`", api: "404", verdict: "not found", set: func(c *conf) { c.NotFoundChecks, c.PollInterval = 5, 4*time.Second }, also: samePolls},
	{row: "`*TimeoutError`", api: "creating 1m slow", verdict: "error: one request: context deadline exceeded"},
	{row: "`*TimeoutError`", api: "404 1m creating", verdict: "timeout in creating"},
	{row: "`*UnexpectedStateError`", api: "locked", verdict: "unexpected locked", also: samePolls},
	{row: "`*NotFoundError`", api: "creating 1m 404", verdict: "not found"},
	{row: "`*NotFoundError`", api: "404", verdict: "timeout in ", set: func(c *conf) { c.Timeout = 30 * time.Second }},
}

func TestAStateChangeConfEndsTheSameOnceTranslated(t *testing.T) {
	quietSDK(t)
	for _, p := range waitProofs {
		t.Run(p.row+"/"+p.api, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				c := conf{Pending: []string{"creating"}, Target: []string{"available"}, Timeout: 10 * time.Minute}
				if p.set != nil {
					p.set(&c)
				}
				theirs, ours := waitWithSDK(ctx, c, newTimeline(p.api)), waitAsTheTableSays(ctx, c, newTimeline(p.api))
				wantEqual(t, "SDKv2's verdict", theirs.verdict, p.verdict)
				wantEqual(t, "our verdict", ours.verdict, p.verdict)
				if p.also != nil {
					p.also(t, ours, theirs)
				}
			})
		})
	}
}

var retryProofs = []struct {
	row, api string
	err      error
	also     func(t *testing.T, ours, theirs result)
}{
	{"`RetryContext`", "made", nil, samePolls},
	{"`RetryContext`", "500", errServer, sameTime},
	{"`RetryableError`", "500 1m made", nil, nil},
	{"`NonRetryableError`", "403 1s made", errForbidden, samePolls},
	{"`NonRetryableError`", "404 1s made", statemachine.ErrNotFound, samePolls},
	{"`NonRetryableError`", "500 1m 403", errForbidden, nil},
}

func TestARetryContextEndsTheSameOnceTranslated(t *testing.T) {
	const timeout = 5 * time.Minute
	quietSDK(t)
	for _, p := range retryProofs {
		t.Run(p.row+"/"+p.api, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				api := newTimeline(p.api)
				wantErr(t, retry.RetryContext(ctx, timeout, func() *retry.RetryError {
					switch _, err := api.get(ctx); {
					case errors.Is(err, errServer):
						return retry.RetryableError(err)
					case err != nil:
						return retry.NonRetryableError(err)
					}
					return nil
				}), p.err)
				theirs := api.result("")

				api = newTimeline(p.api)
				wantErr(t, errOf(statemachine.Retry(within(t, timeout), api.get)), p.err)
				ours := api.result("")
				wantBetween(t, "calls", len(ours.polls), 1, len(theirs.polls)+2)
				if p.also != nil {
					p.also(t, ours, theirs)
				}
			})
		})
	}
}

func TestEveryRowOfTheMigrationTableHasAProof(t *testing.T) {
	page, err := os.ReadFile("../docs/waiting.md")
	wantErr(t, err, nil)
	proven := map[string]bool{}
	for _, p := range waitProofs {
		proven[p.row] = true
	}
	for _, p := range retryProofs {
		proven[p.row] = true
	}

	_, table, _ := strings.Cut(string(page), "| In SDKv2 | Here |\n|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	for line := range strings.Lines(table) {
		row := strings.TrimSpace(strings.Split(line, "|")[1])
		wantEqual(t, "a proof for "+row, proven[row], true)
		delete(proven, row)
	}
	wantEqual(t, "proofs with no row", fmt.Sprint(proven), "map[]")
}

package statemachine_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/statemachine"
)

// unlimited has no deadline, as the framework's contexts have none. It is cancelled
// after a day, so that a wait that hangs fails its test.
func unlimited(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(24*time.Hour, cancel)
	t.Cleanup(cancel)
	return ctx
}

func TestWithNoDeadlineReadGivesUpWithinFiveMinutes(t *testing.T) {
	for script, last := range map[string]error{"500": errServer, "429": errThrottled, "500 hang": errServer, "hang": statemachine.ErrTimedOut} {
		virtually(t, func(_ context.Context, t *testing.T) {
			api := answers(strings.Fields(script)...)
			_, _, err := machine().Read(unlimited(t), api.get)
			wantErr(t, err, statemachine.ErrTimedOut)
			wantErr(t, err, last)
			wantBetween(t, script, time.Since(api.start), 3*time.Minute, 5*time.Minute)
			if detail := statemachine.Diagnostic("it", err).Detail(); strings.Contains(detail, "raise the timeout") {
				t.Errorf("there is no timeout to raise: %s", detail)
			}
			wantErr(t, errOf(power(func(string) {}).Read(unlimited(t), api.get, types.StringNull())), statemachine.ErrTimedOut)
		})
	}
}

func TestWithNoDeadlineReadDoesNotSleepForADelayThatItCannotOutlast(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		start := time.Now()
		_, _, err := machine().Read(unlimited(t), func(context.Context) (*object, error) { return nil, statemachine.RetryAfter(errThrottled, time.Hour) })
		wantErr(t, err, errThrottled)
		wantEqual(t, "time taken", time.Since(start), 0)
	})
}

func TestWithNoDeadlineOtherWaitsGiveUpOnlyOnLastingErrors(t *testing.T) {
	for _, script := range []string{"500", "hang"} {
		for name, wait := range map[string]func(context.Context, statemachine.Getter[*object]) error{
			"Settle": func(ctx context.Context, get statemachine.Getter[*object]) error {
				return errOf(machine().Settle(ctx, get))
			},
			"WaitGone": machine().WaitGone,
		} {
			virtually(t, func(_ context.Context, t *testing.T) {
				api := answers(script)
				wantErr(t, wait(unlimited(t), api.get), statemachine.ErrTimedOut)
				wantBetween(t, name+" "+script, time.Since(api.start), 20*time.Minute, 21*time.Minute)
			})
		}
	}
	virtually(t, func(_ context.Context, t *testing.T) {
		api := answers("500")
		wantErr(t, errOf(statemachine.Retry(unlimited(t), api.get)), statemachine.ErrTimedOut)
		wantBetween(t, "Retry", time.Since(api.start), 20*time.Minute, 21*time.Minute)

		slow := answers(strings.Fields(strings.Repeat("500 creating ", 1000) + "available")...)
		wantErr(t, errOf(machine().Settle(unlimited(t), slow.get)), nil)
	})
}

func TestADeadlineReplacesTheLimitOnErrors(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		api := answers("500")
		_, _, err := machine().Read(ctx, api.get)
		wantErr(t, err, statemachine.ErrTimedOut)
		wantEqual(t, "time taken", time.Since(api.start), time.Hour)
	})
}

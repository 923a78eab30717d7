package ephemeral_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

func TestEscapedTokenIsTakenOutOfEveryMessage(t *testing.T) {
	const token, clean = secret + `a/b "c"`, `GET /(redacted)?t=(redacted): "(redacted)"`
	echo := fmt.Errorf("GET /%s?t=%s: %q", url.PathEscape(token), url.QueryEscape(token), token)
	inEachCore(t, func(t *testing.T, w *world) {
		w.onOpen = func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
			keeper.Acquire(ctx, resp, "kit_token", func(context.Context) (expiry.Lease, error) {
				resp.Diagnostics.AddWarning("From Issue", echo.Error())
				return expiry.Lease{
					Token:  token,
					TTL:    time.Hour,
					Renew:  func(context.Context) (time.Duration, error) { return 0, expiry.Permanent(echo) },
					Revoke: func(context.Context) error { return echo },
				}, nil
			})
		}
		block := w.Open("kit_token", "")
		time.Sleep(40 * time.Minute)
		expectText(t, w.keeper.Explain(token, echo), clean)
		block.Close()
		for _, summary := range []string{"From Issue", "Credential Not Renewed", "Credential Not Revoked"} {
			w.ExpectWarning(t, summary, clean)
		}
	})
}

func TestOneLetterTokenGarblesNoMessage(t *testing.T) {
	err := new(expiry.Keeper).Explain("a", errors.New(`401 Unauthorized: "a" is a bad token`))
	expectEqual(t, "the error", err.Error(), `401 Unauthorized: "(redacted)" is a bad token`)
}

package ephemeral_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/providertest"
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

func TestMadeUpPasswordIsHiddenUnderARealCLI(t *testing.T) {
	t.Parallel()
	password, keeper := rand.Text(), new(expiry.Keeper)
	open := acquiring(func(context.Context) (expiry.Lease, error) {
		return expiry.Lease{}, fmt.Errorf("%s is too weak for the role app (request id 7Kq2Zx8Lm4Pw9T)", password)
	})
	rec := providertest.NewRecorder(serve(func() ephemeral.EphemeralResource { return kitToken{keeper, open} }))
	clitest.Serve(t, "kit", rec, cli.Ephemeral).Config(`ephemeral "kit_token" "ci" {}`).
		Fails("(redacted) is too weak for the role app (request id 7Kq2Zx8Lm4Pw9T)", "plan")
	rec.ExpectNoLeak(t, password)
}

func TestSecretsThatNoLeaseGivesAreHidden(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		password := rand.Text()
		refusal := expiry.Permanent(fmt.Errorf("open sesame may not set %s", password))
		w.onOpen = acquiring(func(context.Context) (expiry.Lease, error) {
			return expiry.Lease{
				Token: secret, TTL: time.Hour,
				Rotate: func(context.Context) (expiry.Lease, error) { return expiry.Lease{}, refusal },
			}, nil
		})
		block := w.Open("kit_token", `{"admin": {"password": "open sesame"}}`)
		time.Sleep(40 * time.Minute)
		block.Close()
		w.ExpectWarning(t, "Credential Not Renewed", "(redacted) may not set (redacted)")

		w.onOpen = func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
			keeper.Acquire(ctx, resp, "kit_token", func(context.Context) (expiry.Lease, error) {
				resp.Diagnostics.AddWarning("From Issue", refusal.Error())
				return expiry.Lease{Revoke: func(context.Context) error { return refusal }}, nil
			})
		}
		w.Open("kit_token", `{"admin": {"password": "open sesame"}}`).Close()
		w.recorder.ExpectNoLeak(t, password)
		w.recorder.ExpectNoLeak(t, "open sesame")
	})
}

func TestWarningNamesEachCredentialThatWasNotRevoked(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, fault: failing("revoke", errUnavailable)}
		var issue issueFunc
		issue = with(s.fixed, func(l *expiry.Lease) {
			l.Name, l.Rotate = fmt.Sprint("user-", s.count("issue"), " of ", l.Token), issue
		})
		block := w.open(issue)
		time.Sleep(40 * time.Minute)
		block.Close()
		w.ExpectWarning(t, "Credential Not Revoked", `look for "user-1 of (redacted)", "user-2 of (redacted)".`)
	})
}

func TestMainThatForgotRunIsReported(t *testing.T) {
	t.Setenv("TF_PLUGIN_MAGIC_COOKIE", "as the CLI sets it")
	inEachCore(t, func(t *testing.T, w *world) {
		w.open((&issuer{ttl: time.Hour}).fixed).Close()
		w.ExpectWarning(t, "Invalid Provider Implementation", "not served inside the Run method")
	})
}

package redact_test

import (
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/redact"
)

func guessed(message string) string { return redact.New(redact.Guess(message)...).Text(message) }

func TestGuessTakesWhatIsCalledAPassword(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{
		`in CREATE ROLE "app" PASSWORD 'it''s mine' VALID`: `in CREATE ROLE "app" PASSWORD '#' VALID`,
		`near IDENTIFIED BY 'open-up'; open-up is weak`:    `near IDENTIFIED BY '#'; # is weak`,
		`bad body {"password": "open up","ttl":3}`:         `bad body {"password": "#","ttl":3}`,
		`"{\"password\":\"open up\"}"`:                     `"{\"password\":\"#\"}"`,
		`POST /users?password=open-up&ttl=3: 400`:          `POST /users?password=#&ttl=3: 400`,
		`the password hunter2-Kp is too short`:             `the password # is too short`,
	} {
		if got := guessed(message); got != strings.ReplaceAll(want, "#", redact.Mask) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGuessLeavesOrdinaryErrorsAlone(t *testing.T) {
	t.Parallel()
	for _, message := range []string{
		`Post "https://127.0.0.1:8200/v1/auth/token/create": dial tcp [::1]:8200: connect: connection refused`,
		`operation error STS: AssumeRoleWithWebIdentity, StatusCode: 403, RequestID: 4f0c2a9e1b7d4c3aa1f2, api error AccessDenied`,
		`arn:aws:iam::123456789012:role/ci-deployer is not authorized on ec2:DescribeDBInstances in us-east-1`,
		`AADSTS7000215: Invalid client secret. Trace 3f2a9c1e-7b4d-4e8a-9c21-0d5e6f7a8b9c at 2026-12-30T07:38:03Z`,
		`pq: password authentication failed for user "postgres" (SQLSTATE 28P01)`,
		`{"request_id":"req_8Kq2Zx7Lm4Pw9T","error":"password is too short","field":"password","code":"INVALID_ARGUMENT"}`,
		`missing field "password" in "user"`,
		`x509: certificate signed by unknown authority, PasswordPolicyViolationException`,
	} {
		if got := guessed(message); got != message {
			t.Errorf("got %s", got)
		}
	}
}

// No message here says that the value is a password.
func TestGuessTakesRandomWords(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(7, 8))
	from := func(alphabet string, length int) func() string {
		return func() string {
			made := make([]byte, length)
			for i := range made {
				made[i] = alphabet[rng.IntN(len(alphabet))]
			}
			return string(made)
		}
	}
	const alnum, tries = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 300
	for name, c := range map[string]struct {
		generate func() string
		misses   int
	}{
		"rand.Text":   {cryptorand.Text, 0},
		"hex":         {from("0123456789abcdef", 32), 0},
		"letters":     {from(alnum, 20), tries / 50},
		"base64":      {from(alnum+"-_", 32), tries / 50},
		"punctuation": {from(alnum+"!#$%&*-_=+<>?", 20), tries / 50},
	} {
		missed := 0
		for i := range tries {
			secret := c.generate()
			body, _ := json.Marshal(map[string]string{"user": "app", "key": secret})
			message := []string{fmt.Sprintf("invalid %s: too weak", secret), fmt.Sprintf("near '%s'", secret), "refused " + string(body)}[i%3]
			if got := guessed(message); strings.Contains(got, secret[1:7]) || strings.Contains(got, secret[len(secret)-7:len(secret)-1]) {
				missed++
			}
		}
		if t.Logf("%s: missed %d of %d", name, missed, tries); missed > c.misses {
			t.Fail()
		}
	}
}

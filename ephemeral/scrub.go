package ephemeral

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/redact"
)

// sensitiveIn returns the Sensitive values in a result, which begins as the configuration.
func sensitiveIn(ctx context.Context, result tfsdk.EphemeralResultData) func() []string {
	var secrets []string
	if result.Schema != nil {
		_ = tftypes.Walk(result.Raw, func(at *tftypes.AttributePath, v tftypes.Value) (bool, error) { // fails only if this function does
			a, err := result.Schema.AttributeAtTerraformPath(ctx, at)
			if err != nil || !a.IsSensitive() {
				return true, nil //nolint:nilerr // An element or a block is no attribute, but may hold some.
			}
			secrets = append(secrets, redact.Texts(v)...)
			return false, nil
		})
	}
	return func() []string { return slices.Clone(secrets) }
}

// secrets returns all that the entry knows to be secret. The caller holds mu.
func (e *entry) secrets() []string {
	secrets := e.given()
	for _, c := range e.issued {
		secrets = append(secrets, c.token)
	}
	return secrets
}

// scrub strikes the entry's secrets out of an error's text. The caller holds mu.
func (e *entry) scrub(err error) error { return e.scrubFor(e.current.token, err) }

// scrubFor is scrub for an error about the credential with this token. If that is empty,
// it may have a secret all the same, which can only be guessed. Both go in one pass,
// since a guess may cover only part of a secret that is known.
func (e *entry) scrubFor(token string, err error) error {
	if err == nil {
		return nil
	}
	secrets := append(e.secrets(), token)
	if token == "" {
		secrets = append(secrets, redact.Guess(err.Error())...)
	}
	return scrub(err, secrets...)
}

func scrub(err error, tokens ...string) error {
	text := redact.New(tokens...).Text(err.Error())
	if text == err.Error() {
		return err
	}
	return reword(err, text)
}

// reworded is an error with other text. It keeps the original inside a function,
// where no printer can reach a token.
type reworded struct {
	text     string
	original func() error
}

func reword(err error, text string) error { return &reworded{text, func() error { return err }} }

func (r *reworded) Error() string { return r.text }
func (r *reworded) Unwrap() error { return r.original() }

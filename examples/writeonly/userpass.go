package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/types"
	vault "github.com/hashicorp/vault/api"

	"github.com/providerkit/providerkit/statemachine"
)

// userName matches the names that Vault takes.
var userName = regexp.MustCompile(`^\w([\w.-]*\w)?$`)

const userNameRule = "must be letters, digits and underscores, with any dots and hyphens between them"

// userpass manages the users of the Vault auth method that is mounted at auth/userpass.
type userpass struct {
	client   *vault.Client
	unusable error // why the provider's settings allow no request; may be nil
}

// newUserpass reaches only the Vault that the user named. Left to itself, Vault's
// client would fall back to the environment, and then to this machine.
func newUserpass(addressSetting, tokenSetting types.String) *userpass {
	address := cmp.Or(addressSetting.ValueString(), os.Getenv(vault.EnvVaultAddress))
	token := cmp.Or(tokenSetting.ValueString(), os.Getenv(vault.EnvVaultToken))
	switch {
	case addressSetting.IsUnknown() || tokenSetting.IsUnknown():
		return &userpass{unusable: errUnknownSettings}
	case address == "":
		return &userpass{unusable: errors.New("this resource needs vault_address in the provider block, or VAULT_ADDR in the environment")}
	case token == "":
		return &userpass{unusable: errors.New("this resource needs vault_token in the provider block, or VAULT_TOKEN in the environment")}
	}

	config := vault.DefaultConfig()
	config.Address, config.AgentAddress = address, ""
	client, err := vault.NewClient(config)
	if err != nil {
		return &userpass{unusable: fmt.Errorf("check vault_address and the VAULT_ variables: %w", err)}
	}
	client.SetToken(token)
	return &userpass{client: client}
}

// route returns a user's path. Vault's client escapes it, but lets "/" and ".."
// through, and no validator sees the name given to an import.
func (u *userpass) route(name string) (string, error) {
	if !userName.MatchString(name) {
		return "", fmt.Errorf("the name %q %s", name, userNameRule)
	}
	return "auth/userpass/users/" + name, u.unusable
}

// write creates or updates a user. With an empty password, Vault keeps the one it has.
func (u *userpass) write(ctx context.Context, name string, policies []string, password string) error {
	route, err := u.route(name)
	if err != nil {
		return err
	}
	body := map[string]any{"token_policies": append([]string{}, policies...)} // [] clears them.
	if password != "" {
		body["password"] = password
	}
	_, err = u.client.Logical().WriteWithContext(ctx, route, body)
	return err
}

type vaultUser struct{ policies []string }

func (u *userpass) read(ctx context.Context, name string) (*vaultUser, error) {
	route, err := u.route(name)
	if err != nil {
		return nil, err
	}
	found, err := u.client.Logical().ReadWithContext(ctx, route)
	if err != nil || found == nil {
		return nil, cmp.Or(err, statemachine.ErrNotFound)
	}
	user := new(vaultUser)
	listed, _ := found.Data["token_policies"].([]any)
	for _, policy := range listed {
		user.policies = append(user.policies, fmt.Sprint(policy))
	}
	return user, nil
}

func (u *userpass) delete(ctx context.Context, name string) error {
	route, err := u.route(name)
	if err != nil {
		return err
	}
	_, err = u.client.Logical().DeleteWithContext(ctx, route)
	return err
}

package ephemeral

import "github.com/providerkit/providerkit/internal/mistake"

// Current returns the token that has taken the place of this one through
// [Lease.Rotate]. A token that was not rotated, or that the Keeper does not
// know, is returned as it is, so a resource can pass any token through Current
// before each request.
//
// The Keeper knows only the open resources of its own process. Each provider
// alias is a process of its own.
func (k *Keeper) Current(token string) string {
	e := k.holder(token)
	if e == nil {
		return token
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.current.token
}

// Explain adds to a consumer's error that its token had expired or been refused
// renewal, if that is so: which resource opened it, when, and what the user can
// do. Call it when a server rejects a token. Close cannot do the explaining, because
// the CLI skips it once a consumer has failed.
//
// The result wraps err, and has the token struck out of its text. If there is
// nothing to add or to strike out, it is err itself. As with [Keeper.Current],
// the token must have been opened in the same process.
func (k *Keeper) Explain(token string, err error) error {
	if err == nil {
		return nil
	}
	if k == nil {
		err = scrub(err, token)
		return reword(err, err.Error()+"\n\n"+mistake.Summary+": Explain was called on a nil Keeper. Give the resource the Keeper that main made.")
	}
	e := k.holder(token)
	if e == nil {
		return scrub(err, token)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	err = e.scrub(err)
	if why := e.explanation(e.holding(token)); why != "" {
		return reword(err, err.Error()+"\n\n"+why)
	}
	return err
}

// holder returns the open entry that has the token. If a server gave the same
// token to several, the last to be opened knows best.
func (k *Keeper) holder(token string) (found *entry) {
	if k == nil || token == "" {
		return nil
	}
	for _, e := range k.all() {
		e.mu.Lock()
		if e.holding(token) != nil && (found == nil || e.serial > found.serial) {
			found = e
		}
		e.mu.Unlock()
	}
	return found
}

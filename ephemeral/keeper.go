package ephemeral

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// A Keeper looks after the leases of one provider process. The zero value is
// ready to use, from any goroutine, and must not be copied.
//
// Make one in main, and embed a pointer to it in each ephemeral resource, which
// thereby gets its Renew and Close methods. The framework builds a new resource
// value for every call, so the resource's factory must not make the Keeper.
type Keeper struct {
	mu      sync.Mutex
	id      string // tells this Keeper's records from another's
	serial  uint64
	entries map[uint64]*entry
	stopped bool
	running atomic.Bool                 // whether Run has been called
	test    atomic.Pointer[testCommand] // nil under any other command
}

// recordKey is the one key of private state that the package uses.
const recordKey = "providerkit.lease"

// A record is all that private state holds. It never changes, because Terraform
// gives Close the private state from Open, and OpenTofu that of the last Renew.
type record struct {
	Keeper string `json:"keeper"`
	Lease  uint64 `json:"lease"`
}

// privateState is the framework's type for it, which is internal.
type privateState interface {
	GetKey(context.Context, string) ([]byte, diag.Diagnostics)
}

const (
	errNoKeeper = mistakeError("Its Keeper is nil. Make one Keeper in main, and give it to the resource in the resource's factory.")
	errNotOurs  = mistakeError("It was opened with one Keeper and renewed or closed with another, so its credential is neither " +
		"renewed nor revoked. Make one Keeper in main, and give that one to the resource each time its factory is called.")
)

var errStopping = errors.New("the provider is shutting down")

func (k *Keeper) add(e *entry) (record, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stopped {
		return record{}, errStopping
	}
	if k.entries == nil {
		k.id, k.entries = rand.Text(), map[uint64]*entry{}
	}
	k.serial++
	e.serial = k.serial
	k.entries[e.serial] = e
	return record{Keeper: k.id, Lease: e.serial}, nil
}

func (k *Keeper) remove(e *entry) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.entries, e.serial)
}

func (k *Keeper) all() []*entry {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Values(k.entries))
}

func (k *Keeper) isStopped() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stopped
}

// find returns the entry that private state names. It is nil, with no error, if
// Open acquired nothing or the lease has ended.
func (k *Keeper) find(ctx context.Context, private privateState) (*entry, error) {
	stored, _ := private.GetKey(ctx, recordKey) // Only a reserved key has diagnostics.
	if len(stored) == 0 {
		return nil, nil
	}
	if k == nil {
		return nil, errNoKeeper
	}
	var r record
	if json.Unmarshal(stored, &r) != nil {
		return nil, mistakeError("It overwrote the key " + recordKey + " of its private state. Use another key.")
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if r.Keeper != k.id {
		return nil, errNotOurs
	}
	return k.entries[r.Lease], nil
}

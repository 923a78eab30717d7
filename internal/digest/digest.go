// Package digest makes and checks the salted digests by which a write-only
// value is recognised without being stored.
package digest

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/crypto/argon2"
)

const (
	argon2id     = "argon2id"
	pbkdf2SHA256 = "pbkdf2-sha256"
	saltSize     = 16
	hashSize     = 32

	// The most that a stored digest may ask for, since state can be edited.
	maxMemoryKiB    = 64 << 10
	maxArgon2Passes = 8
	maxArgon2Lanes  = 4
	maxPBKDF2Rounds = 2_000_000
)

// AtOnce is the most hashes that run at one time.
const AtOnce = 4

// turns bounds the memory that hashing takes, however many resources are
// planned at once. Memory belongs to the process, so the bound does too.
var turns = make(chan struct{}, AtOnce)

// A Digest names its own parameters, so that later releases can raise them.
type Digest struct {
	Algorithm string `json:"algorithm"`
	Rounds    uint32 `json:"rounds"`
	MemoryKiB uint32 `json:"memory_kib,omitempty"`
	Lanes     uint8  `json:"lanes,omitempty"`
	Salt      []byte `json:"salt"`
	Hash      []byte `json:"hash"`
}

// Slow digests a secret, at a cost that hinders guessing.
func Slow(ctx context.Context, v tftypes.Value) (*Digest, error) {
	if approvedOnly() {
		return Digest{Algorithm: pbkdf2SHA256, Rounds: 600_000}.of(ctx, v)
	}
	return Digest{Algorithm: argon2id, Rounds: 2, MemoryKiB: 19 << 10, Lanes: 1}.of(ctx, v)
}

// Quick digests a value that cannot be guessed, or need only be kept from casual view.
func Quick(ctx context.Context, v tftypes.Value) (*Digest, error) {
	return Digest{Algorithm: pbkdf2SHA256, Rounds: 1}.of(ctx, v)
}

// IsQuick reports whether [Quick] made d.
func (d *Digest) IsQuick() bool { return d.Algorithm == pbkdf2SHA256 && d.Rounds == 1 }

func (d Digest) of(ctx context.Context, v tftypes.Value) (_ *Digest, err error) {
	d.Salt = make([]byte, saltSize)
	_, _ = rand.Read(d.Salt) // It never fails.
	d.Hash, err = d.hash(ctx, v)
	return &d, err
}

// Matches reports whether d is a digest of v. It returns an error for a digest
// that it cannot or may not compute.
func (d *Digest) Matches(ctx context.Context, v tftypes.Value) (bool, error) {
	if err := d.Validate(); err != nil {
		return false, err
	}
	hash, err := d.hash(ctx, v)
	return err == nil && subtle.ConstantTimeCompare(hash, d.Hash) == 1, err
}

// Validate checks a digest that was read from state.
func (d *Digest) Validate() error {
	var bounded bool
	switch d.Algorithm {
	case argon2id:
		if approvedOnly() {
			return errors.New("it was made with argon2id, which FIPS mode does not allow")
		}
		bounded = d.Rounds <= maxArgon2Passes && d.MemoryKiB <= maxMemoryKiB && d.Lanes >= 1 && d.Lanes <= maxArgon2Lanes
	case pbkdf2SHA256:
		bounded = d.Rounds <= maxPBKDF2Rounds
	default:
		return errors.New("it names an unknown algorithm")
	}
	if !bounded || d.Rounds == 0 || len(d.Salt) != saltSize || len(d.Hash) != hashSize {
		return errors.New("its parameters are out of bounds")
	}
	return nil
}

func (d *Digest) hash(ctx context.Context, v tftypes.Value) ([]byte, error) {
	// A select would choose at random between a free turn and a context that has ended.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if !d.IsQuick() {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if d.Algorithm == pbkdf2SHA256 {
		return pbkdf2.Key(sha256.New, string(encode(v)), d.Salt, int(d.Rounds), hashSize)
	}
	return argon2.IDKey(encode(v), d.Salt, d.Rounds, d.MemoryKiB, d.Lanes, hashSize), nil
}

package digest

import (
	"bytes"
	"context"
	"crypto/fips140"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func tuple(elements ...tftypes.Value) tftypes.Value {
	var t tftypes.Tuple
	for _, e := range elements {
		t.ElementTypes = append(t.ElementTypes, e.Type())
	}
	return tftypes.NewValue(t, elements)
}

func object(fields map[string]tftypes.Value) tftypes.Value {
	t := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
	for name, f := range fields {
		t.AttributeTypes[name] = f.Type()
	}
	return tftypes.NewValue(t, fields)
}

func TestEncodingIsTheReleasedOne(t *testing.T) {
	null := tftypes.NewValue(tftypes.String, nil)
	set := tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, []tftypes.Value{text("y"), text("x")})
	v := object(map[string]tftypes.Value{"unset": null, "k": tuple(set, tftypes.NewValue(tftypes.Number, 3), tftypes.NewValue(tftypes.Bool, true), null)})
	const size = "\x00\x00\x00\x00\x00\x00\x00" // the first seven of a length's eight bytes
	want := "m" + size + "\x56" + "s" + size + "\x01k" + "l" + size + "\x43" +
		"l" + size + "\x14" + "s" + size + "\x01x" + "s" + size + "\x01y" +
		"n" + size + "\x070x.cp+2" + "b" + size + "\x04true" + "0" + size + "\x00"
	if got := string(encode(v)); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDifferentValuesNeverShareAnEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	word := func() string { return []string{"", "a", "b", "ab", "s\x00", "true", "1"}[random.IntN(7)] }
	var draw func(depth int) tftypes.Value
	draw = func(depth int) tftypes.Value {
		switch kind := random.IntN(5); {
		case depth > 0 && kind == 0:
			return tuple([]tftypes.Value{draw(depth - 1), draw(depth - 1)}[:1+random.IntN(2)]...)
		case depth > 0 && kind == 1:
			return object(map[string]tftypes.Value{word(): draw(depth - 1), word(): draw(depth - 1)})
		case kind == 2:
			return []tftypes.Value{tftypes.NewValue(tftypes.Number, 1), tftypes.NewValue(tftypes.Bool, true)}[random.IntN(2)]
		}
		return text(word())
	}
	seen := map[string]tftypes.Value{}
	for range 20000 {
		v := draw(2)
		if other, ok := seen[string(encode(v))]; ok && !value.Equal(v, other) {
			t.Fatalf("%s and %s share an encoding", value.Show(v), value.Show(other))
		}
		seen[string(encode(v))] = v
	}
}

func TestDigestsAreSaltedAndRecogniseTheirValue(t *testing.T) {
	for name, digest := range map[string]func(context.Context, tftypes.Value) (*Digest, error){"slow": Slow, "quick": Quick} {
		first, _ := digest(t.Context(), text("secret"))
		second, _ := digest(t.Context(), text("secret"))
		right, err := first.Matches(t.Context(), text("secret"))
		wrong, _ := first.Matches(t.Context(), text("Secret"))
		if err != nil || !right || wrong || bytes.Equal(first.Hash, second.Hash) {
			t.Errorf("%s: matches its value %t, another %t; error %v; hashes %x, %x", name, right, wrong, err, first.Hash, second.Hash)
		}
	}
}

// The hash was computed with Python's hashlib. State files in internal/testkit/released hold argon2id ones.
func TestReleasedPBKDF2DigestStillMatches(t *testing.T) {
	hash, _ := hex.DecodeString("f1f61b393b3bd5b3ef472fdd71f6b437a70d6e4c6dfb3c392fc39dd9c8e26865")
	d := Digest{Algorithm: "pbkdf2-sha256", Rounds: 600_000, Salt: []byte("0123456789abcdef"), Hash: hash}
	if ok, err := d.Matches(t.Context(), text("secret")); !ok {
		t.Error("no match: ", err)
	}
}

func TestStoredParametersAreBounded(t *testing.T) {
	for name, spoil := range map[string]func(*Digest){
		"memory":        func(d *Digest) { d.MemoryKiB = 1 << 30 },
		"passes":        func(d *Digest) { d.Rounds = 1 << 30 },
		"no passes":     func(d *Digest) { d.Rounds = 0 },
		"no lanes":      func(d *Digest) { d.Lanes = 0 },
		"PBKDF2 rounds": func(d *Digest) { d.Algorithm, d.Rounds = pbkdf2SHA256, 1<<31 },
		"algorithm":     func(d *Digest) { d.Algorithm = "md5" },
		"salt":          func(d *Digest) { d.Salt = nil },
		"hash":          func(d *Digest) { d.Hash = nil },
	} {
		d := Digest{Algorithm: argon2id, Rounds: 1, MemoryKiB: 8, Lanes: 1, Salt: make([]byte, saltSize), Hash: make([]byte, hashSize)}
		spoil(&d)
		if ok, err := d.Matches(t.Context(), text("x")); ok || err == nil {
			t.Errorf("%s: the digest was used", name)
		}
	}
}

func TestHashingWaitsForATurn(t *testing.T) {
	for range cap(turns) {
		turns <- struct{}{}
		defer func() { <-turns }()
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Slow(ctx, text("x")); err == nil {
		t.Error("a hash ran while all turns were taken")
	}
}

func TestFIPSModeUsesPBKDF2(t *testing.T) {
	// A boringcrypto build cannot enter FIPS mode, and needs none.
	if !approvedOnly() && !fips140.Enabled() {
		again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "GODEBUG=fips140=only")
		if out, err := again.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	expectApprovedOnly(t)
}

func expectApprovedOnly(t *testing.T) {
	t.Helper()
	if d, err := Slow(t.Context(), text("x")); err != nil || d.Algorithm != pbkdf2SHA256 {
		t.Errorf("got %+v, %v", d, err)
	}
	if _, err := (&Digest{Algorithm: argon2id}).Matches(t.Context(), text("x")); err == nil || !strings.Contains(err.Error(), "FIPS") {
		t.Errorf("an argon2id digest gives: %v", err)
	}
}

func BenchmarkSlow(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Slow(b.Context(), text("secret")); err != nil {
			b.Fatal(err)
		}
	}
}

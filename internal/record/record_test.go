package record

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const sample = `{"version":1,"created":true,"attributes":{"users[\"a\"].key":{"status":"sent","digest":{"algorithm":"argon2id","rounds":1,"memory_kib":8,"lanes":1,` +
	`"salt":"AAAAAAAAAAAAAAAAAAAAAA==","hash":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},"intent":"send"}}}`

func TestRecordIsWrittenAsItWasRead(t *testing.T) {
	// To watch nothing is not the same as to leave that unsaid.
	for _, stored := range []string{sample, `{"version":1,"created":true,"watched":[]}`} {
		r, err := Decode([]byte(stored))
		if data, _ := r.Encode(); err != nil || string(data) != stored {
			t.Errorf("got %s, %v", data, err)
		}
	}
	if data, _ := (Record{}).Encode(); data != nil {
		t.Errorf("an empty record is stored as %s", data)
	}
}

func TestBadRecordsAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, data := range []string{
		`"hush"`, `{"hush":1}`, `{"version":1,"attributes":"hush"}`, `{"version":1,"attributes":{"a":{"status":"hush"}}}`,
		`{"version":1,"attributes":{"a":{"intent":"hush"}}}`, `{"version":1,"hush":"` + strings.Repeat("x", MaxSize) + `"}`,
	} {
		if _, err := Decode([]byte(data)); err == nil || errors.Is(err, ErrNewer) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.60s gives: %v", data, err)
		}
	}
	if _, err := Decode([]byte(`{"version":2,"attributes":["another shape"]}`)); !errors.Is(err, ErrNewer) {
		t.Errorf("a later format gives: %v", err)
	}
}

func TestWhatCouldNotBeReadIsNotWritten(t *testing.T) {
	if _, err := (Record{Entries: map[string]Entry{strings.Repeat("x", MaxSize): {Status: Sent}}}).Encode(); err == nil {
		t.Error("an oversized record was encoded")
	}
}

// Whatever is accepted can be used, and means the same after it is stored again.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{sample, strings.Replace(sample, "argon2id", "pbkdf2-sha256", 1), `{"version":2}`, `{"version":1,"attributes":{"a":null}}`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode(data)
		if err != nil {
			return
		}
		for _, e := range r.Entries {
			if e.Digest != nil {
				if ok, _ := e.Digest.Matches(t.Context(), tftypes.NewValue(tftypes.String, "x")); ok {
					t.Fatal("a made-up digest matches")
				}
			}
		}
		stored, err := r.Encode()
		again, errAgain := Decode(stored)
		if err != nil || errAgain != nil || again.Created != r.Created || len(r.Entries)+len(again.Entries) > 0 && !reflect.DeepEqual(again.Entries, r.Entries) {
			t.Fatalf("%+v became %+v (%v, %v)", r, again, err, errAgain)
		}
	})
}

func TestSeenOfAnEarlierReleaseMeansWhatItDidToEachRule(t *testing.T) {
	r, err := Decode([]byte(`{"version":1,"attributes":{"a":{"seen":true,"passed":true}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for meaning, want := range map[Flag]Entry{
		NullAnswer: {NullAnswer: true, Passed: true},
		Gaps:       {Gaps: true, Passed: true},
		Met:        {Met: true, Passed: true},
		0:          {Passed: true},
	} {
		if got := r.Entries["a"].Resolved(meaning); got != want || got.Resolved(Gaps) != want {
			t.Errorf("meaning %d gives %+v; want %+v", meaning, got, want)
		}
	}
}

package writeonly

import (
	"testing"

	"github.com/providerkit/providerkit/internal/record"
)

// judge returns the verdict, and how many hashes it took.
func judge(f facts, digest comparison) (v verdict, hashes int) {
	f.digest = func() comparison { hashes++; return digest }
	v = f.verdict()
	return v, hashes
}

func TestVerdict(t *testing.T) {
	for name, tc := range map[string]struct {
		facts
		stored comparison
		want   verdict
	}{
		"the digest matches":       {facts{status: record.Sent}, same, unchanged},
		"the digest differs":       {facts{status: record.Sent}, different, changed},
		"the value is unknown":     {facts{status: record.Sent}, pending, changed},
		"the version was removed":  {facts{status: record.Sent, trusting: true}, absent, unsure},
		"the version stands":       {facts{status: record.Sent, manual: true, version: same}, different, unchanged},
		"the version changes":      {facts{manual: true, version: different, trusting: true}, same, changed},
		"a key is added":           {facts{status: record.Sent, manual: true, version: same, keys: different}, absent, changed},
		"the map is unknown":       {facts{status: record.Sent, manual: true, version: same, keys: pending}, absent, unsure},
		"imported":                 {facts{}, absent, unsure},
		"imported, assumed":        {facts{trusting: true}, absent, assumed},
		"imported with other keys": {facts{trusting: true, keys: different}, absent, unsure},
		"moved, the same":          {facts{status: record.NeverSent, ordinary: same}, absent, superseded},
		"moved, unknown":           {facts{ordinary: pending}, absent, changed},
		"moved, different":         {facts{ordinary: different, trusting: true}, absent, changed},
	} {
		if got, _ := judge(tc.facts, tc.stored); got != tc.want {
			t.Errorf("%s: got verdict %d, want %d", name, got, tc.want)
		}
	}
}

func TestEveryVerdictKeepsThePromises(t *testing.T) {
	for _, status := range []record.Status{"", record.NeverSent, record.Sent, record.InDoubt, record.Drifted} {
		for n := range comparison(1 << 10) {
			f := facts{status: status, trusting: n&1 != 0, manual: n&2 != 0, version: n >> 2 & 3, ordinary: n >> 4 & 3, keys: n >> 6 & 3}
			stored := n >> 8
			v, hashes := judge(f, stored)
			userChangedIt := f.ordinary == different || f.ordinary == pending || f.manual && (f.version == different || f.version == pending)
			switch {
			case hashes > 1:
				t.Fatalf("%+v takes %d hashes", f, hashes)
			case (status == record.InDoubt || status == record.Drifted) && v < unsure:
				t.Fatalf("%+v is not sent again", f)
			case status == "" && stored == absent && !userChangedIt && v == changed:
				t.Fatalf("%+v replaces an object about which nothing is known", f)
			case status == record.Sent && !f.manual && f.ordinary == absent && stored != same && v < unsure:
				t.Fatalf("%+v loses a rotation", f)
			}
		}
	}
}

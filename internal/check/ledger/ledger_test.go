package ledger

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
)

func state(id string) []core.Resource {
	var r core.Resource
	if err := json.Unmarshal(fmt.Appendf(nil, `{"mode": "managed", "name": "copy", "instances": [{"attributes": {"id": %q}}]}`, id), &r); err != nil {
		panic(err)
	}
	return []core.Resource{r}
}

func post(status int, answer string) []proxy.Exchange {
	return []proxy.Exchange{{Method: http.MethodPost, Path: "/", Status: status, Request: []byte(answer), Answer: []byte(answer)}}
}

func TestCreateThatSavesNoState(t *testing.T) {
	for name, c := range map[string]struct {
		apply Apply
		want  string
	}{
		"was never begun":                {Apply{Refusal: "invalid"}, "gone"},
		"was turned down":                {Apply{Action: "create", Refusal: "no", Watched: true, Exchanges: post(400, "")}, "gone"},
		"was redirected, then failed":    {Apply{Action: "create", Refusal: "no", Watched: true, Exchanges: append(post(307, ""), post(400, "")...)}, "gone"},
		"was turned down, unwatched":     {Apply{Action: "create", Refusal: "size must be below 500"}, "unwatched"},
		"got a 500":                      {Apply{Action: "create", Refusal: "no", Watched: true, Exchanges: post(500, "")}, "stray"},
		"got no answer":                  {Apply{Action: "create", Refusal: "no", Watched: true, Exchanges: post(0, "")}, "stray"},
		"got a 500, unwatched":           {Apply{Action: "create", Refusal: "unexpected status 500"}, "stray"},
		"was cut short, unwatched":       {Apply{Action: "create", Cut: "the provider crashed"}, "stray"},
		"failed after it learned its id": {Apply{Action: "create", Refusal: "no", Watched: true, Exchanges: post(201, `{"id": "2"}`)}, "rescued 2"},
	} {
		var l Ledger
		l.Applied(l.Open("u1", ""), Apply{Action: "create", State: state("1"), Exchanges: post(201, `{"id": "1"}`)})
		o := l.Open("u2", "")
		l.Applied(o, c.apply)
		l.Retire(o)
		got := "gone"
		switch {
		case l.Holds(o):
			got = "rescued " + o.State[0].ID()
		case len(l.Strays) > 0:
			got = "stray"
		case l.Unwatched > 0:
			got = "unwatched"
		}
		if got != c.want {
			t.Errorf("a Create that %s: %s, want %s", name, got, c.want)
		}
	}
}

func TestNotFoundIsBelievedOnlyOfWhatWasSeenOrAfterTheLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Ledger
		seen, unseen, unconfirmed := l.Open("u1", ""), l.Open("u2", ""), l.Open("u3", "")
		for _, o := range []*Object{seen, unseen, unconfirmed} {
			if l.Applied(o, Apply{Action: "create", State: state(o.Unique)}); o == seen {
				o.Found()
			}
			l.Destroyed(o, Apply{})
			l.Missing(o, time.Now())
		}
		if l.Holds(seen) || !l.Holds(unseen) || unseen.Wait() != Lag {
			t.Fatalf("%d objects are held, want the two that no Read has found", l.Count())
		}
		time.Sleep(Lag)
		l.Missing(unseen, time.Now())
		if l.Close(); len(l.Strays) != 1 || !strings.Contains(l.Strays[0], "u3") {
			t.Errorf("the strays are %q, want only u3", l.Strays)
		}
	})
}

func TestObjectThatIsMadeAgainKeepsItsEntry(t *testing.T) {
	var l Ledger
	o := l.Open("u1", "")
	l.Applied(o, Apply{Action: "create", State: state("1")})
	if former := l.Applied(o, Apply{Action: "update", State: state("1")}); former != nil {
		t.Error("an update has made a second entry")
	}
	if former := l.Applied(o, Apply{Action: "create", State: state("2")}); former == nil || former.Last[0].ID() != "1" || l.Count() != 2 {
		t.Errorf("the first object is forgotten: %+v", former)
	}
}

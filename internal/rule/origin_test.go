package rule

import (
	"testing"

	"github.com/providerkit/providerkit/internal/record"
)

func TestOrigin(t *testing.T) {
	created := record.Record{Created: true}
	for name, row := range map[string]struct {
		History
		want Origin
	}{
		"no prior state":                    {History{Creating: true, Absent: true}, NewResource},
		"an element that the plan adds":     {History{Absent: true, Record: record.Record{Imported: true}}, NewElement},
		"an element that Read meets":        {History{Absent: true, Reading: true, Record: created}, Found},
		"one that it met earlier":           {History{Record: created, Entry: record.Entry{Found: true}}, Found},
		"the first Read of an import":       {History{Absent: true, Reading: true, Record: record.Record{Imported: true}}, Imported},
		"an import that the rule noted":     {History{Entry: record.Entry{Imported: true}}, Imported},
		"a record that cannot be read":      {History{Damaged: true}, Damaged},
		"a wrapped Create":                  {History{Record: created}, Created},
		"one that lacked this rule":         {History{Record: created, Later: true}, Unrecorded},
		"a move":                            {History{Record: record.Record{Moved: true}}, Moved},
		"no record, which is not an import": {History{}, Unrecorded},
	} {
		if got := row.Origin(); got != row.want {
			t.Errorf("%s: got origin %d, want %d", name, got, row.want)
		}
	}
}

package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// A Database is an object of /v1/databases, or a request for one.
type Database struct {
	ID          string            `json:"id,omitempty"`
	Category    string            `json:"category"`
	Description string            `json:"description"`
	Performance string            `json:"performance,omitempty"`
	SizeGB      int64             `json:"size_gb,omitempty"`
	Version     string            `json:"version,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
}

// Databases overrides requests. The category "analytics" always gets high
// performance, sizes are rounded up to a multiple of 8 and never shrink, a
// version gets its patch number, and a new database gets the label "zone".
type Databases struct{ shelf[Database] }

func newDatabases(mux *http.ServeMux) *Databases {
	d := &Databases{shelf[Database]{
		decide: decideDatabase,
		show: func(id string, db Database) any {
			db.ID = id
			return db
		},
	}}
	d.serve(mux, http.MethodPut, "/v1/databases", "db")
	return d
}

func decideDatabase(old *Database, db Database) (Database, error) {
	if old == nil {
		old = &Database{SizeGB: 8, Version: "8.0"}
		if db.Labels == nil {
			db.Labels = map[string]string{}
		}
		db.Labels["zone"] = "north"
	}

	if db.Performance = cmp.Or(db.Performance, "low"); db.Category == "analytics" {
		db.Performance = "high"
	}
	if db.Version = cmp.Or(db.Version, old.Version); strings.Count(db.Version, ".") == 1 {
		db.Version += ".35"
	}
	asked := cmp.Or(db.SizeGB, old.SizeGB)
	db.SizeGB = (asked + 7) / 8 * 8

	switch {
	case db.Category == "":
		return db, errors.New("category is required")
	case db.SizeGB < old.SizeGB:
		return db, fmt.Errorf("size_gb cannot shrink from %d to %d", old.SizeGB, asked)
	}
	return db, nil
}

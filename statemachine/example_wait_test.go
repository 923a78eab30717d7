package statemachine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

type Database struct{ Status, Message string }

var databases = statemachine.Machine[*Database, string]{
	Status:    func(db *Database) string { return db.Status },
	Stable:    []string{"available", "stopped"},
	Transient: map[string]string{"rebooting": "available"},
	Removing:  []string{"deleting"},
	Failed:    []string{"failed"},
	Reason:    func(db *Database) string { return db.Message },
}

func getDatabase(client *http.Client, url string) statemachine.Getter[*Database] {
	return func(ctx context.Context) (*Database, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		resp, err := client.Do(req)
		if err != nil {
			return nil, statemachine.Retryable(err) // The next poll may get through.
		}
		defer resp.Body.Close()
		if err := statemachine.FromHTTP(nil, resp); err != nil {
			return nil, err
		}
		db := new(Database)
		return db, json.NewDecoder(resp.Body).Decode(db)
	}
}

// This waits for a new database, behind an API that does not show it at once.
func Example() {
	var polls atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if polls.Add(1) == 1 {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"status": "available"}`)
	}))
	defer api.Close()
	ctx, client, url := context.Background(), &http.Client{Timeout: 30 * time.Second}, api.URL+"/databases/orders"

	wait, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	db, err := databases.WaitFor(wait, getDatabase(client, url), "available")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(db.Status)
	// Output: available
}

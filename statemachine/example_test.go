package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/statemachine"
)

// Just after an update, an API may still show the object as it was.
func ExampleMachine_Until() {
	type Database struct {
		Status string
		SizeGB int
	}
	databases := statemachine.Machine[Database, string]{Status: func(db Database) string { return db.Status }}
	answers := []Database{{"available", 10}, {"available", 20}}
	get := func(context.Context) (db Database, err error) {
		db, answers = answers[0], answers[1:]
		return db, nil
	}
	ctx := context.Background()

	db, err := databases.Until(ctx, get, func(db Database) bool {
		return db.Status == "available" && db.SizeGB == 20
	})
	fmt.Println(db.Status, db.SizeGB, err)
	// Output: available 20 <nil>
}

func ExampleMachine_Read() {
	type Database struct{ Status string }
	databases := statemachine.Machine[Database, string]{
		Status:    func(db Database) string { return db.Status },
		Stable:    []string{"available"},
		Transient: map[string]string{"rebooting": "available"},
		Removing:  []string{"deleting"},
	}

	for _, answer := range []Database{{"rebooting"}, {"deleting"}} {
		db, status, err := databases.Read(context.Background(), func(context.Context) (Database, error) { return answer, nil })
		switch {
		case errors.Is(err, statemachine.ErrNotFound): // A resource calls resp.State.RemoveResource here.
			fmt.Println(db.Status, "reads as gone")
		case err != nil:
			fmt.Println(err)
		default:
			fmt.Println(db.Status, "reads as", status)
		}
	}
	// Output:
	// rebooting reads as available
	// deleting reads as gone
}

// The API refuses to add a user while the database is busy with another change.
func ExampleMachine_WhenSettled() {
	type Database struct{ Status string }
	databases := statemachine.Machine[Database, string]{
		Status: func(db Database) string { return db.Status },
		Stable: []string{"available"},
	}
	answers := []Database{{"modifying"}, {"available"}}
	get := func(context.Context) (db Database, err error) {
		db, answers = answers[0], answers[1:]
		return db, nil
	}

	_, err := databases.WhenSettled(context.Background(), get, func(_ context.Context, db Database) error {
		fmt.Println("add a user, while", db.Status)
		return nil // If another change got in first, return statemachine.Retryable(err).
	})
	fmt.Println(err)
	// Output:
	// add a user, while available
	// <nil>
}

// The API deletes only a server that is stopped.
func ExampleMachine_Drive() {
	type Server struct{ Status string }
	servers := statemachine.Machine[*Server, string]{Status: func(s *Server) string { return s.Status }}
	remote := &Server{"running"}
	get := func(context.Context) (*Server, error) {
		if remote == nil {
			return nil, statemachine.ErrNotFound
		}
		return remote, nil
	}
	stop := func(context.Context, *Server) error { fmt.Println("stop"); remote = &Server{"stopped"}; return nil }
	remove := func(context.Context, *Server) error { fmt.Println("delete"); remote = nil; return nil }

	_, err := servers.Drive(context.Background(), get, statemachine.Goal[*Server, string]{
		Gone: true,
		Actions: []statemachine.Action[*Server, string]{
			{Name: "stop", From: []string{"running"}, Do: stop},
			{Name: "delete", From: []string{"stopped"}, Do: remove},
		},
	})
	fmt.Println(err)
	// Output:
	// stop
	// delete
	// <nil>
}

func ExampleStates() {
	type Server struct{ Status string }
	remote := Server{"running"}
	get := func(context.Context) (Server, error) { return remote, nil }
	start := func(context.Context, Server) error { remote.Status = "running"; return nil }
	stop := func(context.Context, Server) error { remote.Status = "stopped"; return nil }

	type (
		goal   = statemachine.Goal[Server, string]
		action = statemachine.Action[Server, string]
	)
	states := statemachine.States[Server, string]{
		Machine: statemachine.Machine[Server, string]{
			Status:    func(s Server) string { return s.Status },
			Stable:    []string{"running", "stopped"},
			Transient: map[string]string{"rebooting": "running"},
		},
		Default: "on",
		Values: []statemachine.State[Server, string]{{
			Name: "on", Description: "accepts connections",
			Goal: goal{Want: []string{"running"}, Actions: []action{{Name: "start", From: []string{"stopped"}, Do: start}}},
		}, {
			Name: "off", Description: "keeps only its disk",
			Goal: goal{Want: []string{"stopped"}, Actions: []action{{Name: "stop", From: []string{"running"}, Do: stop}}},
		}},
	}
	attributes := map[string]schema.Attribute{"state": states.StateAttribute(), "status": states.StatusAttribute()}
	fmt.Println(attributes["state"].GetDescription())

	// Create, Read and Update each store seen.State and seen.Status.
	ctx, on, off := context.Background(), types.StringValue("on"), types.StringValue("off")
	seen, err := states.Create(ctx, get, off)
	fmt.Println("create:", seen.State, seen.Status, err)
	seen, err = states.Update(ctx, get, seen.State, on)
	fmt.Println("update:", seen.State, seen.Status, err)
	remote.Status = "rebooting"
	seen, err = states.Read(ctx, get, seen.State)
	fmt.Println("read:", seen.State, seen.Status, err)
	// Output:
	// The state to keep the object in. Defaults to "on".
	//
	//   - "on": accepts connections
	//   - "off": keeps only its disk
	// create: "off" "stopped" <nil>
	// update: "on" "running" <nil>
	// read: "on" "rebooting" <nil>
}

func ExamplePoller() {
	type Database struct{ Status string }
	databases := statemachine.Machine[Database, string]{Status: func(db Database) string { return db.Status }}
	describe := func(_ context.Context, ids []string) (map[string]Database, error) {
		found := map[string]Database{}
		for _, id := range ids {
			found[id] = Database{"available"}
		}
		return found, nil
	}

	// The provider makes these once, in Configure.
	poller := &statemachine.Poller[string, Database]{List: describe}
	creating := databases
	creating.Learned = new(statemachine.Durations)

	// The CLI runs several Creates at once.
	ctx := context.Background()
	var creates sync.WaitGroup
	for _, id := range []string{"orders", "users", "stock"} {
		creates.Go(func() {
			db, err := creating.WaitFor(ctx, poller.Get(id), "available")
			fmt.Println(id, db.Status, err)
		})
	}
	creates.Wait()
	// Unordered output:
	// orders available <nil>
	// users available <nil>
	// stock available <nil>
}

// A new role takes a while to spread, and until then the API refuses to use it.
func ExampleRetry() {
	errRoleUnknown := errors.New("400: the role cannot be assumed")
	refusals := 1
	createFunction := func(context.Context) (string, error) {
		if refusals--; refusals >= 0 {
			return "", errRoleUnknown
		}
		return "fn-1", nil
	}
	ctx := context.Background()

	wait, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	id, err := statemachine.Retry(wait, func(ctx context.Context) (string, error) {
		id, err := createFunction(ctx)
		if errors.Is(err, errRoleUnknown) {
			return "", statemachine.Retryable(err)
		}
		return id, err
	})
	fmt.Println(id, err)
	// Output: fn-1 <nil>
}

// Each rule is a resource, but the API can only write a firewall's whole list.
func ExampleLocks() {
	remote := map[string][]int{}
	readPorts := func(ctx context.Context, firewall string) ([]int, error) { return remote[firewall], ctx.Err() }
	writePorts := func(ctx context.Context, firewall string, ports []int) error {
		remote[firewall] = ports
		return ctx.Err()
	}

	var firewalls statemachine.Locks[string] // One for the provider, shared by its resources.
	addRule := func(ctx context.Context, firewall string, port int) error {
		unlock, err := firewalls.Lock(ctx, firewall)
		if err != nil {
			return err
		}
		defer unlock()
		ports, err := readPorts(ctx, firewall)
		if err != nil {
			return err
		}
		return writePorts(ctx, firewall, append(ports, port))
	}

	var creates sync.WaitGroup
	for port := 8000; port < 8010; port++ {
		creates.Go(func() {
			if err := addRule(context.Background(), "web", port); err != nil {
				fmt.Println(err)
			}
		})
	}
	creates.Wait()
	fmt.Println(len(remote["web"]), "rules")
	// Output: 10 rules
}

func ExampleRequestedDelay() {
	header := http.Header{}
	header.Set("Retry-After", "60")
	fmt.Println(statemachine.RequestedDelay(header))
	// Output: 1m0s
}

func ExampleDiagnostic() {
	type Database struct{ Status, Message string }
	databases := statemachine.Machine[Database, string]{
		Status: func(db Database) string { return db.Status },
		Failed: []string{"failed"},
		Reason: func(db Database) string { return db.Message },
	}
	get := func(context.Context) (Database, error) { return Database{"failed", "no capacity in this zone"}, nil }
	_, err := databases.WaitFor(context.Background(), get, "available")

	// A resource passes this to resp.Diagnostics.Append.
	fmt.Println(statemachine.Diagnostic(`database "orders"`, err).Summary())

	var wait *statemachine.Error
	if errors.As(err, &wait) && errors.Is(err, statemachine.ErrFailed) {
		fmt.Printf("awaited %s, saw %q: %s\n", wait.Awaited, wait.Seen[0].Status, wait.Reason)
	}
	// Output:
	// Object Failed
	// awaited status "available", saw "failed": no capacity in this zone
}

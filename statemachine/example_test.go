package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/statemachine"
)

type Database struct {
	Status, Message string
	SizeGB          int
}

var databases = statemachine.Machine[*Database, string]{
	Status:    func(d *Database) string { return d.Status },
	Stable:    []string{"available", "stopped"},
	Transient: map[string]string{"rebooting": "available"}, // what it stands for meanwhile
	Removing:  []string{"deleting"},
	Failed:    []string{"failed"},
	Reason:    func(d *Database) string { return d.Message },

	// This keeps the examples quick. A provider would leave it unset.
	BackOff: func() backoff.BackOff { return backoff.NewConstantBackOff(time.Millisecond) },
}

// api stands in for a client. It gives these answers in turn, and then a 404.
func api(answers ...Database) statemachine.Getter[*Database] {
	return func(context.Context) (*Database, error) {
		if len(answers) == 0 {
			return nil, statemachine.ErrNotFound
		}
		next := &answers[0]
		answers = answers[1:]
		return next, nil
	}
}

func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	get := api(Database{Status: "creating"}, Database{Status: "backing-up"}, Database{Status: "available"})

	// A copy tunes one wait.
	creating := databases
	creating.Progress = func(_ context.Context, db *Database, _ time.Duration) { fmt.Println("saw", db.Status) }

	db, err := creating.WaitFor(ctx, get, "available")
	fmt.Println(db.Status, err)
	// Output:
	// saw creating
	// saw backing-up
	// saw available
	// available <nil>
}

// Just after an update, an API may still show the object as it was.
func ExampleMachine_Until() {
	ctx := context.Background()
	get := api(Database{Status: "available", SizeGB: 10}, Database{Status: "resizing", SizeGB: 20}, Database{Status: "available", SizeGB: 20})

	db, err := databases.Until(ctx, get, func(db *Database) bool {
		return db.Status == "available" && db.SizeGB == 20
	})
	fmt.Println(db.Status, db.SizeGB, err)
	// Output: available 20 <nil>
}

func ExampleMachine_WaitGone() {
	get := api(Database{Status: "failed"}, Database{Status: "deleting"})
	fmt.Println(databases.WaitGone(context.Background(), get))
	// Output: <nil>
}

func ExampleMachine_Read() {
	ctx := context.Background()

	db, status, _ := databases.Read(ctx, api(Database{Status: "rebooting"}))
	fmt.Println(db.Status, "reads as", status)

	db, _, err := databases.Read(ctx, api(Database{Status: "deleting"}))
	if errors.Is(err, statemachine.ErrNotFound) { // A resource calls resp.State.RemoveResource here.
		fmt.Println(db.Status, "reads as gone")
	}
	// Output:
	// rebooting reads as available
	// deleting reads as gone
}

// Two resources see the database available, and the other's request arrives first.
func ExampleMachine_WhenSettled() {
	get := api(Database{Status: "available"}, Database{Status: "modifying"}, Database{Status: "available"})
	refusals := []error{errors.New("409: another change is in progress"), nil}

	_, err := databases.WhenSettled(context.Background(), get, func(context.Context, *Database) error {
		err := refusals[0]
		refusals = refusals[1:]
		fmt.Println("add a user:", err)
		return statemachine.Retryable(err)
	})
	fmt.Println(err)
	// Output:
	// add a user: 409: another change is in progress
	// add a user: <nil>
	// <nil>
}

func ExampleMachine_Drive() {
	get := api(Database{Status: "rebooting"}, Database{Status: "available"}, Database{Status: "stopping"}, Database{Status: "stopped"})
	stop := func(_ context.Context, db *Database) error {
		fmt.Println("stop, while", db.Status)
		return nil
	}

	db, err := databases.Drive(context.Background(), get, statemachine.Goal[*Database, string]{
		Want:    []string{"stopped"},
		Actions: []statemachine.Action[*Database, string]{{Name: "stop", From: []string{"available"}, Do: stop}},
	})
	fmt.Println(db.Status, err)
	// Output:
	// stop, while available
	// stopped <nil>
}

func ExampleStates() {
	type (
		goal   = statemachine.Goal[*Database, string]
		action = statemachine.Action[*Database, string]
	)
	start := action{Name: "start", From: []string{"stopped"}, Do: func(context.Context, *Database) error { return nil }}
	stop := action{Name: "stop", From: []string{"available"}, Do: func(context.Context, *Database) error { return nil }}
	states := statemachine.States[*Database, string]{
		Machine: databases,
		Default: "on",
		Values: []statemachine.State[*Database, string]{
			{Name: "on", Description: "accepts connections", Goal: goal{Want: []string{"available"}, Actions: []action{start}}},
			{Name: "off", Description: "keeps only its disk", Goal: goal{Want: []string{"stopped"}, Actions: []action{stop}}},
		},
	}

	// In Schema:
	attributes := map[string]schema.Attribute{"state": states.StateAttribute(), "status": states.StatusAttribute()}
	fmt.Println(attributes["state"].GetDescription())

	// In Create, Read and Update, store seen.State and seen.Status.
	ctx, on, off := context.Background(), types.StringValue("on"), types.StringValue("off")
	seen, err := states.Create(ctx, api(Database{Status: "creating"}, Database{Status: "available"}), on)
	fmt.Println("create:", seen.State, seen.Status, err)
	seen, err = states.Read(ctx, api(Database{Status: "rebooting"}), seen.State)
	fmt.Println("read:", seen.State, seen.Status, err)
	seen, err = states.Update(ctx, api(Database{Status: "available"}, Database{Status: "stopped"}), seen.State, off)
	fmt.Println("update:", seen.State, seen.Status, err)
	// Output:
	// The state to keep the object in. Defaults to "on".
	//
	//   - "on": accepts connections
	//   - "off": keeps only its disk
	// create: "on" "available" <nil>
	// read: "on" "rebooting" <nil>
	// update: "off" "stopped" <nil>
}

func ExamplePoller() {
	ctx := context.Background()
	describe := func(_ context.Context, ids []string) (map[string]*Database, error) {
		found := map[string]*Database{}
		for _, id := range ids {
			found[id] = &Database{Status: "available"}
		}
		return found, nil
	}

	// In the provider's Configure:
	poller := &statemachine.Poller[string, *Database]{List: describe}

	// In each resource's Create, which the CLI runs concurrently:
	var creates sync.WaitGroup
	for _, id := range []string{"orders", "users", "stock"} {
		creates.Go(func() {
			db, err := databases.WaitFor(ctx, poller.Get(id), "available")
			fmt.Println(id, db.Status, err)
		})
	}
	creates.Wait()
	// Unordered output:
	// orders available <nil>
	// users available <nil>
	// stock available <nil>
}

func ExampleFromHTTP() {
	codes := []int{http.StatusServiceUnavailable, http.StatusNotFound, http.StatusForbidden}
	get := func(context.Context) (*Database, error) {
		// A client would return these two.
		resp, err := &http.Response{StatusCode: codes[0]}, errors.New(http.StatusText(codes[0]))
		codes = codes[1:]
		return nil, statemachine.FromHTTP(err, resp)
	}

	// The first two are ridden out.
	_, err := databases.WaitFor(context.Background(), get, "available")
	var wait *statemachine.Error
	if errors.As(err, &wait) {
		fmt.Println(wait.Err)
	}
	// Output: Forbidden
}

func ExampleDiagnostic() {
	get := api(Database{Status: "creating"}, Database{Status: "failed", Message: "no capacity in this zone"})
	_, err := databases.WaitFor(context.Background(), get, "available")

	fmt.Println(statemachine.Diagnostic(`database "orders"`, err).Summary())
	var wait *statemachine.Error
	if errors.As(err, &wait) && errors.Is(err, statemachine.ErrFailed) {
		fmt.Printf("awaited %s, saw %s and %s: %s\n", wait.Awaited, wait.Seen[0].Status, wait.Seen[1].Status, wait.Reason)
	}
	// Output:
	// Object Failed
	// awaited status "available", saw creating and failed: no capacity in this zone
}

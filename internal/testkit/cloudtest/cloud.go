// Package cloudtest is an imaginary API with a provider for it, on which the
// rules are tested under a real CLI. A test gives it a schema and its habits.
package cloudtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// An Object is a request, an answer or a stored object, as JSON would decode it.
// A null or unknown attribute is an absent field.
type Object = map[string]any

// Private is the framework's private state, whose type cannot be named.
type Private interface {
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Bare is a [Cloud.Wrap] for a release from before the library.
func Bare(factory func() resource.Resource) func() resource.Resource { return factory }

// A Fault is a way for a write to fail.
type Fault int

// The faults. With SavedPlan the resource stores its plan, and any write-only
// values, before it calls the API, as careless ones do.
const (
	BeforeWrite Fault = 1 << iota
	AfterWrite
	SavedPlan
)

// A Style is a way to write an Update.
type Style int

// The styles. Under the last two the API keeps each field that a request lacks, and
// clears one that is nil.
const (
	SendsPlan       Style = iota // It sends req.Plan.
	SendsPlanToSend              // It sends what planmodifiers.PlanToSend returns.
	SendsDifference              // It sends the attributes in which req.Plan differs from req.State.
	SendsChanged                 // It sends those that planmodifiers.Changed names.
)

// Outage is the text of the error that a [Fault] causes.
const Outage = "the API is down"

// A Cloud serves the resource type kit_thing, which has the given attributes, an
// id that is kept, and an etag that each write changes.
type Cloud struct {
	Attributes map[string]schema.Attribute
	Blocks     map[string]schema.Block
	Style      Style
	// Write changes the stored object, once the request's fields are copied into it.
	// The previous one is empty on create.
	Write func(stored, previous, request Object)
	// Answer changes a copy of the stored object into what the API returns.
	Answer func(Object)
	// Generated lists the attributes that Update asks for anew when they are
	// unknown in the plan, by a true "generate_NAME" field in the request.
	Generated  []string
	ModifyPlan func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	// AfterRead runs at the end of the resource's Read, with the API's answer.
	AfterRead func(context.Context, Object, *resource.ReadResponse)
	// Wrap takes the place of providerkit.Wrap.
	Wrap func(func() resource.Resource) func() resource.Resource
	// Secrets takes the place of writeonly.Get, as in a release without rules. It copies
	// what it wants sent from the configuration to the request. On create, prior is nil.
	Secrets func(config, prior, request Object)
	// Stores runs at the end of a Create or Update that worked.
	Stores func(ctx context.Context, request Object, private Private)

	mu       sync.Mutex
	objects  map[string]Object
	created  int
	etags    int
	requests []Object
	fault    Fault
}

// Fail makes the next write fail.
func (c *Cloud) Fail(f Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault = f
}

// Requests returns the writes that reached the API since it was last called.
func (c *Cloud) Requests() []Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests := c.requests
	c.requests = nil
	return requests
}

// Seed creates an object outside Terraform, and returns its id.
func (c *Cloud) Seed(request Object) string {
	answer, _ := c.write("", request)
	c.Requests()
	return fmt.Sprint(answer["id"])
}

// Edit changes the object with this id as a person at the console would.
func (c *Cloud) Edit(id string, edit func(Object)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(c.objects[id])
}

// Stored returns a copy of the object with this id, secrets and all, or nil.
func (c *Cloud) Stored(id string) Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return clone(c.objects[id])
}

// IDs returns the ids of the objects that exist. They count up from "1".
func (c *Cloud) IDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.objects))
}

func (c *Cloud) pendingFault() Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fault
}

// write creates an object if id is empty. With AfterWrite it gives both an answer and an error.
func (c *Cloud) write(id string, request Object) (Object, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fault := c.fault
	if c.fault = 0; fault&BeforeWrite != 0 {
		return nil, errors.New(Outage)
	}
	c.requests = append(c.requests, request)

	previous, stored := c.objects[id], clone(request)
	if c.Style >= SendsDifference {
		for name, field := range clone(previous) {
			if _, sent := request[name]; !sent {
				stored[name] = field
			}
		}
	}
	if id == "" {
		c.created++
		id = fmt.Sprint(c.created)
	}
	c.etags++
	stored["id"], stored["etag"] = id, fmt.Sprint("etag-", c.etags)
	if c.Write != nil {
		c.Write(stored, clone(previous), request)
	}
	if c.objects == nil {
		c.objects = map[string]Object{}
	}
	c.objects[id] = stored
	if fault&AfterWrite != 0 {
		return c.answer(stored), errors.New(Outage)
	}
	return c.answer(stored), nil
}

func (c *Cloud) read(id string) Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answer(c.objects[id])
}

// Remove deletes the object with this id.
func (c *Cloud) Remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.objects, id)
}

func (c *Cloud) answer(stored Object) Object {
	answer := clone(stored)
	if answer != nil && c.Answer != nil {
		c.Answer(answer)
	}
	return answer
}

// Keep is a habit for [Cloud.Write]: the named fields stay as they were if the
// request lacks them.
func Keep(stored, previous Object, names ...string) {
	for _, name := range names {
		if stored[name] == nil && previous[name] != nil {
			stored[name] = previous[name]
		}
	}
}

// Objects returns the objects in a list or set.
func Objects(list any) (objects []Object) {
	elements, _ := list.([]any)
	for _, e := range elements {
		if o, ok := e.(Object); ok {
			objects = append(objects, o)
		}
	}
	return objects
}

// Named returns the object in a list or set whose "name" is name, or nil.
func Named(list, name any) Object {
	for _, o := range Objects(list) {
		if o["name"] == name {
			return o
		}
	}
	return nil
}

package providerkit

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// forwarded has a field for each interface that the wrapper passes on.
type forwarded struct {
	resource.Resource
	resource.ResourceWithConfigure
	resource.ResourceWithConfigValidators
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeIdentity
	resource.ResourceWithUpgradeState
	resource.ResourceWithValidateConfig
}

// knownTypes returns the types of the framework's resource package that the
// forwarded interfaces mention, however indirectly.
var knownTypes = sync.OnceValue(func() map[reflect.Type]bool {
	known := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if known[t] {
			return
		}
		known[t] = true
		switch t.Kind() {
		case reflect.Struct:
			for i := range t.NumField() {
				eachResourceType(t.Field(i).Type, visit)
			}
		case reflect.Interface:
			for i := range t.NumMethod() {
				eachResourceType(t.Method(i).Type, visit)
			}
		}
	}
	visit(reflect.TypeFor[forwarded]())
	return known
})

// unforwarded finds the methods of r that belong to an interface which a later
// framework added. The framework looks for those on the wrapper, so without this
// check they would silently never be called.
func unforwarded(r resource.Resource, knownTypes func() map[reflect.Type]bool) (problems []error) {
	t := reflect.TypeOf(r)
	if t.NumMethod() == forwardedMethods(r) { // Reflection on each method would slow every run of a large provider.
		return nil
	}
	known := knownTypes()
	for i := range t.NumMethod() {
		method := t.Method(i)
		var stranger reflect.Type
		eachResourceType(method.Type, func(t reflect.Type) {
			if !known[t] {
				stranger = t
			}
		})
		if stranger != nil {
			problems = append(problems, fmt.Errorf("the method %s uses %s, which providerkit.Wrap does not know and cannot forward: "+
				"upgrade providerkit, or unexport the method if the framework is not meant to call it", method.Name, stranger))
		}
	}
	return problems
}

// forwardedMethods counts the methods of r that the wrapper passes on or uses.
func forwardedMethods(r resource.Resource) int {
	return reflect.TypeFor[resource.Resource]().NumMethod() +
		has[resource.ResourceWithConfigure](r) + has[resource.ResourceWithConfigValidators](r) + has[resource.ResourceWithIdentity](r) +
		has[resource.ResourceWithImportState](r) + has[resource.ResourceWithModifyPlan](r) + has[resource.ResourceWithMoveState](r) +
		has[resource.ResourceWithUpgradeIdentity](r) + has[resource.ResourceWithUpgradeState](r) + has[resource.ResourceWithValidateConfig](r) +
		has[ResourceWithIDTemplates](r) + has[ResourceWithDefaultTimeouts](r)
}

func has[I resource.Resource](r resource.Resource) int {
	if _, ok := r.(I); ok {
		return 1
	}
	return 0
}

// eachResourceType visits the types of the framework's resource package that t
// is spelled with.
func eachResourceType(t reflect.Type, visit func(reflect.Type)) {
	switch kind := t.Kind(); {
	case t.PkgPath() == reflect.TypeFor[resource.Resource]().PkgPath():
		visit(t)
	case t.Name() != "":
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		eachResourceType(t.Elem(), visit)
	case kind == reflect.Func:
		for i := range t.NumIn() {
			eachResourceType(t.In(i), visit)
		}
		for i := range t.NumOut() {
			eachResourceType(t.Out(i), visit)
		}
	}
}

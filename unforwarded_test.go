package providerkit

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

type withHelpers struct{ resource.ResourceWithMoveState }

func (withHelpers) Store(*tfsdk.State, *resource.Deferred) diag.Diagnostics { return nil }

func TestMethodOfAnUnknownInterfaceIsAnError(t *testing.T) {
	if problems := unforwarded(withHelpers{}, knownTypes); problems != nil {
		t.Errorf("known methods and the author's own are refused: %v", problems)
	}

	// To a release from before the framework had moves, MoveState is from the future.
	older := maps.Clone(knownTypes())
	delete(older, reflect.TypeFor[resource.StateMover]())
	if got := fmt.Sprint(unforwarded(withHelpers{}, func() map[reflect.Type]bool { return older })); !strings.Contains(got, "the method MoveState uses resource.StateMover") {
		t.Errorf("got %s", got)
	}
}

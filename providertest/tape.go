package providertest

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/hashicorp/terraform-plugin-log/tfsdklogtest"

	"github.com/providerkit/providerkit/internal/nolog"
)

// A call is a protocol method and the type or function that it concerns, if any.
type call struct{ method, typeName string }

func (c call) String() string {
	if c.typeName == "" {
		return c.method
	}
	return c.method + " of " + c.typeName
}

// A place is where something that a provider gives out ends up.
type place string

const (
	inState        place = "state"
	inPlan         place = "planned state"
	inIdentity     place = "identity"
	inPrivate      place = "private state"
	inConfig       place = "generated configuration"
	inDiagnostic   place = "diagnostics"
	inMessage      place = "messages"
	inProviderLog  place = "provider's log"
	inFrameworkLog place = "framework's log"
)

// printed reports whether people read the place, as opposed to Terraform storing it.
func (p place) printed() bool {
	return p == inDiagnostic || p == inMessage || p == inProviderLog || p == inFrameworkLog
}

// fieldPlaces gives the place of a response's field by its name, which the
// protocol uses alike in all its methods. The Result of an ephemeral resource or
// a function is left out: handing over a secret is what it is for.
var fieldPlaces = map[string]place{
	"State": inState, "NewState": inState, "UpgradedState": inState, "TargetState": inState, "Resource": inState,
	"PlannedState": inPlan,
	"Identity":     inIdentity, "NewIdentity": inIdentity, "PlannedIdentity": inIdentity,
	"UpgradedIdentity": inIdentity, "TargetIdentity": inIdentity,
	"Private": inPrivate, "PlannedPrivate": inPrivate, "TargetPrivate": inPrivate,
	"Config":      inConfig,
	"Diagnostics": inDiagnostic, "Error": inDiagnostic,
	"Message": inMessage, "DisplayName": inMessage,
}

// An output is one thing that the provider gave out.
type output struct {
	call  call
	place place
	data  string
}

type warning struct {
	call            call
	summary, detail string
}

// A tape holds what a recorder saw. Equal outputs are held once, so it grows
// with what is new and not with the number of calls.
type tape struct {
	mu      sync.Mutex
	outputs map[output]struct{}
	used    bool
	step    step
}

type step struct {
	calls    map[call]int
	warnings []warning
	used     bool
}

func newTape() *tape {
	return &tape{outputs: map[output]struct{}{}, step: step{calls: map[call]int{}}}
}

func (t *tape) beginStep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.step = step{calls: map[call]int{}}
}

// begin counts a call, and returns a context whose logs go on the tape.
func (t *tape) begin(ctx context.Context, c call) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.step.calls[c]++
	// A CLI asks for schemas even when the configuration never reaches the provider.
	if !strings.HasPrefix(c.method, "Get") {
		t.used, t.step.used = true, true
	}
	logged := tflogtest.RootLogger(nolog.Context(ctx), logWriter{ctx, t, c, inProviderLog})
	return tfsdklogtest.RootLogger(logged, logWriter{ctx, t, c, inFrameworkLog})
}

// A logWriter puts log entries on the tape, and passes them on to the log that
// TF_LOG controls.
type logWriter struct {
	outer context.Context
	tape  *tape
	call  call
	place place
}

func (w logWriter) Write(entry []byte) (int, error) {
	line := strings.TrimSpace(string(entry))
	w.tape.add(w.call, w.place, line)
	tflog.Trace(w.outer, line)
	return len(entry), nil
}

func (t *tape) add(c call, p place, data string) {
	if p == "" || data == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outputs[output{c, p, data}] = struct{}{}
}

// addResponse records a response, or an element of a stream.
func (t *tape) addResponse(c call, response any) { t.addValue(c, "", reflect.ValueOf(response)) }

func (t *tape) addValue(c call, p place, v reflect.Value) {
	if !v.IsValid() || !v.CanInterface() {
		return
	}
	switch value := v.Interface().(type) {
	case string:
		t.add(c, p, value)
	case []byte:
		t.add(c, p, string(value))
	case tfprotov6.Diagnostic:
		t.addDiagnostic(c, value)
	default:
		t.addParts(c, p, v)
	}
}

func (t *tape) addParts(c call, p place, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		t.addValue(c, p, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			t.addValue(c, p, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			inner, named := fieldPlaces[v.Type().Field(i).Name]
			if !named {
				inner = p
			}
			t.addValue(c, inner, v.Field(i))
		}
	}
}

func (t *tape) addDiagnostic(c call, d tfprotov6.Diagnostic) {
	t.add(c, inDiagnostic, d.Summary)
	t.add(c, inDiagnostic, d.Detail)
	if d.Attribute != nil {
		// The path of a set's element is its value.
		t.add(c, inDiagnostic, d.Attribute.String())
	}
	if d.Severity != tfprotov6.DiagnosticSeverityWarning {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if w := (warning{c, d.Summary, d.Detail}); !slices.Contains(t.step.warnings, w) {
		t.step.warnings = append(t.step.warnings, w)
	}
}

func (t *tape) warnings() (all []warning, used bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.step.warnings), t.step.used
}

func (t *tape) count(c call) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.step.calls[c]
}

func (t *tape) all() (outputs []output, used bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.outputs)), t.used
}

// Package nolog takes terraform-plugin-log's loggers out of a context.
package nolog

import (
	"context"
	"reflect"
	"strings"
)

// Context returns ctx without its loggers, their subsystems and the sink that a
// test server sets. Logging to it does nothing until a new root logger is set.
// Its deadline and its other values are those of ctx.
func Context(ctx context.Context) context.Context { return hidden{ctx} }

type hidden struct{ context.Context }

// Value goes by the package of the key, because terraform-plugin-log exports
// neither its keys nor a way to list subsystems or to remove a sink.
func (h hidden) Value(key any) any {
	if t := reflect.TypeOf(key); t != nil && strings.HasPrefix(t.PkgPath(), "github.com/hashicorp/terraform-plugin-log/") {
		return nil
	}
	return h.Context.Value(key)
}

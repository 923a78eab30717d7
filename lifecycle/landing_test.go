package lifecycle

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
)

func TestHowAReadStandsToAWrite(t *testing.T) {
	root, _, _ := schematree.Compile(schema.Schema{Attributes: map[string]schema.Attribute{"size": schema.Int64Attribute{Required: true}}})
	object := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"size": tftypes.Number}}
	seen := func(size int, p phase, version string) view {
		shown := tftypes.NewValue(object, map[string]tftypes.Value{"size": tftypes.NewValue(tftypes.Number, size)})
		return view{shown: shown, phase: p, version: version, mark: fmt.Sprint(size, p, version)}
	}
	var none view

	// Each write asks for size 2.
	for name, row := range map[string]struct {
		before, answer view
		sync           bool
		reads          []view
		want           verdict // of the last read
	}{
		"the answer's version":            {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, stable, "b")}},
		"the answer's version, overruled": {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(1, stable, "b")}},
		"the old version":                 {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(1, stable, "a")}, want: behind},
		"the old version, after the new":  {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, busy, "b"), seen(1, stable, "a")}, want: behind},
		"the old version, and no answer":  {before: seen(1, stable, "a"), reads: []view{seen(1, stable, "a")}, want: suspect},
		"a later version":                 {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, stable, "c")}},
		"another version, old values":     {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(1, stable, "z")}, want: suspect},
		"a later version, overruled":      {before: seen(1, stable, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, busy, "b"), seen(1, stable, "c")}},
		"a write that changed nothing":    {before: seen(2, stable, "a"), answer: seen(2, stable, "a"), reads: []view{seen(2, stable, "a")}},
		"the old failure":                 {before: seen(2, broken, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, broken, "a")}, want: behind},
		"a new failure":                   {before: seen(2, broken, "a"), answer: seen(2, busy, "b"), reads: []view{seen(2, broken, "c")}},

		"no versions: the new value":      {before: seen(1, stable, ""), reads: []view{seen(2, stable, "")}},
		"no versions: a third value":      {before: seen(1, stable, ""), reads: []view{seen(4, stable, "")}},
		"no versions: the old value":      {before: seen(1, stable, ""), answer: seen(2, stable, ""), sync: true, reads: []view{seen(1, stable, "")}, want: suspect},
		"no versions: answered as it was": {before: seen(1, stable, ""), answer: seen(1, stable, ""), sync: true, reads: []view{seen(1, stable, "")}},
		"no versions: not yet begun":      {before: seen(2, stable, ""), answer: seen(2, busy, ""), reads: []view{seen(2, stable, "")}, want: suspect},
		"no versions: begun and over":     {before: seen(2, stable, ""), answer: seen(2, busy, ""), reads: []view{seen(2, busy, ""), seen(2, stable, "")}},
		"no versions: the old failure":    {before: seen(2, broken, ""), reads: []view{seen(2, broken, "")}, want: suspect},
		"no versions: a second failure":   {before: seen(2, broken, ""), reads: []view{seen(2, busy, ""), seen(2, broken, "")}},
		"no versions: a first failure":    {before: seen(1, stable, ""), reads: []view{seen(1, broken, "")}},

		"a create":                       {before: none, reads: []view{seen(2, stable, "")}},
		"a create, and the last holder":  {before: none, reads: []view{seen(1, removing, "")}, want: suspect},
		"a create that someone reverses": {before: none, reads: []view{seen(2, busy, ""), seen(2, removing, "")}},
	} {
		l := landing{before: row.before, answer: row.answer, async: !row.sync, old: []string{row.before.mark}}
		if row.before.exists() && !row.before.shown.Equal(seen(2, stable, "").shown) {
			l.moving = root.Children
		}
		var got verdict
		for _, read := range row.reads {
			got = l.judge(read)
		}
		if got != row.want {
			t.Errorf("%s: got the verdict %d, want %d", name, got, row.want)
		}
	}
}

package planmodifiers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// members is a pair of collections, in which the user owns only some keys or elements.
type members interface {
	// additions names the planned members that the server did not have.
	additions(ctx context.Context, planned, baseline tftypes.Value) []string
	// claim adds to the request those of the server's members that are marked.
	claim(requested, remote tftypes.Value, marks string) tftypes.Value
}

// mark stands for a member in the record, in a bounded size. It is a stored format.
func mark(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:6])
}

func addMarks(marks string, names []string) string {
	all := strings.Fields(marks)
	for _, name := range names {
		all = append(all, mark(name))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

func marked(marks, name string) bool { return strings.Contains(marks, mark(name)) }

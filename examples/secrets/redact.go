package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// redact returns an error's text without the secrets, as they are or as JSON or
// Go quotes them. An API may repeat the request that it refuses.
func redact(err error, secrets ...string) string {
	var forms []string
	for _, s := range secrets {
		if s != "" {
			asJSON, _ := json.Marshal(s) // A string always encodes.
			asGo := strconv.Quote(s)
			forms = append(forms, s, string(asJSON[1:len(asJSON)-1]), asGo[1:len(asGo)-1])
		}
	}
	// The longest goes first, in case one secret begins with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "(redacted)")
	}
	return strings.NewReplacer(pairs...).Replace(err.Error())
}

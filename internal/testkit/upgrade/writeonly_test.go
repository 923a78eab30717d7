package upgrade

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/writeonly"
)

// The tokens are long enough for HighEntropy, which most stories have only to be quick.
const (
	firstToken  = "3f9d0c2a7b5e41c8a6d2"
	secondToken = "81be5a90c4d7f2e36b1c"
	setFirst    = `token_wo = "` + firstToken + `"`
	setSecond   = `token_wo = "` + secondToken + `"`
)

func sentToken(v any) object { return object{"token_wo": v} }

func writeOnly(rule writeonly.Rule) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{rule}}
}

// tracked returns a story of a token whose version the user may set or leave unset.
func tracked(name string, upgrade effect, opts ...writeonly.TrackOption) story {
	return story{
		name: name,
		schema: attributes{
			"token_wo": writeOnly(writeonly.TrackChanges("version", opts...)),
			"version":  schema.Int64Attribute{Optional: true, Computed: true},
		},
		config: setFirst,
		answer: sets("token_wo", nil),
		want:   course{upgrade: upgrade, edit: update(sentToken(nil))},
	}
}

func (s story) then(config string, later effect) story {
	s.laterConfig, s.want.later = config, later
	return s
}

func writeOnlyStories() []story {
	return slices.Concat(digestStories(), versionStories(), inheritStories(), companionStories())
}

// digestStories have no version that the user set, so nothing tells what the server has.
func digestStories() []story {
	quick, sendsOnce := writeonly.HighEntropy(), update(sentToken(firstToken))
	unset := tracked("TrackChanges, with no value", effect{})
	unset.config = ""
	watched := tracked("TrackChanges with DetectDrift", sendsOnce, writeonly.DetectDrift("changed_at"), quick)
	watched.schema["changed_at"], watched.answer = schema.StringAttribute{Computed: true}, func(o object) { o["token_wo"], o["changed_at"] = nil, "Monday" }
	return []story{
		tracked("TrackChanges", sendsOnce), unset, watched,
		tracked("TrackChanges with HighEntropy", sendsOnce, quick).then(setSecond, update(sentToken(secondToken))),
		tracked("TrackChanges with AssumeSent", update(sentToken(nil), "Secret Taken On Trust"), writeonly.AssumeSent(), quick).then(setSecond, update(sentToken(secondToken))),
		tracked("TrackChanges with ReplaceOnChange", sendsOnce, writeonly.ReplaceOnChange(), quick).then(setSecond, replace(sentToken(secondToken))),
	}
}

func versionStories() []story {
	const v1, v2 = setFirst + "\nversion = 1", setSecond + "\nversion = 2"
	versioned := func(name string, opts ...writeonly.TrackOption) story {
		s := tracked(name, effect{}, append(opts, writeonly.HighEntropy())...)
		s.config, s.was, s.watched = v1, attributes{"version": number()}, "version"
		return s
	}
	only := versioned("TrackChanges, with a version that is not Computed")
	only.schema["version"] = number()
	bumped := versioned("TrackChanges, with a version that changes in the same run")
	bumped.upgradeConfig, bumped.want.upgrade = v2, update(sentToken(secondToken)).spreading()
	return []story{
		only.then(v2, update(sentToken(secondToken)).spreading()),
		versioned("TrackChanges, with a version that the user set").then(v2, update(sentToken(secondToken)).spreading()),
		versioned("TrackChanges with ReplaceOnChange, and a version that the user set", writeonly.ReplaceOnChange()).then(v2, replace(sentToken(secondToken)).spreading()),
		bumped,
	}
}

// inheritStories start from a release that kept an unsalted digest, and counted the version itself.
func inheritStories() []story {
	digest := func(secret string) string { return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(secret))) }
	inherit := writeonly.Inherit("token_hash", func(stored []byte, secret string) bool { return string(stored) == digest(secret) })
	counted := func(name string, upgrade effect, opts ...writeonly.TrackOption) story {
		s := tracked(name, upgrade, append(opts, writeonly.HighEntropy())...)
		s.private, s.watched = map[string]string{"token_hash": digest(firstToken)}, "version"
		s.write = func(stored, previous, _ object) {
			if previous == nil {
				stored["version"] = 3.0
			}
		}
		return s
	}
	rotates := update(sentToken(secondToken)).spreading()
	rotated := counted("TrackChanges with Inherit and KeepVersion, rotated in the same run", rotates, inherit, writeonly.KeepVersion())
	rotated.upgradeConfig = setSecond
	// Without KeepVersion an automatic version is null, so the earlier release's count has to go.
	uncounted := counted("TrackChanges with Inherit, and a counted version", update(sentToken(nil)).spreading(), inherit)
	uncounted.want.edit = uncounted.want.edit.spreading()
	versionless := counted("TrackChanges with Inherit, and a version that is new", effect{}, inherit)
	versionless.was, versionless.write, versionless.watched = attributes{"version": nil}, nil, ""
	return []story{
		counted("TrackChanges with Inherit and KeepVersion", effect{}, inherit, writeonly.KeepVersion()).then(setSecond, rotates),
		counted("TrackChanges with KeepVersion", update(sentToken(firstToken)).spreading(), writeonly.KeepVersion()),
		rotated, uncounted, versionless,
	}
}

func companionStories() []story {
	ordinary := tracked("TrackChanges with Supersedes", effect{}, writeonly.Supersedes("token"), writeonly.ReplaceOnChange(), writeonly.HighEntropy())
	ordinary.schema["token"], ordinary.was = secret(), attributes{"token_wo": nil, "version": nil}
	ordinary.config = `token = "` + firstToken + `"`
	moved := ordinary
	moved.name, moved.upgradeConfig, moved.want.upgrade = ordinary.name+", moved over in the same run", setFirst, update(sentToken(nil))

	keys := story{
		name: "KeysOf",
		schema: attributes{
			"values_wo": schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
				writeonly.TrackChanges("version"),
			}},
			"version": number(),
			"keys":    schema.SetAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Set{writeonly.KeysOf("values_wo")}},
		},
		config: "values_wo = { a = \"one\" }\nversion = 1",
		write:  func(stored, previous, _ object) { cloudtest.Keep(stored, previous, "values_wo") },
		answer: func(o object) {
			var listed []any
			for name := range maps.Keys(o["values_wo"].(object)) {
				listed = append(listed, name)
			}
			o["keys"], o["values_wo"] = listed, nil
		},
		watched: "keys",
		want:    course{edit: update(object{"values_wo": nil})},
	}
	newKeys := keys
	newKeys.name, newKeys.was, newKeys.watched = "KeysOf, on an attribute that is new", attributes{"keys": nil}, ""
	newKeys.stale = &course{upgrade: update(object{"values_wo": nil}), edit: keys.want.edit}

	return []story{ordinary.then(setFirst, update(sentToken(nil))), moved, keys, newKeys, {
		name:        "writeonly.CreateOnly",
		schema:      attributes{"token_wo": writeOnly(writeonly.CreateOnly())},
		config:      setFirst,
		laterConfig: setSecond,
		answer:      sets("token_wo", nil),
		want:        course{edit: update(sentToken(nil))},
	}}
}

package histories

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

// writeOnlyMark is part of every write-only value, so one search finds any of them.
const writeOnlyMark = "wo-7f3a9c1e5b"

func copyOf(config object) (copied object) {
	data, _ := json.Marshal(config)
	_ = json.Unmarshal(data, &copied)
	return copied
}

// hcl spells a configuration. The attributes in late are unknown at plan time.
func hcl(config object, late map[string]bool, prefix string) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(config)) {
		spelled, _ := json.Marshal(config[name])
		switch text := string(spelled); {
		case name == "mounts":
			for _, mount := range cloudtest.Objects(config[name]) {
				lines = append(lines, "mounts {", strings.Join(hcl(mount, late, "mounts."), "\n"), "}")
			}
		case name == "users" && !late[name]:
			lines = append(lines, "users = [")
			for _, user := range cloudtest.Objects(config[name]) {
				lines = append(lines, "{", strings.Join(hcl(user, late, "users."), "\n"), "},")
			}
			lines = append(lines, "]")
		case late[prefix+name] && config[name] != nil:
			lines = append(lines, fmt.Sprintf(`%s = [%s][length(terraform_data.late.output) * 0]`, name, text))
		default:
			lines = append(lines, name+" = "+text)
		}
	}
	return lines
}

func (h *history) fresh(prefix string) string {
	h.counter++
	return fmt.Sprintf("%s-%04d", prefix, h.counter)
}

func pick[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) firstConfig() object {
	config := object{"name": "Main", "engine": "8", "licence": h.fresh("licence"), "users": []any{}, "mounts": []any{}}
	if h.withWriteOnly {
		config["seal_wo"] = h.fresh(writeOnlyMark)
	}
	return config
}

// edit makes one change that a user might, of a kind whose name holds the text,
// and returns that name.
func (h *history) edit(kind string) string {
	c := h.config
	edits := map[string]func(){
		"description": func() { c["description"] = pick[any](h, nil, h.fresh("text")) },
		"tier":        func() { c["tier"] = pick[any](h, nil, "gold") },
		"region":      func() { c["region"] = pick[any](h, nil, "east", "west") },
		"state":       func() { c["state"] = pick[any](h, nil, "running", "stopped") },
		"name":        func() { c["name"] = pick(h, "Main", "main", "Other") },
		"category":    func() { c["category"] = pick[any](h, nil, "A", "B") },
		"performance": func() { c["performance"] = pick[any](h, nil, "low", "high") },
		"size":        func() { c["size"] = pick[any](h, nil, 10.0, 16.0, 100.0) },
		"labels": func() {
			c["labels"] = pick[any](h, nil, object{}, object{"a": h.fresh("a")}, object{"a": "1", "b": "2"}, object{"b": "2", "c": nil})
		},
		"api_key":     func() { c["api_key"] = pick[any](h, nil, h.fresh("key"), h.fresh("key")) },
		"bootstrap":   func() { c["bootstrap"] = pick[any](h, nil, object{"k": h.fresh("boot")}, object{"k": h.fresh("boot")}) },
		"rotation":    func() { c["rotation"] = h.fresh("rotation") },
		"password":    func() { c["password"], c["password_wo"] = h.fresh("password"), nil },
		"users":       func() { h.editElements("users") },
		"users again": func() { h.editElements("users") },
		"mounts":      func() { h.editElements("mounts") },
	}
	if !h.adopting {
		// An imported object is taken to have whatever is first configured.
		edits["replacing"] = func() {
			switch name := pick(h, "zone", "licence", "engine", "seal_wo"); {
			case name != "seal_wo":
				c[name] = h.fresh(name)
			case h.withWriteOnly:
				h.rotate(c, name, h.fresh(writeOnlyMark))
			}
			h.mayReplace = true
		}
	}
	if h.withWriteOnly {
		maps.Copy(edits, map[string]func(){
			"join_wo":     func() { c["join_wo"] = h.fresh(writeOnlyMark) },
			"password_wo": func() { c["password"] = nil; h.rotate(c, "password_wo", pick[any](h, nil, h.fresh(writeOnlyMark))) },
			"move": func() {
				if password := c["password"]; password != nil {
					c["password"] = nil
					h.rotate(c, "password_wo", password)
				}
			},
			"values_wo": func() {
				h.rotate(c, "values_wo", pick[any](h, nil, object{pick(h, "x", "y"): h.fresh(writeOnlyMark), "z": pick[any](h, nil, writeOnlyMark)}))
			},
			"seal_wo_version": func() { // Adding or removing a version replaces nothing.
				if h.applied["seal_wo_version"] == nil && c["seal_wo_version"] == nil {
					h.rotate(c, "seal_wo", c["seal_wo"])
				} else {
					c["seal_wo_version"] = nil
				}
			},
		})
	}
	maps.DeleteFunc(edits, func(name string, _ func()) bool { return !strings.Contains(name, kind) })
	name := pick(h, slices.Sorted(maps.Keys(edits))...)
	if edits[name](); c["password_wo"] == nil {
		delete(c, "password_wo")
	}
	return name
}

// rotate sets a write-only value, with a new version or with none.
func (h *history) rotate(o object, name string, v any) {
	h.counter++
	o[name], o[name+"_version"] = v, pick[any](h, nil, float64(h.counter))
}

func (h *history) editElements(kind string) {
	elements, _ := h.config[kind].([]any)
	name := pick(h, "a", "b", "c", "d")
	e := cloudtest.Named(elements, name)
	switch {
	case e == nil:
		e = object{"name": name, "password": h.fresh("password"), "invite": h.fresh("invite")}
		elements = slices.Insert(elements, h.random.IntN(len(elements)+1), any(e))
	case h.chance(4):
		elements = slices.DeleteFunc(elements, func(other any) bool { return other.(object)["name"] == name })
	case h.chance(3):
		h.random.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
	default:
		field := pick(h, "password", "invite")
		e[field] = pick[any](h, nil, h.fresh(field), h.fresh(field))
	}
	if kind == "users" && h.chance(2) {
		e["quota"] = pick[any](h, nil, 3.0, 9.0)
	}
	if kind == "users" && h.withWriteOnly && h.chance(2) {
		h.rotate(e, "token_wo", pick[any](h, nil, h.fresh(writeOnlyMark), h.fresh(writeOnlyMark)))
	}
	h.config[kind] = elements
}

package module

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads a provider's examples, as tfplugindocs lays them out.

// Examples returns the folder of each resource's example in a provider's repository.
// The repository's examples folder, or the resources in that, will do as well.
func Examples(dir string) (folders []string) {
	for _, below := range []string{"examples/resources", "resources", "."} {
		parent, _ := filepath.Abs(filepath.Join(dir, below)) // failing that, there are none
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if isExample(filepath.Join(parent, entry.Name())) {
				folders = append(folders, filepath.Join(dir, below, entry.Name()))
			}
		}
	}
	return folders
}

func isExample(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "resource.tf"))
	return err == nil && filepath.Base(filepath.Dir(dir)) == "resources" && filepath.Base(filepath.Dir(filepath.Dir(dir))) == "examples"
}

// isOtherExample reports whether a file is an example of its own, beside resource.tf.
func (m *Module) isOtherExample(name string) bool {
	return name != "resource.tf" && strings.HasSuffix(name, ".tf") && (strings.HasPrefix(name, "resource") || strings.HasPrefix(name, "import")) && isExample(m.Dir)
}

// SharedName is the name under which an example gets the provider's configuration.
const SharedName = "examples_provider.tf"

// readShared adds examples/provider/provider.tf to an example, but for its own sample
// resources, and for what the example declares itself.
func (m *Module) readShared() error {
	path := filepath.Join(m.Dir, "../../provider/provider.tf")
	if _, err := os.Stat(path); err != nil || !isExample(m.Dir) {
		return nil
	}
	f, err := readFile(path, SharedName)
	own := slices.Clone(m.items)
	if err == nil {
		m.Shared, m.files = path, append(m.files, f)
		err = m.readNative(f)
	}
	needed := map[string]bool{}
	for _, i := range m.items {
		if i.kind == "provider" || i.kind == "local" || slices.Contains(own, i) {
			for _, address := range i.references() {
				needed[address] = true
			}
		}
	}
	for _, i := range m.items[len(own):] {
		sample := slices.Contains([]string{"resource", "data", "module", "ephemeral"}, i.kind) && !needed[i.address()]
		i.dropped = sample || slices.ContainsFunc(own, func(other *item) bool {
			return other.address() == i.address() && (i.kind != "provider" || (i.body.Attributes["alias"] == nil) == (other.body.Attributes["alias"] == nil))
		})
	}
	return err
}

// exampleSubjects returns the blocks of the type after which the folder is named. One
// that another of them needs is a prerequisite, and so is one with count or for_each.
func (m *Module) exampleSubjects() []*item {
	blocks := slices.DeleteFunc(m.kept("resource"), func(i *item) bool { return i.labels[0] != filepath.Base(m.Dir) || i.overrides() })
	needed := map[string]bool{}
	var follow func(i *item)
	follow = func(i *item) {
		for _, address := range i.references() {
			for _, other := range m.items {
				if other.address() == address && !needed[address] {
					needed[address] = true
					follow(other)
				}
			}
		}
	}
	for _, i := range blocks {
		follow(i)
	}
	blocks = slices.DeleteFunc(blocks, func(i *item) bool { return needed[i.address()] })
	single := slices.DeleteFunc(slices.Clone(blocks), func(i *item) bool { return i.body.Attributes["count"] != nil || i.body.Attributes["for_each"] != nil })
	if len(single) == 0 {
		return blocks // to be refused, with the reason
	}
	return single
}

package module

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
)

// contents returns the configuration and variable files by name, without the
// subjects, what depends on them, and the backend. Native files keep their line
// numbers, so that the CLI's errors point into the user's own.
func (m *Module) contents() map[string]string {
	files := map[string]string{}
	for _, f := range m.varFiles {
		files[f.name] = string(f.text)
	}
	for _, f := range m.files {
		text := bytes.Clone(f.text)
		for _, i := range m.items {
			switch {
			case i.file != f || !i.dropped:
			case i.member != nil:
				i.member.dropped = true
			default:
				block.Blank(text[i.span.Start.Byte:i.span.End.Byte])
			}
		}
		files[f.name] = string(text)
		if f.json != nil {
			files[f.name] = f.json.encode()
		}
	}
	return files
}

// LeftOut returns, by file, the blocks and local values that are not in the scratch
// module. Each is its kind and labels, such as "resource cloud_bucket subject".
func (m *Module) LeftOut() map[string][]string {
	out := map[string][]string{}
	for _, i := range m.items {
		if i.dropped {
			out[i.file.name] = append(out[i.file.name], strings.Join(append([]string{i.kind}, i.labels...), " "))
		}
	}
	return out
}

// Additions returns the files that the module needs beside its own. They declare
// var.unique, and give the prerequisites their own names. If once is set, they also have
// each made only once, even one that never converges, and let it be destroyed.
func (m *Module) Additions(once bool) map[string]string {
	var b strings.Builder
	for _, i := range m.kept("resource") {
		body := m.renamed[i.address()]
		if once {
			body += "lifecycle {\nignore_changes = all\nprevent_destroy = false\n}\n"
		}
		if body != "" && !i.overrides() {
			fmt.Fprintf(&b, "resource %q %q {\n%s}\n", i.labels[0], i.labels[1], body)
		}
	}
	// Overrides are merged in the order of their files' names, and the last one wins.
	files := map[string]string{"~providercheck_override.tf": block.Format(b.String())}
	if !m.Declares("unique") {
		files["providercheck_unique.tf"] = "variable \"unique\" {}\n"
	}
	return files
}

var upwards = regexp.MustCompile(`(\.\./)+`)

// Mirror builds the scratch module below the folder scratch, and returns its
// path. The module's other files are copied, so that nothing which is written
// through path.module reaches the original.
func (m *Module) Mirror(scratch string) (string, error) {
	files := m.contents()
	maps.Copy(files, m.Additions(true))

	// A module that reaches for "../modules" needs its neighbours as well.
	height := 0
	for _, text := range files {
		for _, up := range upwards.FindAllString(text, -1) {
			height = max(height, len(up)/len("../"))
		}
	}
	dir, err := linkNeighbours(m.Dir, filepath.Join(scratch, "module"), height)
	if err == nil {
		err = m.copyTree(dir, scratch)
	}
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		}
	}
	if err != nil {
		return "", fmt.Errorf("copying the module: %w", err)
	}
	return dir, nil
}

// linkNeighbours makes an empty stand-in for the folder original, height levels
// below top, with links to all that surrounds the original.
func linkNeighbours(original, top string, height int) (string, error) {
	parent := filepath.Dir(original)
	if height == 0 || parent == original {
		return top, os.Mkdir(top, 0o700)
	}
	above, err := linkNeighbours(parent, top, height-1)
	if err != nil {
		return "", err
	}
	// A neighbour that cannot be linked matters only if it is used, and then the CLI names it.
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.Name() != filepath.Base(original) {
			_ = os.Symlink(filepath.Join(parent, entry.Name()), filepath.Join(above, entry.Name()))
		}
	}
	dir := filepath.Join(above, filepath.Base(original))
	return dir, os.Mkdir(dir, 0o700)
}

// tests matches the files of terraform test, whose modules init would want installed.
var tests = regexp.MustCompile(`\.(tf|tofu)(test|query)\.(hcl|json)$`)

func (m *Module) copyTree(to, scratch string) error {
	from := m.Dir
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == from {
			return err
		}
		name, target := entry.Name(), filepath.Join(to, strings.TrimPrefix(path, from))
		unwanted := filepath.Dir(path) == from && (strings.Contains(name, ".tfstate") || m.isOtherExample(name))
		if unwanted || tests.MatchString(name) || name == ".terraform" || name == ".git" || path == scratch {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		switch info, err := os.Stat(path); {
		case entry.IsDir():
			return os.Mkdir(target, 0o700)
		case err != nil:
			return nil // a link to nothing, such as an editor's lock
		case info.IsDir():
			return os.Symlink(path, target)
		case info.Mode().IsRegular():
			return copyFile(path, target, info.Mode().Perm()|0o600)
		}
		return nil
	})
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		_ = target.Close()
		return err
	}
	return target.Close()
}

// Package module reads the user's root module, and parts the subject from its
// prerequisites. It never writes to the module's folder.
package module

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A Module is a root module with a subject.
type Module struct {
	// Dir is the module's folder, as an absolute path.
	Dir string
	// Type is the subject's resource type.
	Type string
	// Shared is the path of the provider's configuration, if the module is one of
	// a provider's examples and takes that from beside them.
	Shared string
	// Notes tell the user what was left out.
	Notes []string
	// Renamed lists the arguments into which var.unique was put.
	Renamed []string

	files    []*file
	items    []*item
	subjects []*item // the one named subject comes first
	locals   map[string]*item
	// varFiles holds the variable files that a CLI loads by itself, in its order.
	varFiles []*file
	// renamed holds the argument that gives a prerequisite a name of its own, by address.
	renamed map[string]string
}

// A file is the text of one of the module's files, with no byte-order mark, no
// comments, and Unix line ends.
type file struct {
	name string
	text []byte
	json *node // nil for the native syntax
}

// An item is a top-level block, a block inside the terraform block, or one local
// value. Those from JSON files are held in the native syntax too.
type item struct {
	kind   string // "resource", "local", "backend" and so on
	labels []string
	file   *file
	line   int

	source []byte // what the ranges of body and expr refer to
	body   *hclsyntax.Body
	expr   hclsyntax.Expression // of a local

	span    hcl.Range // in a native file
	member  *member   // in a JSON file
	dropped bool
}

// overrides reports whether the item is in a file that the CLI merges into the others.
func (i *item) overrides() bool {
	name := strings.TrimSuffix(i.file.name, ".json")
	return strings.HasSuffix("_"+strings.TrimSuffix(name, filepath.Ext(name)), "_override")
}

func (i *item) place() string { return fmt.Sprintf("%s:%d", i.file.name, i.line) }

// address is how expressions refer to the item.
func (i *item) address() string {
	name := strings.Join(i.labels, ".")
	switch i.kind {
	case "resource":
		return name
	case "variable":
		return "var." + name
	}
	return i.kind + "." + name
}

// Load reads the module in dir. OpenTofu also reads .tofu files.
func Load(dir string, openTofu bool) (*Module, error) {
	m, err := load(dir, openTofu)
	if err != nil {
		return nil, err
	}
	if len(m.files) == 0 {
		return nil, fmt.Errorf("%s has no .tf or .tf.json file: give the folder of a root module, or a provider's repository with examples/resources", dir)
	}
	if err := cmp.Or(m.readShared(), m.findSubjects()); err != nil {
		return nil, err
	}
	return m, m.prune()
}

func load(dir string, openTofu bool) (*Module, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the module: %w", err)
	}
	entries, err := os.ReadDir(absolute)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module, which must be a folder: %w", err)
	}
	m := &Module{Dir: absolute, locals: map[string]*item{}, renamed: map[string]string{}}
	for _, entry := range entries {
		if !entry.IsDir() && !m.isOtherExample(entry.Name()) {
			err = errors.Join(err, m.read(entry.Name(), openTofu))
		}
	}
	return m, err
}

func (m *Module) read(name string, openTofu bool) error {
	native := strings.TrimSuffix(name, ".json")
	isVariables := native == "terraform.tfvars" || strings.HasSuffix(native, ".auto.tfvars")
	if !isVariables && !m.isConfiguration(name, openTofu) {
		return nil
	}
	f, err := readFile(filepath.Join(m.Dir, name), name)
	if err != nil {
		return err
	}
	switch {
	case native == "terraform.tfvars":
		m.varFiles = slices.Insert(m.varFiles, 0, f)
		return nil
	case isVariables:
		m.varFiles = append(m.varFiles, f)
		return nil
	}
	m.files = append(m.files, f)
	if native != name {
		return m.readJSON(f)
	}
	return m.readNative(f)
}

func readFile(path, name string) (*file, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not in UTF-8, the only encoding that Terraform and OpenTofu read: save it again as UTF-8", name)
	}
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if strings.HasSuffix(name, ".json") {
		return &file{name: name, text: text}, nil
	}
	if before, _, found := bytes.Cut(text, []byte("\r")); found {
		return nil, fmt.Errorf("%s:%d: the line ends in a bare carriage return (CR), which Terraform and OpenTofu do not read: save the file with LF or CRLF line ends", name, 1+bytes.Count(before, []byte("\n")))
	}
	// A comment may hold an old secret, and parts of the text are printed.
	return &file{name: name, text: block.WithoutComments(text)}, nil
}

func (m *Module) isConfiguration(name string, openTofu bool) bool {
	native := strings.TrimSuffix(name, ".json")
	switch {
	case strings.HasPrefix(name, "."):
		return false
	case strings.HasSuffix(native, ".tofu"):
		return openTofu
	case !strings.HasSuffix(native, ".tf"):
		return false
	}
	// For OpenTofu, x.tofu stands in for x.tf.
	_, err := os.Stat(filepath.Join(m.Dir, strings.TrimSuffix(native, ".tf")+".tofu"+name[len(native):]))
	return !openTofu || err != nil
}

func (m *Module) readNative(f *file) error {
	parsed, diags := hclsyntax.ParseConfig(f.text, f.name, hcl.InitialPos)
	if diags.HasErrors() {
		return syntaxError(diags)
	}
	add := func(b *hclsyntax.Block) {
		m.add(&item{kind: b.Type, labels: b.Labels, file: f, line: b.Range().Start.Line, source: f.text, body: b.Body, span: b.Range()})
	}
	for _, b := range parsed.Body.(*hclsyntax.Body).Blocks {
		switch b.Type {
		case "locals":
			for name, a := range b.Body.Attributes {
				m.add(&item{kind: "local", labels: []string{name}, file: f, line: a.SrcRange.Start.Line, source: f.text, expr: a.Expr, span: a.SrcRange})
			}
		case "terraform":
			for _, inner := range b.Body.Blocks {
				add(inner)
			}
		default:
			add(b)
		}
	}
	return nil
}

func (m *Module) add(i *item) {
	m.items = append(m.items, i)
	if known := m.local(i.address()); i.kind == "local" && (known == nil || !known.overrides() || i.overrides()) {
		m.locals[i.labels[0]] = i
	}
}

// syntaxError leaves out the line itself, which may hold a secret.
func syntaxError(diags hcl.Diagnostics) error {
	d := diags[0]
	if d.Subject == nil {
		return fmt.Errorf("%s: %s", d.Summary, d.Detail)
	}
	return fmt.Errorf("%s:%d: %s: %s", d.Subject.Filename, d.Subject.Start.Line, d.Summary, d.Detail)
}

// Declares reports whether the module has a variable with this name.
func (m *Module) Declares(variable string) bool {
	return slices.ContainsFunc(m.items, func(i *item) bool { return i.address() == "var."+variable })
}

// Place is the file and line of the subject.
func (m *Module) Place() string { return m.subjects[0].place() }

// kept returns the items of a kind that are not left out.
func (m *Module) kept(kind string) []*item {
	return slices.DeleteFunc(slices.Clone(m.items), func(i *item) bool { return i.kind != kind || i.dropped })
}

// Prerequisites returns the addresses of the other resources and of the modules.
func (m *Module) Prerequisites() (addresses []string) {
	for _, i := range append(m.kept("resource"), m.kept("module")...) {
		addresses = append(addresses, i.address())
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

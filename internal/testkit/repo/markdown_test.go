package repo

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

// files returns the contents of the repository's files with these extensions.
func files(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	found, tree := map[string]string{}, os.DirFS(root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !slices.Contains(extensions, path.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		found[name] = string(content)
		return err
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("found %d files: %v", len(found), err)
	}
	return found
}

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(go|hcl|terraform)\n(.*?)^ *```$")
	anyBlock  = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	link      = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notAnchor = regexp.MustCompile(`[^a-z0-9_ -]`)
)

func flat(text string) string { return strings.Join(strings.Fields(text), " ") }

// Code in the docs is compiled and run because it is copied from code that is.
func TestCodeInMarkdownIsAnExcerpt(t *testing.T) {
	var sources []string
	for _, source := range files(t, ".go", ".tf") {
		sources = append(sources, flat(source))
	}
	for name, page := range files(t, ".md") {
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			code := flat(block[2])
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, code) }) {
				t.Errorf("%s has code that is in no .go or .tf file:\n%s", name, block[2])
			}
		}
	}
}

func TestLinksInMarkdownLeadSomewhere(t *testing.T) {
	pages := files(t, ".md")
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			_, err := os.Stat(path.Join(root, target))
			if err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(notAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			}
		}
	}
}

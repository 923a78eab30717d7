package core

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

const lockFile = ".terraform.lock.hcl"

var binaryName = regexp.MustCompile(`^terraform-provider-([A-Za-z0-9-]+)(_.*|\.exe)?$`)

// ProviderType returns the type of the provider in a binary, such as "vault". It
// is empty if the file is not named as a provider.
func ProviderType(binary string) string {
	if match := binaryName.FindStringSubmatch(filepath.Base(binary)); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// Override makes the CLI run these binaries, by source address, whatever version
// the module asks for.
func (w *Workspace) Override(binaries map[string]string) error {
	var lines strings.Builder
	for i, source := range slices.Sorted(maps.Keys(binaries)) {
		// In a folder of its own, no other version is taken for it.
		dir := filepath.Join(w.scratch, "providers", strconv.Itoa(i))
		name := "terraform-provider-" + source[strings.LastIndex(source, "/")+1:]
		if strings.HasSuffix(binaries[source], ".exe") {
			name += ".exe"
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := link(binaries[source], filepath.Join(dir, name)); err != nil {
			return err
		}
		fmt.Fprintf(&lines, "    %q = %q\n", source, dir)
	}
	w.overrides = filepath.Join(w.scratch, "overrides.tfrc")
	return os.WriteFile(w.overrides, []byte("provider_installation {\n  dev_overrides {\n"+lines.String()+"  }\n  direct {}\n}\n"), 0o600)
}

// link falls back on a hard link, since on Windows a symbolic one is a privilege.
func link(target, name string) error {
	if os.Symlink(target, name) == nil {
		return nil
	}
	return os.Link(target, name)
}

// Install makes the module's providers available, and returns their schemas.
// original is the user's own folder, whose installed providers are used if it has
// any. present reports whether a source address needs no installing.
func (w *Workspace) Install(ctx context.Context, original string, modules bool, present func(source string) bool) (*tfjson.ProviderSchemas, error) {
	// The lock file goes only to init, since it may pin a provider that is overridden.
	side := filepath.Join(w.scratch, "install")
	if err := os.Mkdir(side, 0o700); err != nil {
		return nil, err
	}
	if err := os.Rename(filepath.Join(w.Dir, lockFile), filepath.Join(side, lockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if modules {
		if out, err := w.execute(ctx, w.Dir, w.env, "get", "-no-color"); err != nil || out.failed {
			return nil, firstError(err, out.failure("cannot install the module's modules"))
		}
	}
	// With development overrides, ours or the user's, init is needless and may fail.
	if schemas, err := w.schemas(ctx); err == nil || ctx.Err() != nil {
		return schemas, err
	}
	if err := w.installProviders(ctx, original, side, present); err != nil {
		return nil, err
	}
	return w.schemas(ctx)
}

var requirement = regexp.MustCompile(`(?m)provider\[([^\]]+)\] ?(.*)$`)

// installProviders runs init in the folder side, on a module that requires only
// the providers that are missing.
func (w *Workspace) installProviders(ctx context.Context, original, side string, present func(string) bool) error {
	out, err := w.run(ctx, "providers", "-no-color")
	if err != nil || out.failed {
		return firstError(err, out.failure("the CLI cannot load the module"))
	}
	versions := map[string][]string{}
	for _, match := range requirement.FindAllStringSubmatch(string(out.stdout), -1) {
		if source := match[1]; !present(source) && !strings.HasPrefix(source, "terraform.io/builtin/") {
			versions[source] = append(versions[source], strings.FieldsFunc(strings.TrimSpace(match[2]), func(r rune) bool { return r == ',' })...)
		}
	}
	if len(versions) == 0 {
		return nil
	}
	required := map[string]any{}
	for i, source := range slices.Sorted(maps.Keys(versions)) {
		entry := map[string]string{"source": source}
		if len(versions[source]) > 0 {
			entry["version"] = strings.Join(versions[source], ",")
		}
		required["p"+strconv.Itoa(i)] = entry
	}
	text, _ := json.Marshal(map[string]any{"terraform": map[string]any{"required_providers": required}}) // only strings
	if err := os.WriteFile(filepath.Join(side, "main.tf.json"), text, 0o600); err != nil {
		return err
	}

	env := append(slices.Clip(w.env), "TF_DATA_DIR="+filepath.Join(w.Dir, ".terraform"))
	local := []string{"init", "-no-color"}
	for _, dir := range []string{".terraform/providers", "terraform.d/plugins"} {
		if _, err := os.Stat(filepath.Join(original, dir)); err == nil {
			local = append(local, "-plugin-dir="+filepath.Join(original, dir))
		}
	}
	out, err = w.execute(ctx, side, env, local...)
	if err == nil && out.failed && len(local) > 2 {
		out, err = w.execute(ctx, side, env, "init", "-no-color")
	}
	if err != nil || out.failed {
		return firstError(err, out.failure("cannot install the module's providers; for one that you built, give its binary with -provider"))
	}
	if err := os.Rename(filepath.Join(side, lockFile), filepath.Join(w.Dir, lockFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// snippet is the part of a plain diagnostic that quotes the configuration.
var snippet = regexp.MustCompile(`(?m)^ *\d+:.*\n`)

func firstError(err, otherwise error) error {
	if err != nil {
		return err
	}
	return errors.New(snippet.ReplaceAllString(otherwise.Error()+"\n", ""))
}

func (w *Workspace) schemas(ctx context.Context) (*tfjson.ProviderSchemas, error) {
	out, err := w.run(ctx, "providers", "schema", "-json", "-no-color")
	if err != nil || out.failed {
		return nil, firstError(err, out.failure("cannot read the providers' schemas"))
	}
	schemas := &tfjson.ProviderSchemas{}
	if err := json.Unmarshal(out.stdout, schemas); err != nil {
		return nil, fmt.Errorf("cannot read the providers' schemas: %w", err)
	}
	return schemas, nil
}

package core

import (
	"cmp"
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

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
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

// Override makes the CLI run these binaries for a release, by source address, whatever
// version the module asks for. The user's own development overrides stay for the others.
func (w *Workspace) Override(release Release, binaries map[string]string) error {
	var lines strings.Builder
	for source, dir := range w.usersOverrides() {
		if !has(binaries, source) {
			fmt.Fprintf(&lines, "    %q = %q\n", source, dir)
		}
	}
	for i, source := range slices.Sorted(maps.Keys(binaries)) {
		// In a folder of its own, no other version is taken for it.
		dir := filepath.Join(w.scratch, "providers", fmt.Sprint(release, "-", i))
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
	w.overrides[release] = filepath.Join(w.scratch, fmt.Sprint("overrides-", release, ".tfrc"))
	return os.WriteFile(w.overrides[release], []byte("provider_installation {\n  dev_overrides {\n"+lines.String()+"  }\n  direct {}\n}\n"), 0o600)
}

// SameProvider reports whether two source addresses differ at most in their hosts.
func SameProvider(a, b string) bool {
	name := func(source string) string {
		parts := strings.Split(strings.ToLower(source), "/")
		return strings.Join(parts[max(0, len(parts)-2):], "/")
	}
	return name(a) == name(b)
}

func has(bySource map[string]string, source string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(bySource)), func(other string) bool { return SameProvider(source, other) })
}

var (
	devOverrides = regexp.MustCompile(`dev_overrides"?\s*[:=]?\s*\{((?:"(?:[^"\\]|\\.)*"|[^}"])*)`)
	devOverride  = regexp.MustCompile(`("[^"]+")\s*[=:]\s*("(?:[^"\\]|\\.)*")`)
)

// usersOverrides returns the development overrides in the user's CLI configuration.
// That file is in the first version of HCL, whose comments are today's.
func (w *Workspace) usersOverrides() map[string]string {
	home, data := lookup(w.env, "HOME"), lookup(w.env, "APPDATA")
	files := []string{filepath.Join(home, ".terraformrc"), filepath.Join(data, "terraform.rc")}
	if IsOpenTofu(w.CLI) {
		files = slices.Insert(files, 0, filepath.Join(home, ".tofurc"), filepath.Join(data, "tofu.rc"), filepath.Join(lookup(w.env, "XDG_CONFIG_HOME"), "opentofu", "tofurc"))
	}
	if named := cmp.Or(lookup(w.env, "TF_CLI_CONFIG_FILE"), lookup(w.env, "TERRAFORM_CONFIG")); named != "" {
		files = []string{named}
	}
	found := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		for _, list := range devOverrides.FindAllSubmatch(block.WithoutComments(text), -1) {
			for _, entry := range devOverride.FindAllStringSubmatch(string(list[1]), -1) {
				found[strings.Trim(entry[1], `"`)], _ = strconv.Unquote(entry[2]) // the CLI will say if it is no folder
			}
		}
		break
	}
	return found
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
// any. The providers in present need no installing.
func (w *Workspace) Install(ctx context.Context, original string, modules bool, present map[string]string) (*tfjson.ProviderSchemas, error) {
	// The lock file goes only to init, since it may pin a provider that is overridden.
	side := filepath.Join(w.scratch, "install")
	if err := os.Mkdir(side, 0o700); err != nil {
		return nil, err
	}
	if err := os.Rename(filepath.Join(w.Dir, lockFile), filepath.Join(side, lockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if modules {
		if out, err := w.execute(ctx, w.env, "", "get", "-no-color"); err != nil || out.failed {
			return nil, firstError(err, out.failure("cannot install the module's modules"))
		}
	}
	// With development overrides, ours or the user's, init is needless and may fail.
	if schemas, err := w.Schemas(ctx); err == nil || ctx.Err() != nil {
		return schemas, err
	}
	if err := w.installProviders(ctx, original, side, present); err != nil {
		return nil, err
	}
	return w.Schemas(ctx)
}

var requirement = regexp.MustCompile(`(?m)provider\[([^\]]+)\] ?(.*)$`)

// installProviders runs init in the folder side, on a module that requires only
// the providers that are missing.
func (w *Workspace) installProviders(ctx context.Context, original, side string, present map[string]string) error {
	out, err := w.run(ctx, "providers", "-no-color")
	if err != nil || out.failed {
		return firstError(err, out.failure("the CLI cannot load the module"))
	}
	versions := map[string][]string{}
	for _, match := range requirement.FindAllStringSubmatch(string(out.stdout), -1) {
		if source := match[1]; !has(present, source) && !has(w.usersOverrides(), source) && !strings.HasPrefix(source, "terraform.io/builtin/") {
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

	if err := w.init(ctx, side, filepath.Join(original, ".terraform/providers"), filepath.Join(original, "terraform.d/plugins"), lookup(w.env, "TF_PLUGIN_CACHE_DIR")); err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("cannot install the module's providers; for one that you built, give its binary with -provider: %w", err))
	}
	if err := os.Rename(filepath.Join(side, lockFile), filepath.Join(w.Dir, lockFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// init installs providers from those folders that exist, or else as the user's CLI would.
// It has a plugin cache of its own: init rewrites the entries of one, and the folders
// may be links into the user's.
func (w *Workspace) init(ctx context.Context, dir string, folders ...string) error {
	env := map[string]string{}
	for _, entry := range w.env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	env["TF_DATA_DIR"], env["TF_PLUGIN_CACHE_DIR"] = filepath.Join(w.Dir, ".terraform"), filepath.Join(w.scratch, "cache")
	tf, err := tfexec.NewTerraform(dir, w.CLI)
	if err != nil {
		return err
	}
	if err := errors.Join(tf.SetEnv(tfexec.CleanEnv(env)), os.Mkdir(env["TF_PLUGIN_CACHE_DIR"], 0o700)); err != nil {
		return err
	}
	var local []tfexec.InitOption
	for _, folder := range folders {
		if _, err := os.Stat(folder); err == nil {
			absolute, _ := filepath.Abs(folder) // it was just found
			local = append(local, tfexec.PluginDir(absolute))
		}
	}
	if w.Runs++; len(local) > 0 && tf.Init(ctx, local...) == nil {
		return nil
	}
	return tf.Init(ctx)
}

// snippet is the part of a plain diagnostic that quotes the configuration.
var snippet = regexp.MustCompile(`(?m)^ *\d+:.*\n`)

func firstError(err, otherwise error) error {
	if err != nil {
		return err
	}
	return errors.New(snippet.ReplaceAllString(otherwise.Error()+"\n", ""))
}

// Schemas returns the schemas of the providers that the module uses.
func (w *Workspace) Schemas(ctx context.Context) (*tfjson.ProviderSchemas, error) {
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

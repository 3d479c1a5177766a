package node

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	outputFolder = regexp.MustCompile(`"(?:outDir|declarationDir)"\s*:\s*"([^"]+)"`)
	// outputName splits the name of a file that a build wrote: its stem, and what bundlers and compilers add to that.
	outputName = regexp.MustCompile(`^(.*?)(\.(?:min|umd|esm?|cjs|module|modern))*(\.d)?(\.[cm]?[jt]s)?$`)
	hasDefault = regexp.MustCompile(`\bexport\s+default\b|\bas\s+default\b|\bexport\s*\{\s*default\s*[,}]`)
	// formatFolder matches the start of a path below an output folder that has one folder for each format.
	formatFolder = regexp.MustCompile(`^(esm?|cjs|mjs|commonjs|module|umd|node|types|src)/`)
)

// standIns returns a file in the place of each build output that a manifest names, and that was not submitted. It passes
// on the exports of the source that the output is made from. runs returns the file that is loaded for a source.
func standIns(job *buildgate.Job, runs func(source string) string) (files []buildgate.File) {
	made := map[string]string{}
	for _, f := range ownManifests(job) {
		o := outputs{job: job, manifest: readManifest(f), folder: path.Dir(f.Path), made: made, runs: runs}
		o.find()
	}
	for _, p := range slices.Sorted(maps.Keys(made)) {
		if !slices.ContainsFunc(job.Files, func(f buildgate.File) bool {
			return strings.HasPrefix(p, f.Path+"/") || strings.HasPrefix(f.Path, p+"/")
		}) {
			files = append(files, buildgate.NewFile(p, []byte(made[p])))
		}
	}
	return files
}

// outputs are those of one package.
type outputs struct {
	job      *buildgate.Job
	manifest manifest
	folder   string
	made     map[string]string
	runs     func(string) string
}

func (o outputs) find() {
	m := o.manifest
	var folders []string
	if config, found := o.job.File(path.Join(o.folder, configFile)); found {
		for _, named := range outputFolder.FindAllSubmatch(config.Content, -1) {
			folders = append(folders, path.Clean(string(named[1])))
		}
	}
	entries := stringsIn([]any{m.Main, m.Module, m.Types, m.Typings})
	if exported, isMap := m.Exports.(map[string]any); isMap && exported["."] != nil {
		entries = append(entries, stringsIn(exported["."])...)
	} else if !slices.ContainsFunc(slices.Collect(maps.Keys(exported)), func(key string) bool { return key != "" && key[0] == '.' }) {
		entries = append(entries, stringsIn(m.Exports)...)
	}
	named := slices.DeleteFunc(stringsIn([]any{entries, m.Exports}), func(p string) bool { return !strings.HasSuffix(p, "s") || o.isSubmitted(p) })
	for _, output := range named {
		if top, _, isBelow := strings.Cut(path.Clean(output), "/"); isBelow && !o.hasFolder(top) {
			folders = append(folders, top)
		}
	}
	for _, output := range named {
		o.standIn(path.Clean(output), folders, slices.Contains(entries, output))
	}
	if len(folders) == 0 {
		return
	}
	for _, f := range o.job.Files {
		if !buildgate.Compiles(typeScript, f.Path) || !slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(string(f.Content), "./"+folder) }) {
			continue
		}
		for _, imported := range importedName.FindAllSubmatch(f.Content, -1) {
			target, isInside := strings.CutPrefix(path.Join(path.Dir(f.Path), string(imported[1])), strings.TrimPrefix(o.folder+"/", "./"))
			if !isInside || imported[1][0] != '.' {
				continue
			}
			if slices.Contains(folders, target) {
				target += "/index.js"
			}
			if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(target, folder+"/") }) && !o.isSubmitted(target) {
				o.standIn(target, folders, false)
			}
		}
	}
}

func stringsIn(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return slices.DeleteFunc([]string{value}, func(text string) bool { return text == "" || strings.Contains(text, "*") })
	case []string:
		return value
	case []any:
		for _, inner := range value {
			all = append(all, stringsIn(inner)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, stringsIn(value[key])...)
		}
	}
	return all
}

// isSubmitted also reports an output that the gate's own compiler writes, beside its source.
func (o outputs) isSubmitted(output string) bool {
	_, isThere := o.job.File(path.Join(o.folder, output))
	return isThere || o.sourceAt(outputName.FindStringSubmatch(output)[1]) != ""
}

func (o outputs) hasFolder(name string) bool {
	return slices.ContainsFunc(o.job.Files, func(f buildgate.File) bool { return strings.HasPrefix(f.Path, path.Join(o.folder, name)+"/") })
}

func (o outputs) sourceAt(stem string) string {
	for _, ending := range []string{".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", "/index.ts", "/index.js"} {
		if f, found := o.job.File(path.Join(o.folder, stem+ending)); found {
			return f.Path
		}
	}
	return ""
}

// sourceOf looks for an output's name among the sources. The package's own entry may have any name.
func (o outputs) sourceOf(stem string, folders []string, isEntry bool) string {
	stems := []string{"src/" + stem}
	for _, folder := range folders {
		if below, isBelow := strings.CutPrefix(stem, folder+"/"); isBelow {
			plain := formatFolder.ReplaceAllString(below, "")
			stems = append(stems, "src/"+below, "src/"+plain, "source/"+plain, "lib/"+plain, below, plain)
		}
	}
	if isEntry {
		stems = slices.Concat([]string{withoutExtension(o.manifest.Source)}, stems, []string{"src/index", "source/index"})
	}
	for _, stem := range stems {
		if source := o.sourceAt(stem); stem != "" && source != "" {
			return source
		}
	}
	return ""
}

func (o outputs) standIn(output string, folders []string, isEntry bool) {
	parts := outputName.FindStringSubmatch(output)
	source := o.sourceOf(parts[1], folders, isEntry)
	at := path.Join(o.folder, output)
	if source == "" || strings.HasPrefix(at, "..") || strings.HasPrefix(at, ".gate") || path.IsAbs(output) {
		return
	}
	if parts[4] == "" {
		at += ".js"
	} else if parts[3] == "" { // TypeScript may import an output by the name that a source would have
		at = scriptOf(at)
	}
	f, _ := o.job.File(source)
	passOn := func(from string) string {
		if hasDefault.Match(f.Content) {
			return fmt.Sprintf("export * from %[1]q;\nexport {default} from %[1]q;\n", specifier(at, from))
		}
		return fmt.Sprintf("export * from %q;\n", specifier(at, from))
	}
	declared := at
	switch extension := path.Ext(at); {
	case parts[3] != "":
	case extension == ".mjs" || extension == ".js" && o.manifest.Type == "module":
		o.made[at], declared = passOn(o.runs(source)), withoutExtension(at)+".d"+strings.Replace(extension, "j", "t", 1)
	default:
		o.made[at] = fmt.Sprintf("module.exports = require(%q);\n", specifier(at, o.runs(source)))
		declared = withoutExtension(at) + ".d" + strings.Replace(extension, "j", "t", 1)
	}
	if _, isThere := o.job.File(declared); !isThere && kit.HasExtension(source, typeScript.Own) {
		o.made[declared] = passOn(scriptOf(source))
	}
}

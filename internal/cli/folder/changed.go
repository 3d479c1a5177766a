package folder

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Changed returns a tree for each build that the changed files call for, and notes on sources that are in none. A file
// may have been deleted. served names the toolchains that loose sources may be built with beside another's projects.
func Changed(ctx context.Context, files, served []string, options Options) (trees []Tree, notes []string, err error) {
	c, err := newChange(ctx, files, options)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = c.repo.dir.Close() }()
	for _, name := range c.files {
		c.assign(name, served)
	}
	for _, language := range c.languages {
		more, err := c.read(ctx, language)
		if err != nil {
			return nil, nil, err
		}
		trees = append(trees, more...)
	}
	return trees, c.notes, nil
}

// change is a list of files, and what they belong to. Its maps are by toolchain.
type change struct {
	Options
	repo       *repository
	here       string
	exclusions *exclusions
	languages  []toolchain.Language
	files      []string
	// projects are all that the repository has. owners are those to build, and loose the sources that none owns.
	projects, owners, loose map[string][]string
	notes                   []string
}

func newChange(ctx context.Context, files []string, options Options) (*change, error) {
	c := &change{Options: options, languages: registry.Languages, owners: map[string][]string{}, loose: map[string][]string{}}
	if options.Toolchain != "" {
		if _, refusal := registry.Toolchains().Named(options.Toolchain); refusal != nil {
			return nil, refusal
		}
		language, _ := registry.Find(options.Toolchain)
		c.languages = []toolchain.Language{language}
	}
	common, err := realPath(".")
	if err != nil {
		return nil, err
	}
	c.here = common
	var paths []string
	for i, file := range files {
		if isPlainFolder(file) {
			return nil, fmt.Errorf("--changed takes files, and %s is a folder", file)
		}
		resolved, dir := nearlyReal(c.here, file)
		if paths = append(paths, resolved); i == 0 {
			common = dir
		}
		common = holding(common, dir)
	}
	if c.repo, err = openRepository(common, options.Repository); err != nil {
		return nil, err
	}
	if !within(c.repo.top, c.here) {
		c.here = c.repo.top
	}
	if err := c.survey(ctx, paths); err != nil {
		_ = c.repo.dir.Close() // it was only read
		return nil, err
	}
	return c, nil
}

// isPlainFolder leaves out the folders that Git lists as files: links, and submodules, which are empty until they are fetched.
func isPlainFolder(file string) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.IsDir() {
		return false
	}
	entries, _ := os.ReadDir(file)
	return len(entries) > 0 && !exists(filepath.Join(file, ".git"))
}

// nearlyReal resolves the links in the folders above a file, as far as those still exist. It also returns the last of them.
func nearlyReal(here, file string) (resolved, existing string) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(here, file)
	}
	dir, err := realPath(filepath.Dir(file))
	existing = dir
	if err != nil {
		dir, existing = nearlyReal(here, filepath.Dir(file))
	}
	return filepath.Join(dir, filepath.Base(file)), existing
}

// survey finds the repository's projects.
func (c *change) survey(ctx context.Context, paths []string) (err error) {
	if c.exclusions, err = newExclusions(c.Exclude, c.here); err != nil {
		return err
	}
	c.exclusions.shared = true
	for _, file := range paths {
		if !c.exclusions.covers(file) {
			c.files = append(c.files, relative(c.repo.top, file))
		}
	}
	isProject := func(name string) bool { return slices.ContainsFunc(c.languages, hasProject(name)) }
	found, err := Find(ctx, []string{c.repo.top}, Search{Wanted: isProject})
	c.projects = map[string][]string{}
	for _, language := range c.languages {
		for _, file := range found {
			if ownsFolder(language)(file.Name) && !file.Ignored && !c.exclusions.covers(file.Path) {
				c.projects[language.Name()] = append(c.projects[language.Name()], file.Name)
			}
		}
	}
	return err
}

// assign gives a source to the projects of its own language if it has any, and any other file to whichever own it.
func (c *change) assign(name string, served []string) {
	own := slices.IndexFunc(c.languages, func(l toolchain.Language) bool { return buildgate.IsSource(l, name) })
	if own >= 0 && c.claim(c.languages[own], name) {
		return
	}
	hasServed := slices.ContainsFunc(served, func(language string) bool { return len(c.projects[language]) > 0 })
	checked := false
	for _, language := range c.languages {
		// A project at the top would otherwise hide every source of the repository's main language that lacks one.
		isMain := own >= 0 && c.languages[own].Name() == buildgate.DefaultToolchain
		// A manifest for the repository's tooling does not make it own every picture and note.
		isTooling := hasServed && !slices.Contains(served, language.Name()) && !hasProject(name)(language)
		if !isMain && !isTooling && c.claim(language, name) && own >= 0 {
			checked = checked || language.Includes() == c.languages[own].Name()
		}
	}
	if checked || own < 0 {
		return
	}
	language := c.languages[own].Name()
	isAside := len(c.projects) > 0 && len(c.projects[language]) == 0 && !slices.Contains(served, language)
	switch {
	case !c.repo.has(name) && (len(c.projects) > 0 || !exists(c.repo.path(path.Dir(name)))):
		c.notes = append(c.notes, name+" is not there, and no project owns it")
	case isAside:
		c.notes = append(c.notes, fmt.Sprintf("%s is not built: no project owns it, and %s is not in GATE_TOOLCHAINS", name, language))
	default:
		c.loose[language] = append(c.loose[language], name)
	}
}

// claim adds the projects of a language that own a file, and reports whether there are any.
func (c *change) claim(language toolchain.Language, name string) bool {
	reader := language.Profile().Projects
	if hasProject(name)(language) && c.repo.has(name) {
		c.owners[language.Name()] = append(c.owners[language.Name()], name)
		return true
	}
	owners := slices.DeleteFunc(c.repo.projectsAbove(name, ownsFolder(language)), func(p string) bool { return c.exclusions.covers(c.repo.path(p)) })
	for _, project := range c.projects[language.Name()] {
		if reader == nil {
			break
		}
		p := c.repo.project(reader, project)
		if names(p, name) || slices.ContainsFunc(p.References, func(r toolchain.Reference) bool { return r.Path == name }) {
			owners = append(owners, project)
		}
	}
	c.owners[language.Name()] = append(c.owners[language.Name()], owners...)
	return len(owners) > 0
}

// builds groups a language's owners. Projects are built together where the language can join them, and a group alone.
func (c *change) builds(language toolchain.Language) (builds [][]string) {
	owners, reader := slices.Compact(slices.Sorted(slices.Values(c.owners[language.Name()]))), language.Profile().Projects
	listed, together := closure{}, []string{}
	for _, owner := range owners {
		if reader == nil {
			builds = append(builds, []string{owner})
		} else if reader.Kind(owner) == toolchain.Group {
			builds = append(builds, []string{owner})
			maps.Copy(listed, c.repo.closure(reader, []string{owner}))
		}
	}
	for _, owner := range owners {
		if reader != nil && !listed[owner] {
			together = append(together, owner)
		}
	}
	if len(together) > 0 {
		builds = append(builds, together)
	}
	return builds
}

// read returns the trees of one language. With no project in the repository, its sources are one whole.
func (c *change) read(ctx context.Context, language toolchain.Language) (trees []Tree, err error) {
	builds, loose := c.builds(language), c.loose[language.Name()]
	if len(loose) > 0 && len(c.projects) == 0 {
		tree, err := c.readPath(ctx, language, ".")
		tree.Subjects = []string{"."}
		return []Tree{tree}, err
	}
	for _, name := range loose {
		c.notes = append(c.notes, name+" is built alone, since no project owns it")
		builds = append(builds, []string{name})
	}
	for _, entries := range builds {
		tree, err := c.readBuild(ctx, language, entries)
		if err != nil {
			return nil, err
		}
		isSource := func(f api.File) bool { return buildgate.IsSource(language, f.Path) }
		if language.Profile().Projects == nil && !slices.ContainsFunc(tree.Files, isSource) {
			c.notes = append(c.notes, entries[0]+" is not built: it has no source")
			continue
		}
		tree.Subjects = entries
		trees = append(trees, tree)
	}
	return trees, nil
}

func (c *change) readBuild(ctx context.Context, language toolchain.Language, entries []string) (Tree, error) {
	isLoose := buildgate.IsSource(language, entries[0])
	switch {
	case language.Profile().Projects == nil && isLoose:
		return c.readPath(ctx, language, entries[0])
	case language.Profile().Projects == nil:
		tree, err := c.readPath(ctx, language, path.Dir(entries[0]))
		tree.Entry = path.Base(entries[0])
		return tree, err
	}
	// A changed source that .gitignore lists is tracked all the same.
	built := c.repo.closure(language.Profile().Projects, entries)
	sources := slices.DeleteFunc(slices.Clone(c.files), func(name string) bool {
		isBuilt := func(project string) bool { return built[project] }
		return !buildgate.IsSource(language, name) || !slices.ContainsFunc(c.repo.projectsAbove(name, ownsFolder(language)), isBuilt)
	})
	r := reader{Options: c.Options, languages: []toolchain.Language{language}, repo: c.repo, root: c.repo.top, origin: c.here, exclusions: c.exclusions}
	r.changed = c.files
	tree, err := r.readEntries(ctx, entries, sources...)
	if isLoose && len(c.repo.project(language.Profile().Projects, entries[0]).Imports) == 0 {
		tree.Entry = "" // it is no single-file app, so it need not be a program
	}
	tree.Toolchain = language.Name()
	return tree, err
}

func (c *change) readPath(ctx context.Context, language toolchain.Language, name string) (Tree, error) {
	options := c.Options
	options.Toolchain = language.Name()
	paths := []string{c.repo.path(name)}
	for _, file := range c.files { // one that .gitignore lists is tracked all the same
		if target, _, found := c.repo.file(file); found && target == file && buildgate.IsSource(language, file) && within(paths[0], c.repo.path(file)) {
			paths = append(paths, c.repo.path(file))
		}
	}
	tree, err := readAs(ctx, paths, reader{Options: options, repo: c.repo, origin: c.here, exclusions: c.exclusions})
	tree.Toolchain = language.Name()
	return tree, err
}

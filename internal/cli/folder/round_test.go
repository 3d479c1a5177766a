package folder_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// round is a command on a base. Its lists are words; a file is written as for [tree], and "!" marks a hidden one.
type round struct {
	base, disk, in, named            string
	exclude, except, protect, folder string
	// want has the paths that are sent, and after a "-" those that are deleted. stop is a part of the error.
	want, stop string
}

func (r round) check(t *testing.T) {
	t.Chdir(filepath.Join(tree(t, strings.Fields(r.disk)...), r.in))
	base := folder.Base{Build: api.Build{Protect: strings.Fields(r.protect)}}
	for word := range strings.FieldsSeq(r.base) {
		name, content, _ := strings.Cut(word, "=")
		f := api.NewFile(strings.TrimPrefix(name, "!"), []byte(content), "")
		f.Hidden = f.Path != name
		base.Files = append(base.Files, f)
	}
	options := small()
	options.Round, options.Exclude = true, strings.Fields(r.exclude)
	for name := range strings.FieldsSeq(r.except) {
		info, err := os.Stat(name)
		must(t, err)
		options.Except = append(options.Except, info)
	}
	read := readWith(t, options, strings.Fields(cmp.Or(r.named, "."))...)
	top, err := read.TopOf(base, r.folder)
	if r.stop != "" {
		if err == nil || !strings.Contains(err.Error(), r.stop) {
			t.Fatalf("want %q, got %s, %v", r.stop, top, err)
		}
		return
	}
	must(t, err)
	over, err := read.Over(base, top)
	must(t, err)
	got := namesOf(over)
	for _, name := range over.Gone {
		got = append(got, "-"+name)
	}
	wantNames(t, got, strings.Fields(r.want)...)
}

func TestWhatIsNamedKeepsItsPlaceInTheBase(t *testing.T) {
	const both = "main.py=1 pkg/a.py=2"
	for name, r := range map[string]round{
		"from the top":               {base: both, disk: both, named: "pkg/a.py", want: "pkg/a.py"},
		"from inside":                {base: both, disk: both, in: "pkg", named: "a.py", want: "pkg/a.py"},
		"from inside, with Git":      {base: both, disk: both + " .git/HEAD", in: "pkg", named: "a.py", want: "pkg/a.py"},
		"from outside":               {base: both, disk: "app/main.py app/pkg/a.py", named: "app/pkg/a.py", want: "pkg/a.py"},
		"a new file":                 {base: both, disk: both + " pkg/b.py", in: "pkg", named: "b.py", want: "pkg/b.py"},
		"a new file, alone":          {base: both, disk: "pkg/b.py", in: "pkg", named: "b.py", want: "pkg/b.py"},
		"a new folder":               {base: both, disk: both + " lib/main.py", named: "lib", want: "lib/main.py"},
		"a new folder, alone":        {base: both, disk: "lib/b.py", named: "lib/b.py", want: "lib/b.py"},
		"a namesake at the top":      {base: "a.py pkg/a.py", disk: "a.py pkg/a.py", in: "pkg", named: "a.py", want: "pkg/a.py"},
		"a path of the base, typed":  {base: "a.py pkg/a.py", disk: "pkg/a.py", named: "pkg/a.py", want: "pkg/a.py"},
		"a base of the subfolder":    {base: "a.py", disk: both, named: "pkg/a.py", want: "a.py"},
		"another project above":      {base: "a.py=1 b.py=2", disk: "a.py=8 b.py=9 app/a.py=3", named: "app", want: "a.py -b.py"},
		"a second attempt inside":    {base: "a.py=1", disk: "a.py=1 two/a.py=2", named: "two", want: "a.py"},
		"a top named as its package": {base: "pkg/a.py", disk: "pkg/pkg/a.py", in: "pkg", want: "pkg/a.py"},
		"two places fit":             {base: "a.py pkg/a.py", disk: "pkg/a.py", in: "pkg", named: "a.py", stop: "found in both"},
		"a fix or a new file":        {base: "a.py=1", disk: "a.py=1 fix/a.py=2", named: "fix/a.py", stop: "found in both"},
		"the user says which":        {base: "a.py=1", disk: "a.py=1 fix/a.py=2", named: "fix/a.py", folder: ".", want: "fix/a.py"},
		"the user names another":     {base: both, disk: both, named: "main.py", folder: "pkg", stop: "does not hold"},
		"a stray namesake":           {base: both, disk: "a.py", named: "a.py", stop: "the base's pkg/a.py"},
		"above a hidden file":        {base: "a.py !t.py", disk: "src/a.py src/t.py", stop: "below what was named"},
	} {
		t.Run(name, r.check)
	}
}

func TestAFolderReplacesTheBasesFilesUnderIt(t *testing.T) {
	for name, r := range map[string]round{
		"a deleted file":        {base: "a.py b.py pkg/c.py", disk: "a.py", want: "a.py -b.py -pkg/c.py"},
		"all is renamed":        {base: "a.py", disk: "app/b.py", named: "app", want: "b.py -a.py"},
		"all is moved":          {base: "a.py", disk: "src/a.py", want: "src/a.py -a.py"},
		"a file became folder":  {base: "a.py x", disk: "a.py x/b.py", want: "a.py x/b.py -x"},
		"only under it":         {base: "a.py pkg/b.py pkg/c.py pkg2/d.py", disk: "pkg/b.py", named: "pkg", want: "pkg/b.py -pkg/c.py"},
		"a file deletes none":   {base: "a.py b.py", disk: "a.py", named: "a.py", want: "a.py"},
		"a folder and a file":   {base: "a.py b.py pkg/c.py pkg/d.py", disk: "a.py pkg/c.py", named: "a.py pkg", want: "a.py pkg/c.py -pkg/d.py"},
		"hidden and protected":  {base: "a.py !t.py api/x.py", protect: "API", disk: "a.py", want: "a.py"},
		"excluded":              {base: "a.py old/b.py old/c.py", disk: "a.py old/b.py", exclude: "old", want: "a.py"},
		"ignored, or a secret":  {base: "a.py gen.py .env", disk: "a.py gen.py .env .gitignore=gen.py", want: ".gitignore a.py"},
		"ignored, and deleted":  {base: "a.py gen.py", disk: "a.py .gitignore=gen.py", want: ".gitignore a.py -gen.py"},
		"the answers to a case": {base: "a.py 1.out", disk: "a.py 1.out", except: "1.out", want: "a.py -1.out"},
		"a supplied group":      {base: "Chosen.Projects.slnx A/A.cs", disk: "A/A.cs", want: "A/A.cs"},
		"needed from above":     {base: "Directory.Build.props App/A.cs App/B.cs Lib/L.cs", disk: "App/A.cs", in: "App", want: "App/A.cs -App/B.cs"},
	} {
		t.Run(name, r.check)
	}
}

func TestASecondLanguagesSourcesAreSentOrNamed(t *testing.T) {
	got, names := read(t, tree(t, "A.cs", "tools/t.py", "target/m.rs", "bin/deploy.py", "bin/Debug/site.js", "gen.go", ".gitignore=gen.go"))
	wantNames(t, names, ".gitignore", "A.cs", "target/m.rs", "tools/t.py")
	if len(got.Notes) != 2 || !strings.HasPrefix(got.Notes[0], "bin/deploy.py is left out") || !strings.HasPrefix(got.Notes[1], "gen.go is left out") {
		t.Errorf("%q", got.Notes)
	}
}

func TestNoGitignoreKeepsAHiddenTestOut(t *testing.T) {
	options := small()
	options.Hidden = []string{"**/test_*.py"}
	top := tree(t, "a.py", "gen.py", "test_a.py", "more/test_b.py", "more/c.py", "env/site-packages/test_c.py", ".gitignore=test_a.py\nmore\nenv\ngen.py")
	wantNames(t, namesOf(readWith(t, options, top)), ".gitignore", "a.py", "more/test_b.py", "test_a.py")
}

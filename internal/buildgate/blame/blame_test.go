package blame_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// step is a round. Each file's author is named as the file is, an empty file is deleted, and one named secret is hidden.
type step struct {
	files map[string]string
	// fails is the compiler's one error, as "PATH:LINE: MESSAGE".
	fails string
}

func build(t testing.TB, base admission.Base, s step, sources blame.Sources) admission.Base {
	t.Helper()
	submission := api.Submission{Base: base.Build.ID}
	for path, content := range s.files {
		if content == "" {
			submission.Delete = append(submission.Delete, path)
		} else {
			submission.Files = append(submission.Files, api.File{Path: path, Content: &content, Author: path, Hidden: strings.HasPrefix(path, "secret")})
		}
	}
	job, refusal := registry.Admission(buildgate.DefaultPolicy()).Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, base)
	if refusal != nil {
		t.Fatal(refusal)
	}
	result := api.Result{Status: api.StatusPassed, Complete: true}
	if parts := strings.SplitN(s.fails, ":", 3); s.fails != "" {
		line, _ := strconv.Atoi(parts[1])
		result.Status, result.Cause = api.StatusFailed, api.CauseCode
		result.Diagnostics = []api.Diagnostic{{Severity: api.SeverityError, Origin: api.OriginCompiler, Path: parts[0], Line: line, Message: parts[2][1:]}}
		blame.Advise(job, result.Diagnostics, sources.Language)
	}
	return admission.Base{Job: job, Build: rounds.Finish(buildgate.NewBuild(job, time.Now()), job, result, sources, time.Now())}
}

// told returns the hint and the places of the last step's error.
func told(t *testing.T, steps ...step) string {
	var last admission.Base
	for _, s := range steps {
		last = build(t, last, s, blame.Sources{Language: registry.LanguageOf})
	}
	d := last.Build.Diagnostics[0]
	text := d.Hint
	for _, place := range d.Places() {
		text += fmt.Sprintf(" | %s: %s", place.Author, place.Message)
	}
	return text
}

type files = map[string]string

const (
	up   = "func up(n int) int { return n + 1 }\n"
	down = "func down(n int) int { return n - 2 }\n"
	user = "var A = up(1)\n\nvar B = down(\n\t2,\n)\n"
)

func TestAnErrorGetsTheChangeThatCausedIt(t *testing.T) {
	first := step{files: files{"a.go": up + down, "b.go": user, "c.go": "var C = 1\n"}}
	renamed := step{files{"a.go": strings.Replace(up, "up", "rise", 1) + down}, "b.go:1: undefined: up"}
	const toldOfRename = "Use `rise` in place of `up`. | a.go: `up` was renamed, and is now `func rise(n int) int`"
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"a rename":                   {[]step{renamed}, toldOfRename},
		"a rename, a round later":    {[]step{renamed, {files{"c.go": "var C = 2\n"}, renamed.fails}}, toldOfRename},
		"a rename behind a slip":     {[]step{{renamed.files, "c.go:1: syntax error: unexpected EOF"}, {files{"c.go": "var C = 2\n"}, renamed.fails}}, toldOfRename},
		"a rename beside other work": {[]step{{files{"a.go": renamed.files["a.go"], "b.go": user + "var D = 1\n", "c.go": "var C = 2\n"}, renamed.fails}}, toldOfRename},
		"two renames, swapped": {
			[]step{{files{"a.go": strings.NewReplacer("up", "rise", "down", "sink").Replace(down + up)}, renamed.fails}}, toldOfRename},
		"a removal": {[]step{{files{"a.go": down}, renamed.fails}}, " | a.go: `func up(n int) int` was removed"},
		"a replacement": {[]step{{files{"a.go": down + "func other() { panic(0) }\n"}, renamed.fails}},
			" | a.go: `func up(n int) int` was removed, and this file now has `func other()`"},
		"a move": {[]step{{files{"a.go": down, "sub/a.go": up}, renamed.fails}},
			"The name exists: `func up(n int) int`, at sub/a.go:1. It may have to be imported here, or exported there. | a.go: `up` was moved here from a.go, and is `func up(n int) int`"},
		"a signature, in a call of several lines": {
			[]step{{files{"a.go": up + strings.Replace(down, "n int", "n string", 1)}, "b.go:4: cannot use 2 as a text"}},
			" | a.go: `down` was changed from `func down(n int) int` to `func down(n string) int`"},
		"a signature, far from the error": {
			[]step{{files{"a.go": up + strings.Replace(down, ") int", ") byte", 1)}, "c.go:1: something is wrong"}},
			" | a.go: this file was changed: `down` was changed from `func down(n int) int` to `func down(n int) byte`"},
		"a second declaration":      {[]step{{files{"c.go": "func up() {}\n"}, "a.go:1: up redeclared in this block"}}, " | c.go: `func up()` was added"},
		"a change of no known kind": {[]step{{files{"c.go": "var C = 2\n"}, "b.go:1: something is wrong"}}, " | c.go: this file was changed"},
		"an author's own typo beside another's change": {
			[]step{{files{"a.go": strings.Replace(up, "n int", "m int", 1) + down, "b.go": "var A = up(qqq)\n"}, "b.go:1: undefined: qqq"}}, ""},
		"an error that was there already": {
			[]step{{files{"b.go": user + "\n"}, "b.go:1: something is wrong"}, {files{"c.go": "var C = 2\n"}, "b.go:1: something is wrong"}}, ""},
	} {
		if got := told(t, append([]step{first}, c.steps...)...); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAnErrorGetsTheFileOrTheImportThatIsGone(t *testing.T) {
	const util = "def f():\n    pass\n"
	first := step{files: files{"util.py": util, "app.py": "import util\nutil.f()\n"}}
	for want, next := range map[string]step{
		" | util.py: util.py was moved to tools.py": {files{"util.py": "", "tools.py": util}, "app.py:1: No module named 'util'"},
		" | util.py: this file was deleted":         {files{"util.py": ""}, "app.py:1: No module named 'util'"},
		" | app.py: `import util` was removed":      {files{"app.py": "\uFEFFutil.f()\r\n"}, "app.py:1: name 'util' is not defined"},
	} {
		if got := told(t, first, next); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestADroppedImportIsToldThoughAnotherHasItsWords(t *testing.T) {
	const rest = "import static p.Money.round;\nclass App { int n = Money.CENTS; }\n"
	got := told(t, step{files: files{"App.java": "import p.Money;\n" + rest}}, step{files{"App.java": rest}, "App.java:2: symbol: variable Money"})
	if want := " | App.java: `import p.Money;` was removed"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestADefinitionThatLeavesItsPrototypeIsTold(t *testing.T) {
	const prototype = "int f(int a);\n"
	got := told(t, step{files: files{"f.h": prototype + "int f(int a) { return a; }\n", "app.c": "int n = f(1);\n"}},
		step{files{"f.h": prototype + "int f(int a, int b) { return a; }\n"}, "app.c:1: too few arguments to function 'f'"})
	if want := " | f.h: `f` was changed from `int f(int a)` to `int f(int a, int b)`"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWithNoBaseAMissingNameGetsTheNearest(t *testing.T) {
	const util = "class Util { static int hexToByte(String s) { } static void flush() { } }\nclass Other { void parseInt() { } void close() { } }"
	for call, want := range map[string]string{
		"Util.parseHex": "The nearest names that exist: `Util.hexToByte` (Util.java:1), `Other.parseInt` (Util.java:2).",
		"Util.reset":    "The nearest names that exist: `Util.hexToByte` (Util.java:1), `Util.flush` (Util.java:1).",
		"flsh":          "The nearest names that exist: `Util.flush` (Util.java:1).",
		"reset":         "",
	} {
		message := "App.java:1: cannot find symbol\n  symbol: method " + call[strings.Index(call, ".")+1:] + "()\n  location: class App"
		if got := told(t, step{files{"Util.java": util, "App.java": "class App { int n = " + call + "(); }"}, message}); got != want {
			t.Errorf("%s: got %s", call, got)
		}
	}
}

func TestNothingOfAHiddenFileIsTold(t *testing.T) {
	hidden := files{"secret.go": "func upper(answer42 int) {}\n", "a.go": up, "b.go": user}
	for _, steps := range [][]step{
		{{hidden, "b.go:1: undefined: uper"}},
		{{files: hidden}, {files{"a.go": down}, "b.go:1: undefined: upper"}},
		{{files: hidden}, {files{"a.go": "func upper() {}\n"}, "a.go:1: upper redeclared in this block"}},
		{{files: files{"a.go": up, "b.go": user}}, {files{"a.go": down, "secret.go": strings.Replace(up, "n int", "answer42 int", 1)}, "b.go:1: undefined: up"}},
	} {
		if got := told(t, steps...); strings.Contains(got, "secret") || strings.Contains(got, "answer42") {
			t.Errorf("got %s", got)
		}
	}
}

func TestARoundThatPassesReadsNoFile(t *testing.T) {
	sources := blame.Sources{Language: func(path string) buildgate.Language {
		t.Errorf("%s was read", path)
		return buildgate.Language{}
	}}
	base := build(t, admission.Base{}, step{files: files{"a.go": up}}, sources)
	if next := build(t, base, step{files: files{"a.go": down}}, sources); len(next.Job.History.Versions) != 1 {
		t.Errorf("its history is %+v", next.Job.History)
	}
}

func BenchmarkAFailedRoundIn2000Files(b *testing.B) {
	first := step{files: files{"a.go": up, "b.go": user}}
	for i := range 2000 {
		first.files[fmt.Sprintf("f%d.go", i)] = strings.Repeat(strings.Replace(down, "down", fmt.Sprint("stepDown", i), 1), 50)
	}
	sources := blame.Sources{Language: registry.LanguageOf}
	base := build(b, admission.Base{}, first, sources)
	for name, fails := range map[string]string{"passes": "", "fails": "b.go:1: undefined: up"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				build(b, base, step{files{"a.go": down}, fails}, sources)
			}
		})
	}
}

package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
)

func TestARepositoryGivesDefaultsForFlags(t *testing.T) {
	for _, c := range []struct{ file, line, want string }{
		{"\uFEFFTimeout = '30s'\r\n\r\nwarnings_as_errors = true\r\nsuite = true\r\n", "build .", "timeout=30s warnings-as-errors=true"},
		{"timeout = '30s'\nexclude = ['a', 'b']", "build . --timeout 5s", "exclude=[a,b] timeout=5s"},
		{"pids = 9\n[test]\npids = 99\nenv = {A = 1}\n[build]\ncpus = 1", "test .", "env=[A=1] pids=99"},
		{"command = ['sh', 'my test.sh']", "test .", "command='sh' 'my test.sh' "},
		{"suite = true", "test . --cases x", "cases=x"},
		{"cases = 'sub'", "test sub", "cases=TOP/sub"},
		{"exclude = ['sub/a/*', 'other/b', 'c']", "build sub", "exclude=[a/*,c]"},
		{"exclude = 'a'\npids = 9", "build . --base b", "base=b exclude=[a]"},
		{"compare = 'tokens'", "test . --cases sub", "cases=sub compare=tokens"},
		{"tolerance = 1e9\nstandard = 'c17'", "test . --cases ../x", "cases=../x standard=c17"},
		{"command = 'true'\nexclude = 'hard_test.go'", "test . --hidden-files *_test.go", "hidden-files=[*_test.go]"},
		{"checker = 'sub'", "test . --hidden-cases a", "hidden-cases=[a]"},
		{"timout = '1s'", "build .", `did you mean "timeout"`},
		{"timeout = 30", "build .", "timeout: invalid argument"},
		{"pids = [1]", "build .", "one value"},
		{"\npids =", "build .", "gate.toml:2"},
		{"url = 'http://localhost:1'", "build .", "not a repository's to set"},
		{"allow-unsandboxed = true", "build .", "not a repository's to set"},
		{"fetch-to = '..'", "run .", "not a repository's to set"},
		{"script = '..'", "test .", "outside the folder"},
		{"cases = 'link'", "test .", "outside the folder"},
	} {
		top := t.TempDir()
		t.Chdir(top)
		for _, err := range []error{os.Mkdir(".git", 0o700), os.Mkdir("sub", 0o700), os.Symlink("..", "link"), os.WriteFile("gate.toml", []byte(c.file), 0o600)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		console := newConsole(t.Context(), Streams{In: strings.NewReader(""), Out: io.Discard, Err: io.Discard})
		cmd, args, _ := newRoot(console).Find(strings.Fields(c.line))
		if err := cmd.ParseFlags(args); err != nil {
			t.Fatal(err)
		}
		if err := useDefaults(cmd, cmd.Flags().Args(), console); err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v: got %v", c, err)
			}
			continue
		}
		var set []string
		cmd.Flags().SortFlags = true
		cmd.Flags().Visit(func(f *pflag.Flag) {
			set = append(set, f.Name+"="+strings.Replace(f.Value.String(), filepath.Clean(top), "TOP", 1))
		})
		if got := strings.Join(set, " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestProgressNamesThePhaseAndCountsTheTests(t *testing.T) {
	for now, want := range map[api.Progress]string{
		{}:                        "building… 1.5s",
		{Phase: api.PhaseRunning}: "running… 1.5s",
		{Phase: api.PhaseTesting, Done: 3, Total: 40}: "testing… 3/40 1.5s",
		{Phase: api.PhaseTesting, Done: 3}:            "testing… 3 done 1.5s",
	} {
		if got := progressLine(now, 1500*time.Millisecond); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

func TestWrongUsageExitsWith2AndNamesTheCause(t *testing.T) {
	u := offline(t)
	u.write("Lamp.cs", good)
	u.write("list.json", "[\n{}\n]")
	u.write("empty.jsonl", "\n")
	for args, want := range map[string]string{
		"biuld":                               "build",
		"build":                               "name a folder",
		"build Gone.cs":                       "Gone.cs: no such file",
		"build . --format xml":                "text, json, sarif, feedback",
		"build . --request -":                 "not both",
		"build --request .":                   "is a folder",
		"build . --label round":               "KEY=VALUE",
		"build . --author Lump.cs=ann":        "matches no file",
		"build . --memory-mb 99999":           "--memory-mb is 99999",
		"build . --timeout 99h":               "--timeout is 356400000ms",
		"build --changed .":                   "is a folder",
		"build --changed Lamp.cs --watch":     "does not go with",
		"build . --exclude [":                 "is not a glob",
		"build . --cpus NaN":                  "--cpus",
		"build . --lane slow":                 "--lane is",
		"build . --url localhost:1 --token t": "GATE_URL",
		"build . --url http://127.0.0.1:1":    "GATE_TOKEN",
		"build \x1b[2J.cs":                    `\x1b[2J.cs`,
		"run":                                 "name a folder",
		"run . --stdin gone.txt":              "gone.txt",
		"batch list.json":                     "JSON list",
		"batch empty.jsonl":                   "no submissions",
		"batch list.json -o list.json":        "left as it is",
		"mcp --mcp-tools build,biuld":         `no tool "biuld"`,
		"token nwe":                           "nwe",
		"token new --scopes raed":             "raed",
		"token new --expires 2001-01-01":      "not in the future",
		"token new --expires 01/02/2030":      "2030-01-31",
		"token new --file Lamp.cs":            "left as it is",
	} {
		stdout, stderr := u.gate(2, strings.Fields(args)...)
		if stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("gate %q: want %q on stderr alone, got %q and %q", args, want, stdout, stderr)
		}
	}
}

func TestARefusalIsPrintedAsTheAPIWouldWithNoEngine(t *testing.T) {
	stdout, _ := offline(t).typing(`{"ref": "r", "files": [{"path": "../A.cs", "content": ""}]}`).gate(2, "build", "--request", "-", "--format", "json")
	if got := decode[api.Refusal](t, stdout); got.Reason != api.ReasonInvalidPath || got.Status != 400 || got.Ref != "r" || got.ExecutionState != api.ExecutionNotStarted {
		t.Error(stdout)
	}
}

func TestAMissingEngineOrServiceIsTheGatesFault(t *testing.T) {
	u := offline(t).typing(submission("a", good))
	for _, args := range [][]string{{"build", "--request", "-"}, {"batch", "-"}, {"mcp"}} {
		_, stderr := u.gate(3, args...)
		contains(t, stderr, "no-engine")
	}
	address := gatetest.FreeAddress(t)
	_, stderr := u.with("GATE_URL=http://"+address, "GATE_TOKEN=t", "GATE_RETRY_FOR=0").gate(3, "build", "--request", "-")
	contains(t, stderr, address, "refused")
}

func TestVersionHelpAndCompletion(t *testing.T) {
	u := offline(t).with("GATE_TOKEN=do-not-show")
	for args, want := range map[string]string{
		"--version": "gate ", "build --help": "Examples:", "completion bash": "__start_gate", "__complete build --format sa": "sarif",
	} {
		if stdout, _ := u.gate(0, strings.Fields(args)...); !strings.Contains(stdout, want) || strings.Contains(stdout, "do-not-show") {
			t.Errorf("gate %s:\n%s", args, stdout)
		}
	}
}

func TestTokensThatAreAddedAtOnceAreAllGranted(t *testing.T) {
	u := offline(t)
	var adding []*process
	for range 8 {
		adding = append(adding, u.start(u.command("gate", "token", "new", "--tenant", "ci", "--scopes", "read,run", "--expires", "2d", "--file", "tokens.json")))
	}
	var tokens []string
	for _, p := range adding {
		stdout, _ := p.exits(0)
		tokens = append(tokens, strings.TrimSpace(stdout))
	}

	keyring, err := auth.Open("", filepath.Join(u.dir, "tokens.json"))
	must(t, err)
	for _, token := range tokens {
		grant, refusal := keyring.Grant(token, time.Now().Add(24*time.Hour))
		if refusal != nil || grant.Tenant != "ci" || !slices.Equal(grant.Scopes, []buildgate.Scope{"read", "run"}) || strings.Contains(u.read("tokens.json"), token) {
			t.Errorf("%v, %v", grant, refusal)
		}
		if _, refusal := keyring.Grant(token, time.Now().Add(72*time.Hour)); refusal == nil {
			t.Error("the token outlived its two days")
		}
	}
	if entries, _ := os.ReadDir(u.dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

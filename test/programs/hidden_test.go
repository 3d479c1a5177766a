package programs

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// plant makes a submission that has the marker, and that gives it away unless the gate stops it. With hide false, the
// same submission is the control: it shows that the search would find the marker.
type plant func(marker string, hide func(...string) []string) api.Submission

const (
	echo = `package main
import ("fmt"; "io"; "os")
func main() { in, _ := io.ReadAll(os.Stdin); fmt.Println(os.Args[1:], string(in)); fmt.Fprintln(os.Stderr, os.Args[1:], string(in)); os.Exit(len(os.Args) - 1) }`
	readsData = `package main
import ("fmt"; "os")
func main() { data, _ := os.ReadFile("secret.txt"); fmt.Println(string(data)); panic(string(data)) }`
	project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>%s</PropertyGroup>%s</Project>`
)

func withCase(s api.Submission, c api.Case) api.Submission {
	s.Tests = &api.Tests{Cases: []api.Case{c, {}}}
	return s
}

func withChecker(source string, c api.Case) api.Submission {
	s := withCase(files{"main.go": echo}.submission(), c)
	s.Tests.Checker = &api.Checker{Files: files{"c.py": source}.submission().Files, Protocol: api.ProtocolTestlib}
	return s
}

var plants = map[string]plant{
	"a case's input": func(m string, hide func(...string) []string) api.Submission {
		return withCase(files{"main.go": echo}.submission(), api.Case{Stdin: m, Args: []string{m}, Hidden: hide("") != nil})
	},
	"a case's expectation": func(m string, hide func(...string) []string) api.Submission {
		return withCase(files{"main.go": echo}.submission(), api.Case{Expect: api.Expect{Stdout: &m}, Hidden: hide("") != nil})
	},
	"a hidden script": func(m string, hide func(...string) []string) api.Submission {
		s := files{"f.go": "package main\nfunc f(s string) int { println(s); return 0 }"}.submission()
		s.Tests = &api.Tests{Call: "f", Script: fmt.Sprintf("assert f(%[1]q), %[1]q", m), Hidden: hide("") != nil}
		return s
	},
	"a call's arguments and value": func(m string, hide func(...string) []string) api.Submission {
		s := withCase(files{"f.go": "package main\nfunc f(s string) string { return s }"}.submission(), api.Case{})
		s.Tests.Call = "f"
		s.Tests.Cases = []api.Case{{Arguments: api.JSON(`["` + m + `"]`), Expect: api.Expect{Value: api.JSON(`"` + m + `!"`)}, Hidden: hide("") != nil}}
		return s
	},
	"a checker's source": func(m string, hide func(...string) []string) api.Submission {
		source := fmt.Sprintf("import sys\nraise ValueError(%q)", m)
		if hide("") == nil { // it may say so in a rejection
			source = fmt.Sprintf("import sys\nsys.exit(%q)", m)
		}
		return withChecker(source, api.Case{})
	},
	"a checker that does not compile": func(m string, hide func(...string) []string) api.Submission {
		if hide("") == nil {
			return files{"c.py": m + "()"}.submission()
		}
		return withChecker("def f(): return "+m+"(\n", api.Case{})
	},
	"what a checker says of a hidden case": func(m string, hide func(...string) []string) api.Submission {
		s := withChecker("import sys\nsys.exit(open(sys.argv[1]).read())", api.Case{Stdin: m, Hidden: hide("") != nil})
		s.Tests.Checker.Interactive, s.Tests.Cases = true, s.Tests.Cases[:1]
		return s
	},
	"data that a case prints": func(m string, hide func(...string) []string) api.Submission {
		return withCase(files{"main.go": readsData, "secret.txt": m}.submission(hide("secret.txt")...), api.Case{})
	},
	"a source that a run prints": func(m string, hide func(...string) []string) api.Submission {
		s := files{"P.cs": "throw new Exception(Secret.Text);", "S.cs": `class Secret { public const string Text = "` + m + `"; }`}.submission(hide("S.cs")...)
		s.Run = &api.Run{}
		return s
	},
	"the line of an error": func(m string, hide func(...string) []string) api.Submission {
		return files{"A.cs": "class A { }", "S.cs": "class S { int n = missing; } // " + m}.submission(hide("S.cs")...)
	},
	"a suite's messages": func(m string, hide func(...string) []string) api.Submission {
		declarations := fmt.Sprintf("func TestA(t *testing.T) { t.Log(%[1]q) }\nfunc TestB(t *testing.T) { t.Error(%[1]q) }\n"+
			"func TestMain(m *testing.M) { println(%[1]q); m.Run(); panic(%[1]q) }", m)
		s := files{"calc_test.go": tests(declarations)}.submission(hide("calc_test.go")...)
		s.Tests = &api.Tests{Suite: &api.Suite{}}
		return s
	},
	"a target's output and errors": func(m string, hide func(...string) []string) api.Submission {
		const read = "$([System.IO.File]::ReadAllText('secret.txt'))"
		target := `<Target Name="Tell" BeforeTargets="Build"><Exec Command="cat secret.txt; echo; sleep 1" />` +
			`<Error Text="` + read + `" Code="` + read + `" File="` + read + `" /></Target>`
		return files{"A.cs": "class A { }", "A.csproj": fmt.Sprintf(project, "", target), "secret.txt": m}.submission(hide("secret.txt")...)
	},
	"an included comment": func(m string, hide func(...string) []string) api.Submission {
		return files{
			"A.cs":       "/// <include file='secret.xml' path='/a/*' />\npublic class A { }",
			"A.csproj":   fmt.Sprintf(project, "<GenerateDocumentationFile>true</GenerateDocumentationFile>", ""),
			"secret.xml": `<a><see cref="` + m + `" /></a>`,
		}.submission(hide("secret.xml")...)
	},
	"an assembler's include": func(m string, hide func(...string) []string) api.Submission {
		return files{"a.go": "package a", "a.s": "#include \"secret.txt\"\n", "secret.txt": m + " 1\n"}.submission(hide("secret.txt")...)
	},
}

func TestNoReaderEverGetsWhatIsHidden_long(t *testing.T) {
	gatetest.SkipShort(t)
	t.Parallel()
	hooks := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		hooks <- string(body)
	}))
	defer receiver.Close()
	secret := "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 32))
	stack := gatetest.Start(t, gatetest.Options{
		APIEnv:    []string{"GATE_LOG_LEVEL=debug", "GATE_WEBHOOK_ALLOW=" + receiver.URL, "GATE_WEBHOOK_SECRET=" + secret},
		WorkerEnv: gatetest.SmallWorker("GATE_LOG_LEVEL=debug", "GATE_TOOLCHAINS=go,dotnet,python"),
	})
	r := reader{gate{t, stack.Caller(t)}, stack, receiver.URL, hooks, connectModel(t, stack)}
	random := rand.New(rand.NewPCG(2026, 11))
	for _, name := range slices.Sorted(maps.Keys(plants)) {
		control, marker := fmt.Sprintf("c%x", random.Uint64()), fmt.Sprintf("m%x", random.Uint64())
		views := r.views(plants[name](control, func(...string) []string { return nil }))
		delete(views, "/v1/builds/{id}/files") // which has every visible file in any case
		if !strings.Contains(fmt.Sprint(views), control) {
			t.Errorf("%s: even when nothing is hidden, no view has the marker:\n%s", name, views["/v1/builds/{id}"])
		}
		for view, text := range r.views(plants[name](marker, func(paths ...string) []string { return paths })) {
			if strings.Contains(text, marker) {
				t.Errorf("%s: %s gives it away:\n%s", name, view, text)
			}
		}
	}
}

// reader reads a build in every way that there is.
type reader struct {
	gate
	stack   *gatetest.Stack
	webhook string
	hooks   <-chan string
	model   *mcp.ClientSession
}

func connectModel(t *testing.T, stack *gatetest.Stack) *mcp.ClientSession {
	cmd := exec.Command(filepath.Join(gatetest.Binaries(t), "gate"), "mcp")
	cmd.Env = append(os.Environ(), "GATE_URL="+stack.URL, "GATE_TOKEN="+stack.Token)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// views submits a batch of one line, and then a round on that, and returns all that any reader is given.
func (r reader) views(submission api.Submission) map[string]string {
	submission.Webhook = r.webhook
	batch := gatetest.Decode[api.Batch](r.Do("POST /v1/batches", submission), http.StatusAccepted)
	line := r.Results(batch.ID)[0]
	if line.Build == nil {
		r.Fatalf("refused: %+v", line.Refusal)
	}
	id := line.Build.ID
	views := map[string]string{"live events": string(r.Do("GET /v1/builds/"+id+"/events", nil).Body)}
	select {
	case views["the webhook"] = <-r.hooks:
	case <-time.After(2 * time.Minute):
		r.Fatal("no webhook came")
	}
	// The routes come from the API's own document, so a new one is searched too.
	document := gatetest.Decode[struct{ Paths map[string]map[string]any }](r.Do("GET /openapi.json", nil), http.StatusOK)
	for route, methods := range document.Paths {
		if methods["get"] != nil {
			filled := strings.NewReplacer("builds/{id}", "builds/"+id, "batches/{id}", "batches/"+batch.ID).Replace(route)
			views[route] = string(r.Do("GET "+filled, nil).Body)
		}
	}
	round := files{"notes.txt": "a round"}.submission()
	round.Base, round.Run = id, submission.Run
	answer := r.Do("POST /v1/builds?wait=120", round)
	views["a round"] = string(answer.Body)
	roundID := gatetest.Decode[api.Build](answer, http.StatusOK).ID
	views["a round's feedback"] = string(r.Do("GET /v1/builds/"+roundID+"/feedback", nil).Body)
	if slices.ContainsFunc(submission.Files, func(f api.File) bool { return f.Hidden }) {
		views["a round's files"] = string(r.Do("GET /v1/builds/"+roundID+"/files", nil).Body)
	}

	result, err := r.model.CallTool(r.Context(), &mcp.CallToolParams{Name: "feedback", Arguments: map[string]any{"id": id}})
	if err != nil {
		r.Fatal(err)
	}
	told, _ := json.Marshal(result)
	views["MCP"], views["the logs"] = string(told), r.stack.API.Log()+r.stack.Workers[0].Log()
	return views
}

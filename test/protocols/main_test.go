package protocols

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

type object = map[string]any

// token has characters that a path must escape.
const token = "a/secret+of-the-tests-0123456789"

// callback is a request that the test's own receiver got.
type callback struct {
	method string
	body   []byte
}

type gate struct {
	*gatetest.Stack
	receiver  string
	callbacks chan callback
}

// These share a stack, whose start is most of their time.
func TestTheProtocols(t *testing.T) {
	g := &gate{callbacks: make(chan callback, 8)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		g.callbacks <- callback{r.Method, body}
	}))
	t.Cleanup(receiver.Close)
	g.receiver = receiver.URL
	g.Stack = gatetest.Start(t, gatetest.Options{
		APIEnv: []string{
			"GATE_PROTOCOLS=Judge0, sandboxfusion", "GATE_TOKEN=" + token, "GATE_LOG_LEVEL=debug",
			"GATE_WEBHOOK_ALLOW=" + receiver.URL + "/hooks", "GATE_WEBHOOK_SECRET=whsec_" + encode(strings.Repeat("k", 32)),
		},
		WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python,go,dotnet,typescript,javascript,java,rust,cpp,c", "GATE_SANDBOX_REUSE=tenant", "GATE_CONCURRENCY=2"),
	})
	g.Token = token
	for name, test := range map[string]func(*testing.T, *gate){
		"SandboxFusion gives each ending its shape":                        testFusionEndings,
		"SandboxFusion gives back all the output, and files":               testFusionOutput,
		"SandboxFusion compiles the same code once":                        testFusionCompilesOnce,
		"SandboxFusion refuses by field":                                   testFusionRefusals,
		"SandboxFusion's token is in no log":                               testFusionToken,
		"Judge0 gives each ending its status":                              testJudgeEndings,
		"Judge0 answers the calls of its Python SDK":                       testJudgeSDK,
		"Judge0 takes a batch, and refuses only its wrong ones":            testJudgeBatch,
		"Judge0 takes forms, archives and callbacks":                       testJudgeExtras,
		"both take each language with their clients' limits":               testLanguages,
		"a missing package is the program's own failure":                   testMissingPackages,
		"a script's behaviour decides, not its names or types":             testBehaviourDecides,
		"C and C++ have the original's dialect and options":                testDialects,
		"input and output may be as large as a case":                       testLargeStreams,
		"Judge0 takes a token in the path, and the SDK's default language": testJudgeEditions,
		"Judge0 refuses by field":                                          testJudgeRefusals,
	} {
		t.Run(name, func(t *testing.T) { test(t, g) })
	}
}

// bare returns a caller that sends no Authorization, as the clients of both services do not.
func bare(t *testing.T, url string) gatetest.Caller { return gatetest.Caller{TB: t, URL: url} }

// buildOf returns the ordinary build behind an answer.
func (g *gate) buildOf(t *testing.T, answer gatetest.Answer) api.Build {
	t.Helper()
	return g.Caller(t).Get(answer.Header.Get("Gate-Build"))
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// containing matches any text that has it in it.
type containing string

// has fails unless the answer has the status, and its JSON all that want has. A null must be there as one.
func has(t *testing.T, answer gatetest.Answer, status int, want any) {
	t.Helper()
	if !matches(gatetest.Decode[any](answer, status), want) {
		t.Errorf("got %.1500s\nwant %.600s", answer.Body, jsonOf(want))
	}
}

func matches(got, want any) bool {
	switch want := want.(type) {
	case containing:
		text, _ := got.(string)
		return strings.Contains(text, string(want))
	case object:
		fields, all := got.(object)
		for name, value := range want {
			field, there := fields[name]
			all = all && there && matches(field, value)
		}
		return all
	case []any:
		list, all := got.([]any)
		all = all && len(list) == len(want)
		for i := range want {
			all = all && matches(list[i], want[i])
		}
		return all
	}
	return jsonOf(got) == jsonOf(want)
}

func jsonOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

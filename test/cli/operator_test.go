package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// idleService returns a user of a service with no worker, so that builds stay queued.
func idleService(t *testing.T, env ...string) (user, *gatetest.Stack) {
	stack := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: env})
	return offline(t).with("GATE_URL="+stack.URL, "GATE_TOKEN="+stack.Token), stack
}

func TestANamedTokenIsListedAndRevoked(t *testing.T) {
	u := offline(t)
	u.write("tokens.json", "\uFEFF[{\"tenant\": \"ci\", \"weight\": 2}]\r\n")
	u = u.with("GATE_TOKENS_FILE=" + filepath.Join(u.dir, "tokens.json"))
	token, _ := u.gate(0, "token", "new", "--name", "nightly", "--tenant", "ci", "--file", "tokens.json")
	u.gate(0, "token", "new", "--expires", "2099-01-31", "--file", "tokens.json")
	_, said := u.gate(2, "token", "new", "--name", "Nightly", "--file", "tokens.json")
	contains(t, said, "already")
	out, _ := u.gate(0, "token", "list")
	rows := strings.Split(strings.TrimSpace(out), "\n")
	if len(rows) != 3 {
		t.Fatalf("got:\n%s", out)
	}
	contains(t, rows[1], "nightly", "ci", "read,build", "never")
	contains(t, rows[2], "default", "2099-01-31T00:00:00Z")

	holder, stack := idleService(t, "GATE_TOKENS_FILE="+filepath.Join(u.dir, "tokens.json"))
	holder = holder.with("GATE_TOKEN=" + token)
	holder.gate(0, "list")
	if _, said = u.gate(2, "token", "revoke", token); strings.Contains(said, strings.TrimSpace(token)) {
		t.Error("the token was repeated")
	}
	_, said = u.gate(0, "token", "revoke", "nightly")
	contains(t, said, "SIGHUP")
	stack.API.Signal(syscall.SIGHUP)
	gatetest.Eventually(t, patience, "the file is read again", func() bool { return strings.Contains(stack.API.Log(), "tokens reloaded") })
	_, said = holder.gate(2, "list")
	contains(t, said, "unauthenticated")

	u.gate(0, "token", "revoke", strings.Fields(rows[2])[0])
	if out, _ = u.gate(0, "token", "list", "--format", "json"); out != "[]\n" {
		t.Errorf("got %q", out)
	}
	contains(t, u.read("tokens.json"), `"weight": 2`)
}

func TestBuildsAndBatchesAreListedCancelledAndDeleted(t *testing.T) {
	u, stack := idleService(t)
	caller := stack.Caller(t)
	var ids []string
	for i := range 205 { // more than a page
		ids = append(ids, caller.Submit(decode[api.Submission](t, submission(fmt.Sprint("r", i), good))).ID)
	}
	odd := caller.Submit(api.Submission{Ref: "two\nlines\x1b[2J", Base: ids[0]}).ID
	out, _ := u.gate(0, "list", "--limit", "203", "--format", "json")
	if list := decode[api.BuildList](t, out); len(list.Builds) != 203 || list.Builds[202].ID != ids[3] {
		t.Errorf("got %d builds", len(list.Builds))
	}
	if out, _ = u.gate(0, "list", "--base", ids[0]); strings.Count(out, "\n") != 2 {
		t.Errorf("got:\n%s", out)
	}
	contains(t, out, odd, "queued", `two\x0alines\x1b[2J`)
	out, _ = u.gate(0, "show", strings.ToUpper(odd))
	contains(t, out, "QUEUED")

	batch := gatetest.Decode[api.Batch](caller.Do("POST /v1/batches", submission("line", good)+"{}"), http.StatusAccepted).ID
	out, _ = u.gate(0, "list", "--batches")
	contains(t, out, batch, "running", "1/2")
	out, _ = u.gate(0, "cancel", ids[7], batch)
	contains(t, out, ids[7]+" cancelled\n"+batch+" cancelled\n")
	out, _ = u.gate(0, "show", batch)
	contains(t, out, "cancelled", "2/2")
	out, _ = u.gate(0, "list", "--status", "cancelled", "--label", "ref=r7")
	contains(t, out, ids[7])

	u.gate(2, "delete", ids[7], "notes.txt")
	out, said := u.gate(2, "delete", ids[7], ids[7], batch)
	contains(t, out, ids[7]+" deleted\n"+batch+" deleted\n")
	contains(t, said, "unknown")
	u.gate(2, "show", ids[7])
	u.gate(2, "show", batch)
	_, said = offline(t).gate(2, "list")
	contains(t, said, "GATE_URL")
}

func TestShowPrintsAVerdictAndWithWaitExitsWithIt(t *testing.T) {
	u := remote(t)
	build, err := serviceClient(t).Submit(t.Context(), decode[api.Submission](t, submission("shown", broken)))
	must(t, err)
	waited, _ := u.gate(1, "show", build.ID, "--wait")
	contains(t, waited, "Lamp.cs:1:40: error CS0103", broken, "FAILED")
	if out, _ := u.gate(0, "show", build.ID); out != waited {
		t.Errorf("got:\n%s", out)
	}
}

func TestDoctorChecksTheServiceAndTheTokenWithNoEngine(t *testing.T) {
	out, _ := remote(t).gate(0, "doctor")
	contains(t, out, "ok      token      of the tenant default", "ok      ready", "ok      toolchains dotnet", "ok      room")
	for _, token := range []string{"", "wrong"} {
		out, _ = remote(t).with("GATE_TOKEN="+token).gate(1, "doctor")
		contains(t, out, "ok      service", "FAULT   token", "GATE_TOKEN", "ok      ready")
	}

	idle, _ := idleService(t, "GATE_MAX_STORED_BYTES=100")
	out, _ = idle.gate(1, "doctor")
	contains(t, out, "FAULT   ready", "no worker is up", "FAULT   room", "gate delete")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	defer other.Close()
	for _, url := range []string{other.URL, "http://" + gatetest.FreeAddress(t)} {
		out, _ = idle.with("GATE_URL="+url).gate(1, "doctor")
		contains(t, out, "FAULT   service", "no gate answers", "skipped token")
	}
}

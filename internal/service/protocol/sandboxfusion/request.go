package sandboxfusion

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/service/protocol"
	"github.com/buildgate/buildgate/internal/workspace"
)

const (
	usualSeconds = 10
	// grace is for the queue. verl gives up, with no retry, ten seconds after both time limits together.
	grace = 8 * time.Second
)

// request is what the answer needs to know of one. It holds no file, since it outlives a long wait.
type request struct {
	language
	runMS    int64
	patience time.Duration
	// bytes is the size of the request.
	bytes int
	// fetch has the clean path of each name in fetch_files.
	fetch map[string]string
}

// work is what a request gives the gate.
type work struct {
	submission api.Submission
	foreign    buildgate.Foreign
}

func read(call protocol.Call) (request, work, error) {
	policy := call.Policy()
	body, err := call.Body()
	if err != nil {
		return request{}, work{}, err
	}
	fields, err := protocol.ReadFields(body, policy)
	if err != nil {
		return request{}, work{}, err
	}
	r := request{language: readLanguage(fields), runMS: readTimeout(fields, "run_timeout"), fetch: readFetch(fields)}
	compileMS := readTimeout(fields, "compile_timeout")
	r.patience = time.Duration(min(compileMS, policy.Ceilings.TimeoutMS)+min(r.runMS, policy.Ceilings.TimeoutMS))*time.Millisecond + grace

	submission, foreign := api.Submission{Toolchain: r.toolchain, Options: api.Options{Standard: r.standard}}, buildgate.Foreign{}
	if r.interpreted {
		submission.Options.SyntaxOnly = new(true)
	}
	launch := api.Launch{MemoryMB: protocol.Whole(max(fields.Number("memory_limit_MB", 0), 0))}
	launch.StackMB = min(launch.MemoryMB, policy.MaxStackMB) // as in the original, the stack may take all of a memory limit
	submission.Files, launch.Entry = r.readFiles(fields)
	if len(submission.Files) > 1 {
		submission.Options.AllowUncompiled = []string{"**"} // the others may be data, whatever their names
	}
	if r.compiled {
		submission.Limits.TimeoutMS = compileMS
	}
	if r.suite {
		submission.Tests = &api.Tests{Suite: &api.Suite{}, TimeoutMS: r.runMS, Launch: launch}
		refuseBesideSuite(fields, "args", "fetch_files")
	} else {
		launch.OutputBytes = protocol.OutputLimit(policy)
		submission.Run, foreign.Input = &api.Run{TimeoutMS: r.runMS, Launch: launch}, readInput(fields, policy)
		for _, name := range r.fetch {
			submission.Run.Fetch = append(submission.Run.Fetch, literally.Replace(name))
		}
	}
	if len(fields.Refusals) > 0 {
		return request{}, work{}, fields.Refusals[0]
	}
	r.bytes = len(body)
	return r, work{submission, foreign}, nil
}

// readInput returns nil if there is none.
func readInput(fields *protocol.Fields, policy buildgate.Policy) *buildgate.File {
	switch stdin := fields.Text("stdin"); {
	case int64(len(stdin)) > policy.MaxTotalBytes:
		fields.Refuse("stdin", "is larger than %d bytes", policy.MaxTotalBytes)
	case stdin != "":
		return new(buildgate.NewFile("run.stdin", []byte(stdin)))
	}
	return nil
}

func readLanguage(fields *protocol.Fields) language {
	name := fields.Text("language")
	l, known := languages[name]
	if !known {
		fields.Refuse("language", "must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(languages)), ", "), diagnostics.Clip(name, 80))
	}
	return l
}

func readTimeout(fields *protocol.Fields, name string) (ms int64) {
	seconds := fields.Number(name, usualSeconds)
	if seconds <= 0 {
		fields.Refuse(name, "must be above 0")
	}
	return protocol.Whole(seconds * 1000)
}

// readFiles returns the files with the code among them, and the path of the one to start.
func (r request) readFiles(fields *protocol.Fields) (files []api.File, entry string) {
	if !fields.Has("code") {
		fields.Refuse("code", "is required")
	}
	var given map[string]*string
	fields.Read("files", "an object of base64 strings", &given)
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] != nil {
			files = append(files, api.NewFile(name, fields.Base64("files", *given[name]), ""))
			taken[folded(name)] = true
		}
	}
	code := fields.Text("code")
	name := r.fileFor(code, func(name string) bool { return taken[folded(name)] })
	if code != "" || !r.scansForTests() {
		files = slices.DeleteFunc(files, func(f api.File) bool { return folded(f.Path) == folded(name) })
		files = append(files, api.File{Path: name, Content: &code})
	}
	if r.scansForTests() {
		return files, ""
	}
	return files, name
}

func folded(name string) string { return workspace.Fold(path.Clean(name)) }

// literally makes a glob that matches one path.
var literally = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]")

func readFetch(fields *protocol.Fields) map[string]string {
	var names []string
	fields.Read("fetch_files", "a list of strings", &names)
	paths := map[string]string{}
	for _, name := range names {
		clean, err := workspace.CleanPath(name)
		if err != nil {
			fields.Refuse("fetch_files", "%q %v", diagnostics.Clip(name, 200), err)
		}
		paths[name] = clean
	}
	return paths
}

func refuseBesideSuite(fields *protocol.Fields, names ...string) {
	for _, name := range names {
		var list []string
		if fields.Read(name, "a list of strings", &list); len(list) > 0 {
			fields.Refuse(name, "cannot be used with a test runner")
		}
	}
}

package judge0

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

var (
	usualFields = []string{"stdout", "time", "memory", "stderr", "token", "compile_output", "message", "status"}
	// givenFields are read from the stored sources.
	givenFields = []string{"source_code", "stdin", "expected_output"}
	allFields   = slices.Concat(usualFields, givenFields, []string{
		"language_id", "language", "status_id", "exit_code", "exit_signal", "wall_time", "created_at", "finished_at",
		"number_of_runs", "cpu_time_limit", "cpu_extra_time", "wall_time_limit", "memory_limit", "stack_limit", "max_file_size",
		"max_processes_and_or_threads", "enable_per_process_and_thread_time_limit", "enable_per_process_and_thread_memory_limit",
		"compiler_options", "command_line_arguments", "redirect_stderr_to_stdout", "callback_url", "additional_files", "enable_network",
	})
)

// view is how a caller wants submissions shown.
type view struct {
	fields  []string
	encoded bool
}

func readView(parameters *protocol.Fields) (view, error) {
	v := view{encoded: parameters.Truth("base64_encoded")}
	for name := range strings.SplitSeq(parameters.Text("fields"), ",") {
		switch name = strings.TrimSpace(name); {
		case name == "*":
			v.fields = allFields
		case name == "" || slices.Contains(v.fields, name):
		case slices.Contains(allFields, name):
			v.fields = append(v.fields, name)
		default:
			return view{}, badRequest("invalid fields: [%s]", diagnostics.Clip(name, 80))
		}
	}
	if v.fields == nil {
		v.fields = usualFields
	}
	return v, firstWrong(parameters)
}

func (v view) wants(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(v.fields, name) })
}

// read returns nil for a token that is unknown. ended has the id of its build, if that has ended.
func (v view) read(call protocol.Call, token string) (shown map[string]any, ended []string, err error) {
	id, valid := buildOf(token)
	if !valid {
		return nil, nil, nil
	}
	record, found, err := call.Read(id, v.wants(givenFields...))
	if !found {
		return nil, nil, err
	}
	var live []api.Toolchain
	if v.wants("language") {
		if live, err = call.Toolchains(); err != nil {
			return nil, nil, err
		}
	}
	if record.Build.Status.Ended() {
		ended = []string{id}
	}
	shown, err = v.show(record, live)
	return shown, ended, err
}

// Callback returns the body that Judge0 would PUT to an ended submission's callback_url.
func Callback(record protocol.Record) ([]byte, error) {
	shown, err := view{fields: usualFields, encoded: true}.show(record, nil)
	if err != nil {
		return nil, err
	}
	return json.Marshal(shown)
}

func (v view) show(record protocol.Record, live []api.Toolchain) (map[string]any, error) {
	var n note
	if err := json.Unmarshal(record.Job.Foreign.Note, &n); err != nil {
		return nil, err
	}
	l, _ := findLanguage(n.LanguageID)
	title, _ := l.title(live)
	build, o := record.Build, outcomeOf(record.Build, l)
	known := map[string]any{
		"token": tokenOf(build.ID), "language_id": n.LanguageID, "language": named{n.LanguageID, title},
		"status": o.status, "status_id": o.status.ID, "message": printed(o.message), "compile_output": printed(o.compileOutput),
		"created_at": moment(build.CreatedAt), "finished_at": moment(build.FinishedAt),
		"command_line_arguments": unlessEmpty(n.Arguments), "callback_url": unlessEmpty(record.Job.Webhook),
		"compiler_options": unlessEmpty(n.Options), "redirect_stderr_to_stdout": n.Redirect, "enable_network": false,
		"enable_per_process_and_thread_time_limit": false, "enable_per_process_and_thread_memory_limit": false,
	}
	for name, value := range n.Limits {
		known[name] = protocol.Whole(value)
		if strings.Contains(name, "time") {
			known[name] = decimal(value)
		}
	}
	if o.run != nil {
		maps.Copy(known, runFields(o, n.Redirect))
	}
	if v.wants(givenFields...) {
		if err := addGiven(known, record, l); err != nil {
			return nil, err
		}
	}
	return v.pick(known)
}

func runFields(o outcome, redirect bool) map[string]any {
	stdout, stderr := o.run.Stdout, o.run.Stderr
	if redirect {
		stdout, stderr = stdout+stderr, ""
	}
	return map[string]any{
		"stdout": printed(stdout), "stderr": printed(stderr), "exit_code": o.run.ExitCode, "exit_signal": o.signal,
		"time": decimal(float64(o.run.CPUMS) / 1000), "wall_time": decimal(float64(o.run.DurationMS) / 1000), "memory": o.run.MemoryKB,
	}
}

func addGiven(known map[string]any, record protocol.Record, l language) error {
	source, found := record.Job.File(l.file)
	cases, err := record.Job.Tests.Cases()
	if !found || len(cases) != 1 {
		return errors.Join(err, fmt.Errorf("the job of %s is not one of Judge0's", record.Build.ID))
	}
	known["source_code"], known["stdin"] = content(source.Content), printed(string(cases[0].Stdin))
	if cases[0].Compared {
		known["expected_output"] = content(cases[0].Stdout)
	}
	return nil
}

// content is a value that base64_encoded applies to.
type content string

// pick returns the view's fields. One that is not known is null.
func (v view) pick(known map[string]any) (map[string]any, error) {
	shown := map[string]any{}
	for _, name := range v.fields {
		shown[name] = known[name]
		text, isContent := known[name].(content)
		if isContent && v.encoded {
			shown[name] = base64.StdEncoding.EncodeToString([]byte(text))
		} else if isContent && !utf8.ValidString(string(text)) {
			return nil, badRequest("%s is not UTF-8; ask again with base64_encoded=true", name)
		}
	}
	return shown, nil
}

func printed(text string) any { return unlessEmpty(content(text)) }

func unlessEmpty[T ~string](text T) any {
	if text == "" {
		return nil
	}
	return text
}

func moment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

func plain(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// decimal writes seconds as Judge0 does: as a string, with a point.
func decimal(seconds float64) string {
	text := plain(seconds)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

package judge0

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/shlex"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

const (
	maxArgumentsBytes = 512
	// copies is how often an unpacked file, or a part of an answer, is in memory on its way.
	copies = 3
)

// note is what a later answer repeats of a submission, and its job does not hold. It is stored.
type note struct {
	LanguageID int                `json:"language_id"`
	Limits     map[string]float64 `json:"limits"`
	Arguments  string             `json:"arguments,omitempty"`
	Options    string             `json:"options,omitempty"`
	Redirect   bool               `json:"redirect,omitempty"`
}

// readFields merges the query and the body, which is JSON or a form: Judge0 takes any parameter from either.
func readFields(call protocol.Call) (*protocol.Fields, error) {
	body, err := call.Body()
	if err != nil {
		return nil, err
	}
	fields := &protocol.Fields{Values: map[string]jsontext.Value{}}
	// curl calls JSON a form too, unless it is told otherwise.
	kind, _, _ := mime.ParseMediaType(call.Header().Get("Content-Type"))
	if kind == "application/x-www-form-urlencoded" && !bytes.ContainsRune(body[:min(len(body), 8)], '{') {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, badRequest("the request is neither JSON nor a form: %v", err)
		}
		addValues(fields, form)
	} else if len(body) > 0 {
		fields, err = protocol.ReadFields(body, call.Policy())
		if err != nil {
			return nil, err
		}
	}
	addValues(fields, call.Query())
	return fields, nil
}

func queryFields(call protocol.Call) *protocol.Fields {
	fields := &protocol.Fields{Values: map[string]jsontext.Value{}}
	addValues(fields, call.Query())
	return fields
}

func addValues(fields *protocol.Fields, values url.Values) {
	for name := range values {
		fields.Values[name], _ = jsontext.AppendQuote(nil, values.Get(name)) // what is not UTF-8 is replaced
	}
}

// translate notes in fields whatever is wrong with them. Its error is the gate's want of memory.
func (e edition) translate(call protocol.Call, fields *protocol.Fields, encoded bool) (api.Submission, buildgate.Foreign, error) {
	policy := call.Policy()
	content := func(name string) []byte {
		if encoded {
			return fields.Base64(name, fields.Text(name))
		}
		return []byte(fields.Text(name))
	}
	if fields.Truth("enable_network") {
		fields.Refuse("enable_network", "cannot be true: a program never has a network")
	}
	n := note{Limits: readLimits(fields, policy), Arguments: fields.Text("command_line_arguments"), Redirect: fields.Truth("redirect_stderr_to_stdout")}
	var l language
	n.LanguageID, l = e.readLanguage(fields)
	n.Options = fields.Text("compiler_options")
	options, flags := l.compilerOptions(fields, n.Options)
	source := content("source_code")
	if len(bytes.TrimSpace(source)) == 0 {
		fields.Refuse("source_code", "can't be blank")
	}
	only := api.Case{Args: splitWords(fields, "command_line_arguments", n.Arguments), Stdin: string(content("stdin"))}
	if fields.Has("expected_output") {
		only.Expect.Stdout = new(string(content("expected_output")))
		if !fields.Has("max_file_size") { // the default must leave room for the right answer
			needed := min(2*int64(len(*only.Expect.Stdout)), protocol.OutputLimit(policy)) >> 10
			n.Limits["max_file_size"] = max(n.Limits["max_file_size"], float64(needed))
		}
	}
	submission := api.Submission{
		Toolchain: l.toolchain, Options: options, Files: []api.File{api.NewFile(l.file, source, "")}, Webhook: strings.TrimSpace(fields.Text("callback_url")),
		Tests: &api.Tests{Cases: []api.Case{only}, TimeoutMS: protocol.Whole(n.Limits["wall_time_limit"] * 1000), Launch: n.launch(l, policy)},
	}
	if archive := fields.Base64("additional_files", fields.Text("additional_files")); len(archive) > 0 {
		files, err := unzip(archive, l.file, policy, func(bytes int) error { return call.Hold(copies * bytes) })
		if _, busy := errors.AsType[*api.Refusal](err); busy {
			return api.Submission{}, buildgate.Foreign{}, err
		} else if err != nil {
			fields.Refuse("additional_files", "%v", err)
		}
		// They may be data, whatever their names.
		submission.Files, submission.Options.AllowUncompiled = append(submission.Files, files...), []string{"**"}
	}
	stored, err := json.Marshal(n)
	return submission, buildgate.Foreign{Note: stored, Flags: flags}, err
}

func (n note) launch(l language, policy buildgate.Policy) api.Launch {
	launch := api.Launch{
		Entry: l.file, CPUMS: protocol.Whole(n.Limits["cpu_time_limit"] * 1000), OutputBytes: protocol.Whole(n.Limits["max_file_size"] * 1024),
		MemoryMB: protocol.Whole(n.Limits["memory_limit"] / 1024), StackMB: protocol.Whole(n.Limits["stack_limit"] / 1024),
	}
	// To Judge0, zero means no limit.
	if launch.OutputBytes == 0 {
		launch.OutputBytes = protocol.OutputLimit(policy)
	}
	if launch.StackMB == 0 {
		launch.StackMB = min(launch.MemoryMB, policy.MaxStackMB)
	}
	return launch
}

func (e edition) readLanguage(fields *protocol.Fields) (int, language) {
	id := fields.Number("language_id", -1)
	l, known := e.find(int(id))
	if id == -1 {
		fields.Refuse("language_id", "can't be blank")
	} else if !known || id != float64(int(id)) {
		fields.Refuse("language_id", "language with id %v doesn't exist", plain(id))
	}
	return int(id), l
}

func readLimits(fields *protocol.Fields, policy buildgate.Policy) map[string]float64 {
	values := map[string]float64{}
	for name, l := range limitsUnder(policy) {
		values[name] = fields.Number(name, l.usual)
		if values[name] < l.least {
			fields.Refuse(name, "must be greater than or equal to %s", plain(l.least))
		} else if values[name] > l.most {
			fields.Refuse(name, "must be less than or equal to %s", plain(l.most))
		}
	}
	return values
}

// splitWords follows a shell's rules for quotes, and expands nothing.
func splitWords(fields *protocol.Fields, name, line string) []string {
	if len(line) > maxArgumentsBytes || strings.ContainsRune(line, 0) {
		fields.Refuse(name, "must be at most %d bytes, with no NUL", maxArgumentsBytes)
		return nil
	}
	args, err := shlex.Split(line)
	if err != nil {
		fields.Refuse(name, "cannot be split into words: %v", err)
	}
	return args
}

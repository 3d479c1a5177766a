package kit

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// A resident tool reads frames whose header is toolOptions, and answers each with one whose header is an Answer. The
// body of both is files: for each, its path and then its content, both after their length in four big-endian bytes.

type toolOptions struct {
	Sources []string `json:"sources,omitempty"` // if there are none, every file is one
	Hidden  []string `json:"hidden,omitempty"`  // whose names no hint may offer
	// Guarded are the hidden and protected files of a job that has a suite.
	Guarded []string `json:"guarded,omitempty"`
	Entry   string   `json:"entry,omitempty"`
	// Spared are the sources that need no check if the project leaves them out.
	Spared []string `json:"spared,omitempty"`
	// Trees are the folders of the packages from the feed. Flags are for the language's compiler.
	Trees []string `json:"trees,omitempty"`
	Flags []string `json:"flags,omitempty"`
	// Emit asks for the files that a program needs.
	Emit bool `json:"emit,omitempty"`
	// Depth is empty for the language's default.
	Depth api.Depth `json:"depth,omitempty"`
	// NamesWarn makes warnings of the errors about names, since a program will run and its behaviour decides.
	NamesWarn bool `json:"names_warn,omitempty"`
}

// Answer is what a tool saw.
type Answer struct {
	// Diagnostics with no origin are the compiler's. One about an import that was not found has its name in MissingPackage.
	Diagnostics []api.Diagnostic
	// Omitted counts the errors and warnings beyond Diagnostics, which has the errors first.
	Omitted  api.Counts
	Compiled []string
	// Reached is the stage that the compiler got through in all the sources.
	Reached api.Stage
	// More is what only this language's driver understands.
	More json.RawMessage
	// Made are the files in the body.
	Made []buildgate.File `json:"-"`
}

func toolRequest(tool []string, options toolOptions, files []buildgate.File) (guest.Request, [][]byte) {
	var body [][]byte
	for _, f := range files {
		for _, field := range [][]byte{[]byte(f.Path), f.Content} {
			body = append(body, binary.BigEndian.AppendUint32(nil, uint32(len(field))), field)
		}
	}
	message, _ := json.Marshal(options) // it holds only strings and flags
	return guest.Request{Op: guest.OpCall, Argv: tool, Dir: "/", Message: message, MaxOutput: 4096}, body
}

func unpack(body []byte) ([]buildgate.File, error) {
	var files []buildgate.File
	for len(body) > 0 {
		var fields [2][]byte
		for i := range fields {
			if len(body) < 4 || int64(binary.BigEndian.Uint32(body)) > int64(len(body)-4) {
				return nil, errors.New("its files are cut off")
			}
			end := 4 + binary.BigEndian.Uint32(body)
			fields[i], body = body[4:end], body[end:]
		}
		files = append(files, buildgate.File{Path: string(fields[0]), Content: fields[1]})
	}
	return files, nil
}

// Call has the resident tool compile the build's Sources, given these files and perhaps a manifest among them, and notes what it saw.
func (b *Build) Call(ctx context.Context, files []buildgate.File, manifest string, flags ...string) (Answer, error) {
	job := b.Job
	request, body := toolRequest(b.tool, toolOptions{
		Sources: b.Sources, Entry: manifest, Emit: job.Starts(), Depth: Depth(job, job.Depth), NamesWarn: job.Starts() && !job.RunsSuite(),
		Spared: Paths(job, func(f buildgate.File) bool { return buildgate.Covers(job.Options.AllowUncompiled, f.Path) }),
		Trees:  b.Packages.Dirs(), Flags: flags,
		Guarded: Paths(job, func(f buildgate.File) bool { return job.RunsSuite() && job.Guards(f.Path) }),
		Hidden:  Paths(job, func(f buildgate.File) bool { return f.Hidden }),
	}, files)
	reply, made, err := b.sandbox.Do(ctx, request, body, nil)
	if err != nil {
		return Answer{}, err
	}
	if reply.Message == nil {
		return Answer{}, b.noteDeath(reply)
	}
	var answer Answer
	err = json.Unmarshal(reply.Message, &answer)
	if err == nil {
		answer.Made, err = unpack(made)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("the compiler's answer: %w", err)
	}
	b.note(answer)
	return answer, nil
}

// A tool exits with ownFault if it failed by itself, and not for anything that the code did to the compiler.
const ownFault = 70

// heapFull is how a tool gives up whose own heap is full, whatever it prints.
var heapFull = run.LastWords{Exit: 3, Pattern: "^"}

// noteDeath returns an error if the tool has owned the fault.
func (b *Build) noteDeath(reply guest.Reply) error {
	b.Ending, b.LastWords, b.spent = run.Unanswered(reply, heapFull), reply.Stdout.Text(), true
	b.Crashed = !b.TimedOut && b.Limit == ""
	if b.Crashed && b.Exit != nil && *b.Exit == ownFault {
		return &buildgate.Fault{
			Code:    api.CodeSandboxLost,
			Message: strings.TrimSpace("The gate's own tool failed. " + diagnostics.Clip(b.Job.Unvetted(b.LastWords), MaxMessage)),
		}
	}
	return nil
}

func (b *Build) note(answer Answer) {
	b.Exit, b.Compiled, b.Omitted = new(0), answer.Compiled, answer.Omitted
	b.Reach(answer.Reached, b.Sources)
	b.Complete = answer.Reached == api.StageBodies
	for _, found := range answer.Diagnostics {
		found.Origin = cmp.Or(found.Origin, api.OriginCompiler)
		if found.MissingPackage != "" {
			b.NoteMissing(&found, found.MissingPackage)
		}
		b.Diagnostics = append(b.Diagnostics, found)
	}
}

// Reach notes that the compiler got through a stage in these sources.
func (b *Build) Reach(stage api.Stage, sources []string) {
	if b.Reached == nil {
		b.Reached = map[string]api.Stage{}
	}
	for _, source := range sources {
		b.Reached[source] = stage
	}
}

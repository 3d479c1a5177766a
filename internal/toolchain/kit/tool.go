package kit

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// A resident tool reads frames whose header is toolOptions, and answers each with one whose header is an Answer. The
// body of both is files: for each, its path and then its content, both after their length in four big-endian bytes.

type toolOptions struct {
	Sources []string `json:"sources,omitempty"` // if there are none, every file is one
	Hidden  []string `json:"hidden,omitempty"`
	Entry   string   `json:"entry,omitempty"`
	// Emit asks for the files that a program needs.
	Emit      bool `json:"emit,omitempty"`
	TypeCheck bool `json:"type_check,omitempty"`
}

// Answer is what a tool saw.
type Answer struct {
	Diagnostics []Finding
	// Omitted counts the errors and warnings beyond Diagnostics, which has the errors first.
	Omitted  api.Counts
	Compiled []string
	// Reached is the stage that the compiler got through in all the sources.
	Reached api.Stage
	// ReadsHidden says that visible code uses a hidden file, so that messages could quote it.
	ReadsHidden bool `json:"reads_hidden"`
	// More is what only this language's driver understands.
	More json.RawMessage
	// Made are the files in the body.
	Made []buildgate.File `json:"-"`
}

// Finding is a diagnostic. With no origin, it is the compiler's.
type Finding struct {
	api.Diagnostic
	// Unavailable says that it is about a package that the image lacks.
	Unavailable bool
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
func (b *Build) Call(ctx context.Context, files []buildgate.File, manifest string) (Answer, error) {
	request, body := toolRequest(b.tool, toolOptions{
		Sources: b.Sources, Hidden: Paths(b.Job, func(f buildgate.File) bool { return f.Hidden }), Entry: manifest,
		Emit: b.Job.Starts(), TypeCheck: b.Job.Options.TypeCheck,
	}, files)
	reply, made, err := b.sandbox.Do(ctx, request, body, nil)
	if err != nil {
		return Answer{}, err
	}
	if reply.Message == nil {
		b.noteDeath(reply)
		return Answer{}, nil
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

// outOfMemory is the exit code of a tool whose own heap is full.
const outOfMemory = 3

func (b *Build) noteDeath(reply guest.Reply) {
	b.Ending, b.LastWords, b.spent = toolchain.Ending(reply), reply.Stdout.Text(), true
	if b.Succeeded() {
		b.Exit = nil
	}
	if b.Exit != nil && *b.Exit == outOfMemory {
		b.Limit = buildgate.LimitMemory
	}
	b.Crashed = !b.TimedOut && b.Limit == ""
	b.ReadsFiles = true // its last words could quote any file
}

func (b *Build) note(answer Answer) {
	b.Exit, b.Compiled, b.Omitted, b.ReadsFiles = new(0), answer.Compiled, answer.Omitted, answer.ReadsHidden
	b.Reach(answer.Reached, b.Sources)
	b.Complete = answer.Reached == api.StageBodies
	for _, found := range answer.Diagnostics {
		found.Origin = cmp.Or(found.Origin, api.OriginCompiler)
		if found.Unavailable {
			found.Hint, b.Unavailable = OfflineHint, true
		}
		b.Diagnostics = append(b.Diagnostics, found.Diagnostic)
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

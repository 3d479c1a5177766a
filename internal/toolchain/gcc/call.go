package gcc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// callUnit has the harness's templates first, where none of the submission's macros can reach them. The linker starts it in
// the place of any main.
const callUnit = `#include "/opt/gate/call.hpp"
#include "%s"
extern "C" gate_harness::Code __wrap_main(gate_harness::Code gate_words) { return gate_harness::serve(&::%s, gate_words); }
`

var firstError = regexp.MustCompile(`(?m)(?:error: (?:static assertion failed: )?|undefined reference to ).*`)

// linkCall compiles the function's file again, with the harness. shared are the objects that have no main.
func (b *build) linkCall(ctx context.Context, shared []string) error {
	callee := kit.FindCallee(b.Job, sourceText.Grammar, b.Sources)
	if b.NoFunction = !callee.Declared; b.NoFunction {
		return nil
	}
	const unit, object, executable = kit.BinFolder + "/call.cpp", kit.BinFolder + "/call.o", kit.BinFolder + "/call"
	function := strings.TrimPrefix(callee.Owner+"::"+callee.Name, "::")
	b.Next = []buildgate.File{{Path: unit, Content: fmt.Appendf(nil, callUnit, callee.Path, function)}}
	printed, _, err := b.Exec(ctx, slices.Concat(b.flags(unit), b.extras(callee.Path), printFlags, []string{"-O2", "-w", "-c", unit, "-o", object}), nil)
	if err == nil && b.Succeeded() {
		others := slices.DeleteFunc(shared, func(other string) bool { return other == b.madeFile(callee.Path, ".o") })
		printed, err = b.linkObjects(ctx, "g++", executable, append([]string{"-Wl,--wrap=main", object, "/opt/gate/call.o"}, others...))
	}
	if err != nil || b.Stopped() {
		return err
	}
	if !b.Succeeded() {
		b.NoteUncallable(straightenQuotes.Replace(string(firstError.Find(printed))))
		return nil
	}
	return b.take(ctx, executable, &run.Function{Parameters: callee.Names(false)})
}

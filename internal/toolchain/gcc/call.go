package gcc

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// callUnit has the harness's templates first, where none of the submission's macros can reach them. The linker starts it in
// the place of any main. pick takes the overload that has so many parameters, for its types. The calls are by name, so
// that default arguments apply.
var callUnit = template.Must(template.New("").Parse(`#include "/opt/gate/call.hpp"
namespace gate_harness {
template <class R{{.Declared}}> auto pick(R (*f)({{.Types}})) { return f; }
template <class R, class C{{.Declared}}> auto pick(R (C::*f)({{.Types}})) { return f; }
template <class R, class C{{.Declared}}> auto pick(R (C::*f)({{.Types}}) const) { return f; }
}
#include "{{.Path}}"
#define GATE_CALL(callee) -> decltype(callee(static_cast<decltype(gate_given)>(gate_given)...)) { return callee(static_cast<decltype(gate_given)>(gate_given)...); }
extern "C" gate_harness::Code __wrap_main(gate_harness::Code gate_words) {
    return gate_harness::serve(gate_harness::pick(&::{{.Function}}), [](auto&&... gate_given) GATE_CALL(::{{.Function}}),
        [](auto& gate_object, auto&&... gate_given) GATE_CALL(gate_object.{{.Name}}), gate_words);
}
`))

func callUnitOf(callee kit.Callee) []byte {
	var declared string
	var types []string
	for i, parameter := range callee.Parameters {
		if len(parameter) > 1 || !parameter[0].Is("void") {
			declared, types = fmt.Sprint(declared, ", class A", i), append(types, fmt.Sprint("A", i))
		}
	}
	var unit bytes.Buffer
	_ = callUnit.Execute(&unit, map[string]string{ // it has every field
		"Declared": declared, "Types": strings.Join(types, ", "), "Path": callee.Path, "Name": callee.Name,
		"Function": strings.TrimPrefix(callee.Owner+"::"+callee.Name, "::"),
	})
	return unit.Bytes()
}

var firstError = regexp.MustCompile(`(?m)(?:error: (?:static assertion failed: )?|undefined reference to ).*`)

// linkCall compiles the function's file again, with the harness. shared are the objects that have no main.
func (b *build) linkCall(ctx context.Context, shared []string) error {
	callee := kit.FindCallee(b.Job, sourceText.Grammar, b.Sources)
	if b.NoFunction = !callee.Declared; b.NoFunction {
		return nil
	}
	const unit, object, executable = kit.BinFolder + "/call.cpp", kit.BinFolder + "/call.o", kit.BinFolder + "/call"
	b.Next = []buildgate.File{{Path: unit, Content: callUnitOf(callee)}}
	printed, _, err := b.Exec(ctx, slices.Concat(b.flags(unit), b.extras(callee.Path), printFlags, []string{"-O2", "-w", "-c", unit, "-o", object}), nil)
	if err == nil && b.Succeeded() {
		others := slices.DeleteFunc(shared, func(other string) bool { return other == b.madeFile(callee.Path, ".o") })
		printed, err = b.linkObjects(ctx, "g++", executable, append([]string{"-Wl,--wrap=main", object, "/opt/gate/call.o"}, others...))
	}
	if err != nil || b.Stopped() {
		return err
	}
	if !b.Succeeded() {
		why := straightenQuotes.Replace(string(firstError.Find(printed)))
		if strings.Contains(why, "pick(") {
			why = "it is a template, or has two overloads with that many parameters"
		}
		b.NoteUncallable(why)
		return nil
	}
	return b.take(ctx, executable, &run.Function{Parameters: callee.Names(false)})
}

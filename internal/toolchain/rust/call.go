package rust

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// prepareCall finds the function. It supplies the struct of an `impl Solution` that has none, as the sites that pose such
// problems do.
func (b *build) prepareCall() kit.Callee {
	callee := kit.FindCallee(b.Job, sourceText.Grammar, b.Sources)
	b.flags = append(b.flags, "-Adead_code")
	supplied := map[string]bool{"": true}
	for _, source := range b.Sources {
		f, _ := b.Job.File(source)
		code, _ := sourceText.Scan(string(f.Content))
		for _, function := range code.Functions() {
			if owner := function.Owner; !supplied[owner] && (owner == callee.Owner || owner == "Solution") {
				declares := regexp.MustCompile(`\b(struct|enum|type|mod|trait|use)\b[^;{]*\b` + regexp.QuoteMeta(owner) + `\b`)
				if supplied[owner] = true; !slices.ContainsFunc(b.Sources, kit.Holding(b.Job, declares)) {
					b.Files = kit.Appended(b.Files, source, "pub struct "+owner+";")
				}
			}
		}
	}
	return callee
}

// entry ends the function's own file, so that it need not be public. The compiler infers each argument's type.
const entry = `#[unsafe(no_mangle)] fn gate_entry() { extern crate gate_harness; gate_harness::serve(%d, |given| gate_harness::answer(%s(%s))) }`

const main = `fn main() { unsafe extern "Rust" { fn gate_entry(); } unsafe { gate_entry() } }`

var ownMain = regexp.MustCompile(`\bmain\b`)

// linkCall compiles the function's crate again, as a program that starts the harness.
func (b *build) linkCall(ctx context.Context, callee kit.Callee) error {
	crates := slices.Concat(b.programs, b.libraries)
	i := slices.IndexFunc(crates, func(l linked) bool { return slices.Contains(l.sources, callee.Path) })
	if b.NoFunction = !callee.Declared || i < 0; b.NoFunction {
		return nil
	}
	names, function := callee.Names(true), strings.TrimPrefix(callee.Owner+"::"+callee.Name, "::")
	if len(names) > 0 && names[0] == "self" {
		names, function = names[1:], instanceOf(callee)+"."+callee.Name
	}
	arguments := make([]string, len(names))
	for n := range arguments {
		arguments[n] = fmt.Sprintf("gate_harness::argument(&given[%d])", n)
	}
	root := crates[i].root
	files := kit.Appended(b.Files, callee.Path, fmt.Sprintf(entry, len(names), function, strings.Join(arguments, ", ")))
	for _, f := range kit.Appended(files, root, main) {
		if f.Path == root {
			f.Content = withoutOwnMain(f.Content)
		}
		if f.Path == root || f.Path == callee.Path {
			b.Next = append(b.Next, buildgate.File{Path: f.Path, Content: f.Content})
		}
	}
	const file = kit.BinFolder + "/call"
	argv := b.command(crates[i].crate, "--crate-type=bin", file, 2, "--cap-lints=allow", "--extern=gate_harness=/opt/gate/libgate_harness.rlib")
	printed, _, err := b.Exec(ctx, argv, b.env)
	if err != nil || b.Stopped() {
		return err
	}
	if !b.Succeeded() {
		b.NoteUncallable(append(slices.Collect(kit.Lines[report](printed)), report{})[0].Message)
		return nil
	}
	return b.Take(ctx, &run.Program{
		Files: b.Job.Files, Executables: []string{file}, OutOfMemory: outOfMemory, Function: &run.Function{Parameters: names},
		Command: run.Command{Argv: []string{path.Join(run.Work, file)}, Env: []string{"RUST_BACKTRACE=1"}, Dir: run.Work},
	})
}

// instanceOf returns an expression for the receiver of a method.
func instanceOf(callee kit.Callee) string {
	for _, f := range callee.Code.Functions() {
		if f.Owner == callee.Owner && f.Name == "new" && len(f.Parameters) == 0 {
			return callee.Owner + "::new()"
		}
	}
	return "(" + callee.Owner + " {})"
}

// withoutOwnMain renames the submission's function main, if it has one before the harness's. No column moves.
func withoutOwnMain(content []byte) []byte {
	code, _ := sourceText.Scan(string(content))
	lines := bytes.SplitAfter(content, []byte("\n"))
	if own, _ := kit.Declares(code, "main"); own.Line > 0 && own.Line < len(lines)-1 {
		lines[own.Line-1] = ownMain.ReplaceAll(lines[own.Line-1], []byte("m__n"))
	}
	return bytes.Join(lines, nil)
}

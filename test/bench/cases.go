package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"strconv"

	"github.com/buildgate/buildgate/api"
)

// passCases builds a new program, and has it pass the cases.
func (b *bench) passCases(source string, tests api.Tests) {
	b.pass(api.NewFile("Program.cs", []byte(source+" // "+rand.Text()), ""), tests)
}

func (b *bench) pass(program api.File, tests api.Tests) {
	build := b.gate.Build(api.Submission{Files: []api.File{program}, Tests: &tests})
	if build.Status != api.StatusPassed || build.Tests.Counts.Passed != max(len(tests.Cases), 1) {
		b.Fatalf("a wrong verdict: %+v", build)
	}
}

func (b *bench) cases() {
	doubling := func(count int) func(int) {
		cases := make([]api.Case, count)
		for n := range cases {
			cases[n] = api.Case{Stdin: strconv.Itoa(n), Expect: api.Expect{Stdout: new(strconv.Itoa(2 * n))}}
		}
		return func(int) {
			b.passCases("Console.WriteLine(2 * int.Parse(Console.ReadLine()!));", api.Tests{Cases: cases})
		}
	}
	few, many := measure(3, 1, b.settle, doubling(100)), measure(1, 1, b.settle, doubling(1000))
	b.within("ten times the cases: 1,000", fmt.Sprintf("%.1f s", many.p50()), fmt.Sprintf("100 in %.1f s", few.p50()), many.p50()/few.p50(), 12)
}

// flood has a case print 16 MiB, all of which is compared, and watches the worker's peak memory.
func (b *bench) flood() {
	worker := b.stack.Workers[0].Pid()
	peakWhilePrinting := func(bytes int) int {
		// Writing 5 there makes the kernel start the peak anew.
		b.must(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", worker), []byte("5"), 0))
		// Blanks at a line's end are ignored, so the comparison must read them all to come to the second line.
		source := fmt.Sprintf(`Console.Write("first" + new string(' ', %d) + "\nlast");`, bytes-len("first\nlast"))
		b.passCases(source, api.Tests{Cases: []api.Case{{Expect: api.Expect{Stdout: new("first\nlast")}}}})
		return b.megabytes(worker, "VmHWM")
	}
	little, much := peakWhilePrinting(100), peakWhilePrinting(16<<20)
	b.row("the worker's peak memory while a case prints 16 MiB", fmt.Sprint(much, " MB"), fmt.Sprint(little, " MB for 100 bytes"),
		fmt.Sprintf("%+d MB", much-little), "< +8 MB", much-little < 8)
}

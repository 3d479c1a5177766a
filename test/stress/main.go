// Stress sets a greedy tenant on a real service, while another tenant sends small builds, and prints what each got. It
// fails if the API passes 512 MB, a bound is passed, or the other tenant is held up. It also measures how soon a killed
// worker's builds run again, how turns go across languages, what Redis spends on a build,
// and whether outcomes change on a busy machine.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/gatetest"
)

type stress struct {
	*gatetest.Scope
	missed []string
}

func main() {
	s := &stress{Scope: new(gatetest.Scope)}
	parts := []struct {
		name string
		run  func()
	}{{"greed", s.greed}, {"turns", s.turns}, {"recovery", s.recovery}, {"rounds", s.rounds}, {"capacity", s.capacity}, {"load", s.load}}
	only := flag.String("only", "greed,turns,recovery,rounds,capacity,load", "the parts to run")
	flag.Parse()
	var chosen []func()
	for _, part := range parts {
		if slices.Contains(strings.Split(*only, ","), part.name) {
			chosen = append(chosen, part.run)
		}
	}
	if len(chosen) != len(strings.Split(*only, ",")) {
		s.Fatalf("-only takes some of %s", flag.Lookup("only").DefValue)
	}
	for _, run := range chosen {
		run()
		s.Close()
		fmt.Println()
	}
	if len(s.missed) > 0 {
		fmt.Println("MISSED:", strings.Join(s.missed, "\nMISSED: "))
		os.Exit(1)
	}
}

func (s *stress) expect(met bool, format string, args ...any) {
	if !met {
		s.missed = append(s.missed, fmt.Sprintf(format, args...))
	}
}

func (s *stress) must(err error) {
	if err != nil {
		s.Fatalf("%v", err)
	}
}

func header(cells ...any) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

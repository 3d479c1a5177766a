package cli

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestARefusalNamesTheFlagAndLeavesQuotedTextAlone(t *testing.T) {
	names := flagNames{flags: testCommand(&console{}).Flags()}
	for said, want := range map[string]string{
		`options.allow_uncompiled[0] "options.lane" is not a glob`: `--allow-uncompiled "options.lane" is not a glob`,
		`there is more than one solution; set entry to one of`:     `there is more than one solution; set --entry to one of`,
		`entry "a" is not among the files`:                         `--entry "a" is not among the files`,
		`tests.cpu_ms is 9, above the ceiling of 8`:                `--cpu-time is 9ms, above the ceiling of 8ms`,
		`tests.entry "a" is not there`:                             `--run-entry "a" is not there`,
		`tests.suite.filter is long`:                               `--filter is long`,
		"Set `options.implicit_usings` to false.":                  "Pass --implicit-usings=false.",
		"Or set `options.unsafe: true`.":                           "Or pass --unsafe.",
		"With `tests.suite` and no project":                        "With --suite and no project",
		`files[12].path "a" is long`:                               `the file "a" is long`,
		`options.network is no flag`:                               `options.network is no flag`,
	} {
		if got := names.inRefusal(api.Refusal{Detail: said}).Detail; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhoWroteTheJSONIsToldOfItsFields(t *testing.T) {
	names := flagNames{flags: buildCommand(&console{}).Flags(), onlyGiven: true}
	if err := names.flags.Set("pids", "9"); err != nil {
		t.Fatal(err)
	}
	if got := names.reword("limits.cpus and limits.pids"); got != "limits.cpus and --pids" {
		t.Error(got)
	}
}

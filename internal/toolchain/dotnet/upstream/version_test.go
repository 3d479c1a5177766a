package upstream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func versionsIn(list string) (versions []version) {
	for text := range strings.FieldsSeq(list) {
		v, _ := parseVersion(text)
		versions = append(versions, v)
	}
	return versions
}

func TestVersionsAreNormalisedAndOrdered(t *testing.T) {
	got := versionsIn("1.10 1.0.0.1 1.00.0.0+abc 1.0.0-RC.10 1.0.0-rc.2 1.0.0-rc 1.0.0-9 1.2")
	slices.SortFunc(got, version.compare)
	if want := "[1.0.0-9 1.0.0-rc 1.0.0-rc.2 1.0.0-rc.10 1.0.0 1.0.0.1 1.2.0 1.10.0]"; fmt.Sprint(got) != want {
		t.Errorf("%v, want %s", got, want)
	}
}

func TestARangeTakesTheVersionThatNuGetWould(t *testing.T) {
	offered := versionsIn("1.0.0 1.1.0 1.1.5 1.2.0-beta.1 1.2.0-beta.2 2.0.0 3.0.0-rc")
	for text, want := range map[string]string{
		"1.0": "1.0.0", "1.0.1": "1.1.0", "1.1.6": "2.0.0", "": "1.0.0", "(,)": "1.0.0", "[1.1.5]": "1.1.5", "[1.1.4]": "none", "(1.0, 2.0)": "1.1.0",
		"(1.1.5,2.0)": "none", "(1.1.5,2.0]": "2.0.0", "1.2.0-BETA.2": "1.2.0-beta.2", "2.1": "none",
		"*": "2.0.0", "1.*": "1.1.5", "1.1.*": "1.1.5", "0.*": "1.0.0", "*-*": "3.0.0-rc", "1.*-*": "1.2.0-beta.2", "1.2.0-beta.*": "1.2.0-beta.2",
		"[1.*,1.1.5)": "1.1.0", "latest": "no range", "?": "no range", "1.0/../x": "no range", "[": "no range", "1.1.1.1.1.1.*": "no range",
	} {
		got := "no range"
		if r, ok := parseRange(text); ok {
			got = "none"
			if v, found := r.best(offered); found {
				got = v.String()
			}
		}
		if got != want {
			t.Errorf("%q takes %s, want %s", text, got, want)
		}
	}
}

func TestOnlyTheNearestGroupsDependenciesAreNeeded(t *testing.T) {
	for _, c := range []struct{ groups, target, want string }{
		{".NETFramework4.5 .NETStandard1.0 .NETStandard2.0 net6.0 net9.0", "net8.0", "net6.0"},
		{"net10.0 net9.0 net8.0", "net10.0", "net10.0"},
		{".NETStandard2.1 .NETCoreApp3.1 net8.0-windows7.0", "net8.0", ".NETCoreApp3.1"},
		{".NETStandard2.0 .NETStandard2.1 net6.0", "netstandard2.0", ".NETStandard2.0"},
		{"net472 any MonoAndroid1.0", "net8.0", "any"},
		{"net40 net472 net9.0", "net8.0", "net472"},
		{"net9.0 UAP10.0", "net8.0", ""},
	} {
		var m manifest
		for name := range strings.FieldsSeq(c.groups) {
			m.Groups = append(m.Groups, group{name, []dependency{{ID: name}}})
		}
		got := ""
		for _, want := range m.needs([]string{c.target}) {
			got += want.Name
		}
		if got != c.want {
			t.Errorf("%s takes %q of %s", c.target, got, c.groups)
		}
	}
}

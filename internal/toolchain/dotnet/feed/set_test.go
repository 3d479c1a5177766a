package feed

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestASetPrefersItsPinnedVersionsToAFoldersOthers(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"xunit.2.9.3", "xunit.2.9.4", "nunit.3.9.0", "NUnit.3.14.0", "NUnit.Analyzers.4.7.0"} {
		if err := os.WriteFile(filepath.Join(dir, name+".nupkg"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	members, err := NuGet{}.Set("testing", []string{dir})
	for _, want := range []string{"xunit@2.9.3", "NUnit@3.14.0", "MSTest@4.0.2"} {
		if err != nil || !slices.Contains(members, want) {
			t.Errorf("%s is not among %v, %v", want, members, err)
		}
	}
}

func TestAnUnknownSetIsRefused(t *testing.T) {
	if members, err := (NuGet{}).Set("tests", nil); err == nil {
		t.Errorf("got %v", members)
	}
}

package dotnet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// TestingSet is the name by which the operator asks for [TestingPackages].
const TestingSet = "testing"

const testSDK = "Microsoft.NET.Test.Sdk"

// TestingPackages lists those that the SDK's templates for xunit, NUnit and MSTest refer to, so that a project made from
// one of them builds as it is.
func TestingPackages() []api.Package {
	return []api.Package{
		{Name: testSDK, Version: "17.14.1"},
		{Name: testSDK, Version: "17.14.0"}, // NUnit's template has this one
		{Name: "xunit", Version: "2.9.3"},
		{Name: "xunit.runner.visualstudio", Version: "3.1.4"},
		{Name: "NUnit", Version: "4.3.2"},
		{Name: "NUnit.Analyzers", Version: "4.7.0"},
		{Name: "NUnit3TestAdapter", Version: "5.0.0"},
		{Name: "MSTest", Version: "4.0.2"},
		{Name: "coverlet.collector", Version: "6.0.4"},
	}
}

// WithTestingPackages adds to a feed's packages those of the testing set that it lacks, and that can be fetched.
func WithTestingPackages(feed []api.Package, canFetch func(name string) bool) []api.Package {
	all := slices.Clone(feed)
	for _, p := range TestingPackages() {
		names := []string{p.Name}
		if i := slices.IndexFunc(testFrameworks, func(f testFramework) bool { return f.bundle == p.Name }); i >= 0 {
			names = []string{testFrameworks[i].library, testFrameworks[i].adapter} // they have the bundle's version
		}
		for _, name := range names {
			if NewestVersion(all, name) == "" && canFetch(name) {
				all = append(all, api.Package{Name: name, Version: p.Version})
			}
		}
	}
	return all
}

// inTestingSet reports whether the set brings the package, by name or as a part of a framework.
func inTestingSet(name string) bool {
	names := []string{}
	for _, p := range TestingPackages() {
		names = append(names, p.Name)
	}
	for _, f := range testFrameworks {
		names = append(names, f.library, f.adapter)
	}
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

func testingHint(name string) string {
	return fmt.Sprintf("The gate's offline feed does not have %s. Ask the operator to add it with `gate packages add --set %s`.",
		name, TestingSet)
}

// NewestVersion returns the newest release of a package among these, or else a prerelease. It is empty if there is none.
func NewestVersion(packages []api.Package, name string) string {
	newest := ""
	for _, p := range packages {
		if strings.EqualFold(p.Name, name) && (newest == "" || compareVersions(p.Version, newest) > 0) {
			newest = p.Version
		}
	}
	return newest
}

// compareVersions puts every prerelease before every release.
func compareVersions(a, b string) int {
	rank := func(version string) []int {
		numbers, _, isPrerelease := strings.Cut(version, "-")
		ranks := []int{1}
		if isPrerelease {
			ranks[0] = 0
		}
		for number := range strings.SplitSeq(numbers, ".") {
			n, _ := strconv.Atoi(number) // what is no number counts as 0
			ranks = append(ranks, n)
		}
		return ranks
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

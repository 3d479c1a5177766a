package buildgate

import (
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// Choice is what decides which toolchain runs and tests a submission.
type Choice struct {
	// Name, if it is not empty, is the caller's own choice.
	Name  string
	Paths []string
	// Entries are the files or folders that the caller named as what to build or to start.
	Entries []string
	// HiddenTests are the hidden files of a suite, which no manifest of the code's author may take the run from.
	HiddenTests []string
	// StartsProgram says that one program is started, so that to guess among several could blame the wrong code.
	StartsProgram bool
}

// Present returns the toolchains whose sources are among the paths, but for one whose sources another of them builds too.
func (all Toolchains) Present(paths []string) Toolchains {
	var present Toolchains
	for _, toolchain := range all {
		if slices.ContainsFunc(paths, func(p string) bool { return IsSource(toolchain, p) }) {
			present = append(present, toolchain)
		}
	}
	for _, toolchain := range slices.Clone(present) {
		present = slices.DeleteFunc(present, func(other Toolchain) bool { return other.Name() == toolchain.Includes() })
	}
	return present
}

// Choose returns the toolchain that runs and tests a submission. With no source at all it is the default one, which
// will refuse the files in its own words.
func (all Toolchains) Choose(c Choice) (Toolchain, *api.Refusal) {
	if c.Name != "" {
		return all.Named(c.Name)
	}
	present := all.Present(c.Paths)
	if len(present) < 2 {
		return append(present, all[0])[0], nil
	}
	claims := map[string]claim{}
	for _, toolchain := range present {
		claims[toolchain.Name()] = c.claimOf(toolchain)
	}
	if usual, found := claims[DefaultToolchain]; found {
		usual.isDefault = usual.hasProject || !slices.ContainsFunc(present, func(other Toolchain) bool {
			return claims[other.Name()].hasProject && claims[other.Name()].sources > usual.sources
		})
		claims[DefaultToolchain] = usual
	}
	better := func(a, b Toolchain) int { return slices.Compare(c.rank(claims[b.Name()]), c.rank(claims[a.Name()])) }
	slices.SortStableFunc(present, better)
	if c.StartsProgram && better(present[0], present[1]) == 0 {
		return nil, api.Refuse(api.ReasonInvalidRequest, "toolchain",
			"there are programs in several languages; set toolchain to one of %s, or name the entry to start", strings.Join(present.Names(), ", "))
	}
	return present[0], nil
}

// claim is what speaks for one toolchain.
type claim struct {
	hasEntry, hasHiddenTests, isDefault bool
	// hasProject says that it has a manifest at the top.
	hasProject, hasMain bool
	// depth is that of its shallowest source.
	sources, depth int
}

func (c Choice) claimOf(toolchain Toolchain) claim {
	depthOf := func(p string) int { return strings.Count(p, "/") }
	top := depthOf(slices.MinFunc(c.Paths, func(a, b string) int { return depthOf(a) - depthOf(b) }))
	var found claim
	for _, p := range c.Paths {
		isSource, isManifest := IsSource(toolchain, p), toolchain.IsManifest(p)
		isBelow := func(entry string) bool { return strings.HasPrefix(p+"/", entry+"/") }
		found.hasEntry = found.hasEntry || (isSource || isManifest) && slices.ContainsFunc(c.Entries, isBelow)
		found.hasProject = found.hasProject || isManifest && depthOf(p) == top
		if !isSource {
			continue
		}
		found.hasHiddenTests = found.hasHiddenTests || slices.Contains(c.HiddenTests, p) && !IsTestData(p)
		found.hasMain = found.hasMain || strings.EqualFold(path.Base(p), "main"+path.Ext(p))
		if found.sources++; found.sources == 1 || depthOf(p) < found.depth {
			found.depth = depthOf(p)
		}
	}
	return found
}

// rank has the weightiest reason first.
func (c Choice) rank(of claim) []int {
	count := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	rank := []int{count(of.hasEntry), count(of.hasHiddenTests), count(of.isDefault), count(of.hasProject)}
	if c.StartsProgram {
		return append(rank, count(of.hasMain), -of.depth)
	}
	return append(rank, of.sources, -of.depth)
}

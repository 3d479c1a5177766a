package upstream

import (
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// manifest is a package's .nuspec.
type manifest struct {
	ID        string       `xml:"metadata>id"`
	Version   string       `xml:"metadata>version"`
	Ungrouped []dependency `xml:"metadata>dependencies>dependency"`
	Groups    []group      `xml:"metadata>dependencies>group"`
}

type group struct {
	Framework    string       `xml:"targetFramework,attr"`
	Dependencies []dependency `xml:"dependency"`
}

type dependency struct {
	ID       string `xml:"id,attr"`
	Versions string `xml:"version,attr"`
}

func parseManifest(content []byte) (m manifest, err error) {
	decoder := xml.NewDecoder(strings.NewReader(text.String(content)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	err = decoder.Decode(&m)
	return m, err
}

// needs returns the dependencies of the nearest group for each framework.
func (m manifest) needs(frameworks []string) (wants []dotnet.Want) {
	groups := m.Groups
	if len(groups) == 0 {
		groups = []group{{Dependencies: m.Ungrouped}}
	}
	for _, name := range frameworks {
		target := parseFramework(name)
		nearest := slices.MaxFunc(groups, func(a, b group) int { return slices.Compare(target.fit(a.Framework), target.fit(b.Framework)) })
		if target.fit(nearest.Framework) == nil {
			continue
		}
		for _, d := range nearest.Dependencies {
			wants = append(wants, dotnet.Want{Name: d.ID, Versions: d.Versions})
		}
	}
	return wants
}

// family ranks the kinds of framework as NuGet prefers them. It falls back on the .NET Framework when nothing else fits.
type family int

const (
	foreign family = iota
	netFramework
	anyFramework
	netStandard
	netCore
)

type framework struct {
	family  family
	version version
}

var frameworkForm = regexp.MustCompile(`^\.?net(standard|coreapp|framework|)(?:,version=)?v?(\d[\d.]*)$`)

// parseFramework takes short names and long ones. One for a platform, such as net8.0-windows, is foreign.
func parseFramework(name string) framework {
	name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
	m := frameworkForm.FindStringSubmatch(name)
	switch {
	case name == "", name == "any":
		return framework{family: anyFramework}
	case m == nil:
		return framework{}
	case !strings.Contains(m[2], "."): // net472
		m[2] = strings.Join(strings.Split(m[2], ""), ".")
	}
	v, _ := parseVersion(m[2]) // what is none comes before all others
	switch {
	case m[1] == "standard":
		return framework{netStandard, v}
	case m[1] == "coreapp", v.numbers[0] >= 5:
		return framework{netCore, v}
	}
	return framework{netFramework, v}
}

// fit ranks a group's framework for a project that targets this one. It is nil if the project cannot use the group.
func (target framework) fit(name string) []int {
	f := parseFramework(name)
	if f.family == foreign || f.family > target.family || f.family == target.family && f.version.compare(target.version) > 0 {
		return nil
	}
	return append([]int{int(f.family)}, f.version.numbers[:]...)
}

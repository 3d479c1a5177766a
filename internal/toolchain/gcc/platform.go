package gcc

import (
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	platformsPath   = regexp.MustCompile(`(?i)(^|[/_.-])(win(32|64|dows)?|msvc|mingw|iocp|darwin|mac(os)?|osx|apple|\w*bsd|kqueue|solaris|sunos)[/_.-]`)
	platformsHeader = regexp.MustCompile(`(?i)^(win\w+|ws2\w+|io|direct|process|conio|tchar|port|sys/(event|sysctl)|(mach|mach-o|Core\w+|IOKit|Carbon|libkern)/\w+)\.h: No such file`)
)

// isOtherPlatforms reports a unit that its Makefile would leave out here, for a build that does not run Make. Both its name and
// the header that it lacks must say so.
func (b *build) isOtherPlatforms(unit string, found []api.Diagnostic) bool {
	return slices.ContainsFunc(found, func(d api.Diagnostic) bool { return platformsHeader.MatchString(d.Message) }) &&
		platformsPath.MatchString(unit) && !b.IsHidden(unit) && topFile(b.Job, makefiles...) != "" &&
		slices.ContainsFunc(b.units, func(other string) bool { return !platformsPath.MatchString(other) })
}

// setAside gives such a unit, and each header that is named as it is, the check that needs no header.
func (b *build) setAside(units []string) {
	if len(units) == 0 {
		return
	}
	b.units = slices.DeleteFunc(b.units, func(p string) bool { return slices.Contains(units, p) })
	for _, p := range b.Sources {
		isOwnHeader := kit.HasExtension(p, headers) && platformsPath.MatchString(p) && !slices.Contains(b.Compiled, p)
		if !slices.Contains(units, p) && !isOwnHeader {
			continue
		}
		if unpaired := b.unpairedBracket(p); unpaired != nil {
			b.Diagnostics = append(b.Diagnostics, *unpaired)
		}
		b.Shallow = append(b.Shallow, p)
	}
}

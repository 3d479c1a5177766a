package dotnet

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
)

var (
	packageCodes   = set("NU1100 NU1101 NU1102 NU1103")
	frameworkCodes = set("NETSDK1045 NETSDK1100 NETSDK1127 NETSDK1139 NETSDK1145 NETSDK1147 NETSDK1178 MSB3644 MSB3971")
	sdkCodes       = set("MSB4236")

	packageName = regexp.MustCompile(`(?:package |resolve ')([\w.-]*\w)`)
	// frameworkPack matches the packages that the SDK itself asks for when it lacks a framework.
	frameworkPack = regexp.MustCompile(`(?i)^(Microsoft\.(NETCore|AspNetCore|WindowsDesktop)\.(App|All)|` +
		`NETStandard\.Library|Microsoft\.NETFramework\.ReferenceAssemblies|Microsoft\.Windows\.SDK)`)
)

// MarkUnavailable reports whether any error is about something that the image or the feed lacks, and gives each such
// error a hint that says what there is.
func MarkUnavailable(list []api.Diagnostic, feed []api.Package) bool {
	found := false
	for i := range list {
		d := &list[i]
		if d.Severity != api.SeverityError || d.Origin != api.OriginBuild {
			continue
		}
		code, name := strings.ToLower(d.Code), ""
		if m := packageName.FindStringSubmatch(d.Message); m != nil {
			name = m[1]
		}
		switch {
		case frameworkCodes[code], packageCodes[code] && frameworkPack.MatchString(name):
			d.Hint = fmt.Sprintf("The gate builds offline, for %s. Set TargetFramework to one of those. "+
				"If the project has several, options.framework builds just one.", strings.Join(Frameworks(), ", "))
		case packageCodes[code]:
			d.Hint, d.MissingPackage = packageHint(name, feed), name
		case sdkCodes[code]:
			d.Hint = "The gate has only the project SDKs that come with .NET, " +
				"such as Microsoft.NET.Sdk and Microsoft.NET.Sdk.Web. Use one of those."
		default:
			continue
		}
		found = true
	}
	return found
}

func packageHint(name string, feed []api.Package) string {
	var versions, others []string
	for _, p := range feed {
		if strings.EqualFold(p.Name, name) {
			versions = append(versions, p.Version)
		} else if len(others) < 10 {
			others = append(others, p.Name+" "+p.Version)
		}
	}
	const ask = "or ask the operator to add it with `gate packages add`."
	switch {
	case len(versions) > 0:
		return fmt.Sprintf("The gate's offline feed has %s only at %s. Use that version, %s", name, strings.Join(versions, ", "), ask)
	case inTestingSet(name):
		return testingHint(name)
	case len(feed) == 0:
		return fmt.Sprintf("The gate's offline feed has no packages. Do without %s, %s", name, ask)
	case len(feed) > len(others):
		others = append(others, fmt.Sprintf("%d more (see /v1/toolchains)", len(feed)-len(others)))
	}
	return fmt.Sprintf("The gate's offline feed does not have %s; it has %s. Do without it, %s", name, strings.Join(others, ", "), ask)
}

// MissingSDK is the error for a global.json that no installed SDK satisfies. said is the dotnet host's own account.
func (l *Layout) MissingSDK(said string) api.Diagnostic {
	d := api.Diagnostic{
		Severity: api.SeverityError, Origin: api.OriginBuild, Path: l.GlobalJSON(),
		Message: "global.json asks for a .NET SDK that is not installed.",
		Hint: fmt.Sprintf(`The gate has the SDK %s, which also builds %s. `+
			`Remove global.json, or set its "rollForward" to "latestMajor".`,
			SDK, strings.Join(Frameworks(), ", ")),
	}
	if _, rest, ok := strings.Cut(said, "Requested SDK version: "); ok {
		version, _, _ := strings.Cut(rest, "\n")
		d.Message = fmt.Sprintf("global.json asks for the .NET SDK %.40s, which is not installed.", strings.TrimSpace(version))
	}
	return d
}

// MissingRuntime is the error for a program that needs a shared framework which the image lacks.
func MissingRuntime(name string) api.Diagnostic {
	return api.Diagnostic{
		Severity: api.SeverityError, Origin: api.OriginBuild, Code: Toolchain{}.Name(),
		Message: fmt.Sprintf("The code builds, but it needs the runtime %.80s to start, and the gate's image lacks that.", name),
		Hint:    "Build without running, or ask the operator for a base image that has it.",
	}
}

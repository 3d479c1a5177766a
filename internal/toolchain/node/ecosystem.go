package node

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"deps.dev/util/semver"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// ecosystem's trees each hold a node_modules.
var ecosystem = &packages.Ecosystem{
	Name: "npm",
	Stock: packages.StockOf(`typescript@6.0.3 @types/node@26.6.12 lodash@4.18.1 @types/lodash@4.17.28 jest@30.5.2 @types/jest@30.0.0
		vitest@5.1.2 mocha@12.0.3 @types/mocha@10.0.10`),
	StockImports: []string{"@jest/globals"},
	Fits:         packages.InRange(semver.NPM),
	NeedsOf:      needsOf, Named: named, Imports: importedPackages, Fetch: fetch, Read: readTree,
	NotFound: regexp.MustCompile(`npm error code (E404|ETARGET|ENOVERSIONS|EALLOW\w+|EBADPLATFORM)`),
}

var packageName = regexp.MustCompile(`^(@[\w-][\w.-]*/)?\w[\w.-]*$`)

func named(name, version string) (packages.Want, error) {
	if !packageName.MatchString(name) {
		return packages.Want{}, fmt.Errorf("%q is not a package's name, perhaps with @VERSION", name)
	}
	return packages.Want{Name: name, Range: version, Text: cmp.Or(version, "latest")}, nil
}

func fetch(order packages.Order) (packages.Errand, error) {
	errand := packages.Errand{Files: map[string][]byte{}, Env: []string{"NODE_EXTRA_CA_CERTS=" + packages.Certificates}}
	wanted := map[string]string{}
	for _, w := range order.Wants {
		wanted[w.Name] = w.Text
	}
	made := map[string]any{"dependencies": wanted}
	for _, f := range order.Files {
		if errand.Files[f.Path] = f.Content; f.Path == overridesFile {
			made["overrides"] = json.RawMessage(f.Content)
		}
	}
	var err error
	if errand.Files[manifestFile], err = json.Marshal(made); err != nil {
		return errand, err
	}
	switch len(order.Sources) {
	case 0:
		errand.Files[settingsFile] = userSettings(order.Project)
	case 1:
		errand.Files[settingsFile] = settingsFor(order.Sources[0], order.Reach)
	default:
		return errand, fmt.Errorf("npm takes one source, and not %d", len(order.Sources))
	}
	// Fetching from Git would run a package's own prepare script. With --force, npm only warns of peers and engines.
	errand.Script = "npm install --ignore-scripts --allow-git=none --force --no-audit --no-fund --no-update-notifier --fetch-retries=1 " +
		"--fetch-retry-mintimeout=500 --loglevel=error --logs-max=0 && mkdir -p node_modules && rm -f node_modules/.package-lock.json && mv node_modules " + packages.TreeDir
	return errand, nil
}

const settingsFile = ".npmrc"

var (
	// sourceSetting matches the settings that say where packages come from. Others could name a program to run.
	sourceSetting    = regexp.MustCompile(`(?m)^[ \t]*((@[\w.-]+:)?registry|(//\S+:)?(_auth|_authToken|_password|username)|strict-ssl|legacy-peer-deps|before|min-release-age)[ \t]*=.*`)
	environmentValue = regexp.MustCompile(`\$\{(\w+)\??\}`)
)

// userSettings has the user's settings, then the project's, and then the variable's, since the last one counts. Only
// the user's own can name a variable, or a project could send any secret to a registry of its choosing.
func userSettings(project string) (settings []byte) {
	home, _ := os.UserHomeDir() // without one, there is no such file
	for i, file := range []string{cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), os.Getenv("npm_config_userconfig"), filepath.Join(home, settingsFile)), filepath.Join(project, settingsFile)} {
		content, _ := os.ReadFile(file)
		for _, line := range sourceSetting.FindAllString(text.String(content), -1) {
			if i > 0 && environmentValue.MatchString(line) {
				continue
			}
			settings = fmt.Appendln(settings, strings.TrimSpace(environmentValue.ReplaceAllStringFunc(line, func(name string) string {
				return os.Getenv(strings.Trim(name, "${?}"))
			})))
		}
	}
	if registry := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY")); registry != "" {
		settings = fmt.Appendln(settings, "registry="+registry)
	}
	return settings
}

// settingsFor has a URL's credentials sent with every request to its host.
func settingsFor(source string, reach func(string) string) []byte {
	if !packages.IsURL(source) {
		source = reach(source)
	}
	address, err := url.Parse(source)
	if err != nil || address.User == nil {
		return fmt.Appendln(nil, "registry="+source)
	}
	password, _ := address.User.Password()
	credentials := base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password))
	address.User = nil
	return fmt.Appendf(nil, "registry=%s\n//%s/:_auth=%q\n", address, address.Host, credentials)
}

func readTree(tree fs.FS) (contents packages.Contents, err error) {
	var read func(folder string, into *[]api.Package)
	read = func(folder string, into *[]api.Package) {
		entries, _ := fs.ReadDir(tree, folder) // most packages have none of their own
		for _, entry := range entries {
			at := path.Join(folder, entry.Name())
			if !entry.IsDir() || entry.Name()[0] == '.' {
				continue
			} else if entry.Name()[0] == '@' {
				read(at, into)
				continue
			}
			var described struct{ Name, Version string }
			content, _ := fs.ReadFile(tree, path.Join(at, manifestFile))
			_ = json.Unmarshal([]byte(text.String(content)), &described) // it has a name in any case
			name := at[strings.LastIndex(at, "node_modules/")+len("node_modules/"):]
			if *into = append(*into, api.Package{Name: name, Version: described.Version}); described.Name != name && described.Name != "" {
				contents.Inner = append(contents.Inner, api.Package{Name: described.Name, Version: described.Version}) // what an alias stands for
			}
			read(path.Join(at, "node_modules"), &contents.Inner)
		}
	}
	read("node_modules", &contents.Packages)
	for _, p := range contents.Packages {
		contents.Provides = append(contents.Provides, p.Name)
	}
	return contents, nil
}

package rust

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// message is a line of Cargo's JSON.
type message struct {
	Reason     string
	Package    string `json:"package_id"`
	Manifest   string `json:"manifest_path"`
	Target     target
	Message    report
	Profile    struct{ Test bool }
	Features   []string
	Filenames  []string
	Executable string
	// These are what a build script said.
	Cfgs   []string
	Env    [][2]string
	OutDir string `json:"out_dir"`
}

// failedCrate matches Cargo's last words about a crate with no path, which is therefore not the submission's.
var failedCrate = regexp.MustCompile("failed to run custom build command for `([\\w-]+) v([^ `]+)`|(?m:^  ([\\w-]+)@(\\S+) requires rustc)")

// sourcesByOutput reads the first line of each of rustc's files of rules. A crate's root is the first of its sources.
func (c *cargo) sourcesByOutput(rules []byte) map[string][]string {
	read := map[string][]string{}
	for line := range bytes.Lines(rules) {
		words := kit.WordsOfRules(line)
		for _, word := range words[min(len(words), 1):] {
			if p, submitted := c.submitted(word); submitted {
				output := strings.TrimSuffix(words[0], ".d:")
				read[output] = append(read[output], p)
			}
		}
	}
	return read
}

// sourcesFrom returns the sources of every crate that has this root.
func sourcesFrom(root string, read map[string][]string) []string {
	all := []string{root}
	for _, sources := range read {
		if sources[0] == root {
			all = append(all, sources...)
		}
	}
	return all
}

func (c *cargo) noteMessages(messages []message, read map[string][]string) {
	found := map[string][]api.Diagnostic{}
	for _, m := range messages {
		if root, submitted := c.submitted(m.Target.Source); submitted {
			news := c.diagnose([]report{m.Message}, root)
			c.Diagnostics, found[root] = append(c.Diagnostics, news...), append(found[root], news...)
		}
	}
	for root, list := range found {
		sources := sourcesFrom(root, read)
		c.Compiled = append(c.Compiled, sources...)
		c.Reach(stageOf(list), sources)
	}
}

// explain finds the one reason for a failure that is not the code's.
func (c *cargo) explain(messages []message, complaints string) {
	for _, m := range messages {
		if m.Message.Level != "error" {
			continue
		}
		if i := slices.IndexFunc(c.metadata.Packages, func(p cargoPackage) bool { return p.ID == m.Package }); i >= 0 && strings.HasPrefix(m.Package, "registry+") {
			c.unusable(c.metadata.Packages[i].Name, m.Message.Message)
			return
		}
		if missing := noCrate.FindStringSubmatch(fmt.Sprint(m.Message)); missing != nil && c.dropped[missing[1]] != "" {
			c.lack(c.dropped[missing[1]], "")
			return
		}
	}
	if m := failedCrate.FindStringSubmatchIndex(complaints); m != nil {
		c.unusable(string(failedCrate.ExpandString(nil, "$1$3", complaints, m)), complaints[m[0]:])
	} else if !diagnostics.HasError(c.Diagnostics) {
		c.failWith(complaints)
	}
}

// unusable is for a crate that the gate has and cannot build, as when it needs a system library.
func (c *cargo) unusable(name, why string) {
	c.lack(name, "")
	c.Diagnostics[0].Message = diagnostics.Clip("the crate "+name+" cannot be built in this image: "+strings.TrimSpace(why), kit.MaxMessage)
	c.Diagnostics[0].Hint = ""
}

func (c *cargo) noteArtifact(m message, messages []message, read map[string][]string) {
	root, _ := c.submitted(m.Target.Source)
	own := c.manifestOf(m.Manifest)
	made := linked{
		crate: crate{m.Target.kind(), m.Target.Name, root}, file: strings.TrimPrefix(m.Executable, guest.WorkDir+"/"),
		sources: sourcesFrom(root, read), folder: own.folder, env: packagePlan(c.Job, own).env,
	}
	switch isSelected := slices.ContainsFunc(c.selected, func(p cargoPackage) bool { return p.ID == m.Package }); {
	case made.kind == benchmark:
		return
	case m.Profile.Test:
		made.sources, made.hasOwnMain = read[m.Executable], own.lacksHarness(m.Target)
		c.testers = append(c.testers, made)
		return
	case m.Executable != "":
		c.programs = append(c.programs, made)
	case made.kind == library && (isSelected || c.Job.Calls()):
		c.libraries = append(c.libraries, made)
	}
	if slices.Contains(made.sources, c.callee) {
		c.planCall(m, made, messages)
	}
}

func (m *manifest) lacksHarness(t target) bool {
	return slices.ContainsFunc(m.targets(t.kind()), func(declared table) bool {
		return declared["harness"] == false && (t.kind() == library || declared["name"] == t.Name)
	})
}

// planCall makes the plan say how Cargo compiled the function's crate, since that is compiled again with the harness.
func (c *cargo) planCall(artifact message, made linked, messages []message) {
	c.edition, c.env = artifact.Target.Edition, made.env
	c.flags, c.extern = []string{"-Ldependency=" + targetFolder + "/deps"}, nil
	for _, feature := range artifact.Features {
		c.flags = append(c.flags, fmt.Sprintf("--cfg=feature=%q", feature))
	}
	names := map[string]string{} // of its dependencies, by their ids
	for _, node := range c.metadata.Resolve.Nodes {
		for _, dep := range node.Deps {
			if node.ID == artifact.Package {
				names[dep.Pkg] = dep.Name
			}
		}
	}
	for _, m := range messages {
		name, isOwn := names[m.Package], m.Package == artifact.Package
		switch {
		case isOwn && m.OutDir != "":
			c.env = append(c.env, "OUT_DIR="+m.OutDir)
			for _, pair := range m.Env {
				c.env = append(c.env, pair[0]+"="+pair[1])
			}
			for _, cfg := range m.Cfgs {
				c.flags = append(c.flags, "--cfg="+cfg)
			}
		case len(m.Filenames) == 0 || m.Profile.Test || m.Target.isScript() || m.Target.kind() != library:
		case isOwn:
			c.extern = []string{"--extern=" + m.Target.Name + "=" + m.Filenames[0]}
		case name != "":
			c.flags = append(c.flags, "--extern="+name+"="+m.Filenames[0])
		}
	}
}

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMCPBuildsAFolderOnlyBelowItsRoots(t *testing.T) {
	top := t.TempDir()
	for path, content := range map[string]string{
		"root/app/Lamp.cs": broken, "root/app/Desk.cs": "class Desk : Gone { }", "root-2/Secret.cs": "class Secret { outside }",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, path)), 0o750))
		must(t, os.WriteFile(filepath.Join(top, path), []byte(content), 0o600))
	}
	must(t, os.Symlink("../root-2", filepath.Join(top, "root/out")))
	must(t, os.Symlink("../../root-2/Secret.cs", filepath.Join(top, "root/app/Link.cs")))

	u := remote(t)
	m := u.mcp("--mcp-tools", "build,toolchains", "--mcp-roots", filepath.Join(top, "root"))
	text, answer := m.call(false, "build", object{"folder": "app"})
	contains(t, text, "FAILED: 2 errors", "CS0246", "CS0103") // the second needs all_errors
	if notes, _ := answer["left_out"].([]any); len(notes) != 1 || strings.Contains(text, "outside") {
		t.Errorf("%s\n%v", text, answer["left_out"])
	}
	text, _ = m.call(false, "build", object{"folder": filepath.Join(top, "root/app"), "all_errors": false})
	contains(t, text, "FAILED: 1 error")
	must(t, os.Remove(filepath.Join(top, "root/app/Desk.cs")))
	text, _ = m.call(false, "build", object{"folder": "app", "base": answer["id"]})
	contains(t, text, "FAILED: 1 error, 0 warnings, 1 fixed")
	for _, outside := range []string{"out", "../root-2", filepath.Join(top, "root-2"), "missing", "app/Lamp.cs"} {
		text, _ = m.call(true, "build", object{"folder": outside})
		contains(t, text, "denied")
	}
	text, _ = m.call(false, "toolchains", object{})
	contains(t, text, `"dotnet"`, "net10.0")
	must(t, m.input.Close())
	m.server.exits(0)

	m = u.mcp()
	text, _ = m.call(true, "build", object{"folder": filepath.Join(top, "root/app")})
	contains(t, text, "disabled", "--mcp-roots")
	must(t, m.input.Close())
	m.server.exits(0)
}

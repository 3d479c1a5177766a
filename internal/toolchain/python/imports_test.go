package python

import (
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestWhoIsBlamedForAMissingImport(t *testing.T) {
	job := &buildgate.Job{Files: []buildgate.File{
		{Path: "lib/pricing.py"},
		{Path: "pyproject.toml", Content: []byte("[project]\ndescription = \"on colections of things\"\ndependencies = [\"Pricings>=1\", 'python-randon']\n")},
		{Path: "requirements-dev.txt", Content: []byte("# itertols\r\nstrng[all]==2\r\nlegacy-cgi\r\n")},
		{Path: "setup.cfg", Content: []byte("[options]\ninstall_requires = sockett\ntests_require =\n    queues\n")},
	}}
	declared := declaredPackages(job)
	blamesCode := isMistake(importsOf(job, declared), declared)
	for _, name := range []string{"priceing", "colections", "itertols", "pricing", "imp", "distutils", "Queue"} {
		if !blamesCode(name) {
			t.Errorf("%s is not the code's mistake", name)
		}
	}
	for _, name := range []string{"", "zzz", "ujson", "toml", "PIL", "winreg", "pricings", "randon", "strng", "cgi", "sockett", "queues"} {
		if blamesCode(name) {
			t.Errorf("%s is the code's mistake", name)
		}
	}
}

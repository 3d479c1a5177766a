package dotnet

import (
	"bytes"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// IsInert implements buildgate.Toolchain. Of a source, Inspect reads only a file-based app's directives.
func (Toolchain) IsInert(f buildgate.File) bool {
	if !isSource(f.Path) {
		return isData(f.Path) || hasSuffix(f.Path, ".dll", ".pdb", ".xaml", ".razor", ".cshtml", ".resx")
	}
	for _, start := range []string{"#:", "#!", "#\x00"} { // in UTF-16 a zero byte follows the sign
		if bytes.Contains(f.Content, []byte(start)) {
			return false
		}
	}
	return true
}

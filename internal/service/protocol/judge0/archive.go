package judge0

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// entryMark starts each entry in a zip's directory.
const entryMark = "PK\x01\x02"

// unzip returns an archive's files, less one that the source replaces. It never unpacks more than a submission may hold,
// and leaves their paths to admission. It passes hold what it is about to have unpacked.
func unzip(archive []byte, source string, policy buildgate.Policy, hold func(bytes int) error) ([]api.File, error) {
	// The reader holds the whole directory in memory. Folders have entries too.
	if int64(bytes.Count(archive, []byte(entryMark))) > 2*policy.MaxFiles {
		return nil, fmt.Errorf("has more than %d files", policy.MaxFiles)
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fmt.Errorf("is not a zip archive: %w", err)
	}
	var files []api.File
	room := uint64(policy.MaxTotalBytes)
	for _, entry := range reader.File {
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		// macOS adds a folder of metadata, whose files are named like the sources.
		if strings.HasSuffix(name, "/") || strings.HasPrefix(name, "__MACOSX/") || path.Clean(name) == source {
			continue
		}
		shown := diagnostics.Clip(name, 200)
		switch size := entry.UncompressedSize64; {
		case !entry.Mode().IsRegular():
			return nil, fmt.Errorf("%q is not a regular file", shown)
		case size > uint64(policy.MaxFileBytes):
			return nil, fmt.Errorf("%q is larger than %d bytes", shown, policy.MaxFileBytes)
		case size > room:
			return nil, fmt.Errorf("unpacks to more than %d bytes", policy.MaxTotalBytes)
		}
		room -= entry.UncompressedSize64
		if err := hold(int(policy.MaxTotalBytes) - int(room)); err != nil {
			return nil, err
		}
		content, err := unpack(entry)
		if err != nil {
			return nil, fmt.Errorf("%q cannot be unpacked: %w", shown, err)
		}
		files = append(files, api.NewFile(name, content, ""))
	}
	return files, nil
}

// unpack fails as soon as an entry is larger than it says.
func unpack(entry *zip.File) ([]byte, error) {
	content, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return io.ReadAll(content)
}

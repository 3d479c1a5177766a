package upstream

import (
	"archive/zip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/workspace"
)

const (
	// blockBytes is the least room that a file takes.
	blockBytes       = 4096
	maxManifestBytes = 4 << 20
)

var errNoRoom = errors.New("there is no room for the package")

const errNotPackage = trouble("what it sent is not that package")

// unpacker lays one package out in its own folder, as NuGet does.
type unpacker struct {
	release
	dir *os.Root
	// room is the bytes that may still be written.
	room *int64
}

// unpack writes a .nupkg, and the files in it, below staging.
func unpack(ctx context.Context, staging string, r release, nupkg io.Reader, room *int64) error {
	folder := filepath.Join(staging, r.folder())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	dir, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	u := unpacker{r, dir, room}
	if err := u.write(r.nupkg(), nupkg); err != nil {
		return err
	}
	if err := u.extract(ctx); err != nil {
		return err
	}
	return feed.OpenUp(folder)
}

// write makes only regular files, and never replaces one.
func (u unpacker) write(name string, content io.Reader) error {
	if *u.room -= blockBytes * int64(1+strings.Count(name, "/")); *u.room < 0 {
		return errNoRoom
	}
	if err := u.dir.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := u.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, *u.room+1))
	if _, isLocal := errors.AsType[*fs.PathError](err); err != nil && !isLocal {
		err = fmt.Errorf("%w: %w", trouble("the package came cut short or damaged"), err)
	}
	if *u.room -= written; *u.room < 0 {
		err = errNoRoom
	}
	return errors.Join(err, file.Close())
}

func (u unpacker) extract(ctx context.Context) error {
	file, err := u.dir.Open(u.nupkg())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	whole := io.NewSectionReader(file, 0, info.Size())
	archive, err := zip.NewReader(whole, info.Size())
	if err != nil {
		return fmt.Errorf("%w: %w", errNotPackage, err)
	}
	if err := u.writeMarks(whole, archive); err != nil {
		return err
	}
	for _, entry := range archive.File {
		if err := errors.Join(ctx.Err(), u.extractEntry(entry)); err != nil {
			return err
		}
	}
	return nil
}

// writeMarks adds the files by which NuGet knows an installed package. They come first, so that it cannot bring its own.
func (u unpacker) writeMarks(whole *io.SectionReader, archive *zip.Reader) error {
	hash, err := contentHash(whole, archive)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotPackage, err)
	}
	encoded := base64.StdEncoding.EncodeToString(hash)
	return errors.Join(
		u.write(u.nupkg()+".sha512", strings.NewReader(encoded)),
		u.write(".nupkg.metadata", strings.NewReader(fmt.Sprintf(`{"version": 2, "contentHash": %q, "source": null}`, encoded))),
		u.write(feed.OnDemandMark, strings.NewReader("")))
}

func (u unpacker) extractEntry(entry *zip.File) error {
	name := entry.Name
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasSuffix(name, "/") || name == "[Content_Types].xml" || name == "_rels/.rels" || path.Ext(name) == ".psmdcp" {
		return nil
	}
	name, err := workspace.CleanPath(name)
	if err != nil {
		return fmt.Errorf("%w: %q %w", errNotPackage, entry.Name, err)
	}
	if path.Dir(name) == "." && strings.EqualFold(path.Ext(name), ".nuspec") {
		if name = u.nuspec(); entry.UncompressedSize64 > maxManifestBytes {
			return errNotPackage
		}
	}
	content, err := entry.Open()
	if err != nil {
		return fmt.Errorf("%w: %w", errNotPackage, err)
	}
	defer func() { _ = content.Close() }()
	if err := u.write(name, content); !errors.Is(err, fs.ErrExist) { // of two files with one name, the first counts
		return err
	}
	return nil
}

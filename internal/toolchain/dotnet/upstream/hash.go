package upstream

import (
	"archive/zip"
	"bytes"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"io"
)

// The parts of a zip file that signing changes.
const (
	signatureName = ".signature.p7s"
	// The sizes of the fixed parts of an entry's record in the directory, and of the record that ends the file.
	entryRecordBytes, endRecordBytes = 46, 22
)

// contentHash returns the hash that lock files have of a package: that of its bytes before it was signed. Signing adds
// one last entry to the archive.
func contentHash(whole *io.SectionReader, archive *zip.Reader) ([]byte, error) {
	var unsigned io.Reader = io.NewSectionReader(whole, 0, whole.Size())
	if count := len(archive.File); count > 0 && archive.File[count-1].Name == signatureName {
		var err error
		if unsigned, err = withoutLastEntry(whole, archive); err != nil {
			return nil, err
		}
	}
	hash := sha512.New()
	_, err := io.Copy(hash, unsigned)
	return hash.Sum(nil), err
}

func withoutLastEntry(whole *io.SectionReader, archive *zip.Reader) (io.Reader, error) {
	last, order := archive.File[len(archive.File)-1], binary.LittleEndian
	recordBytes := entryRecordBytes + len(last.Name) + len(last.Extra) + len(last.Comment)
	tail := make([]byte, recordBytes+endRecordBytes+len(archive.Comment))
	if _, err := whole.ReadAt(tail, whole.Size()-int64(len(tail))); err != nil {
		return nil, err
	}
	record, end := tail[:recordBytes], tail[recordBytes:]
	if !bytes.HasPrefix(record, []byte("PK\x01\x02")) || !bytes.HasPrefix(end, []byte("PK\x05\x06")) {
		return nil, errors.New("its signature is not where signing puts it")
	}
	entryAt, directoryAt := order.Uint32(record[42:]), order.Uint32(end[16:])
	directoryBytes := order.Uint32(end[12:]) - uint32(recordBytes)
	order.PutUint16(end[8:], order.Uint16(end[8:])-1) // the two counts of entries
	order.PutUint16(end[10:], order.Uint16(end[10:])-1)
	order.PutUint32(end[12:], directoryBytes)
	order.PutUint32(end[16:], entryAt)
	return io.MultiReader(
		io.NewSectionReader(whole, 0, int64(entryAt)), io.NewSectionReader(whole, int64(directoryAt), int64(directoryBytes)), bytes.NewReader(end),
	), nil
}

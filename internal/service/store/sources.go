package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// PieceBytes bounds the contents in one command, since Redis serves no one else meanwhile.
const PieceBytes = 1 << 20

// ErrSourceGone says that Redis lacks a file's content. It makes the build count as not found, so that no file passes
// for an empty one.
var ErrSourceGone = fmt.Errorf("a file's content was %w in Redis, which must not evict keys", ErrNotFound)

func sourceKey(tenant, digest string) string { return "gate:v2:source:" + tenant + ":" + digest }

// CheckSources returns [ErrSourceGone] unless Redis has the files' contents.
func (s *Store) CheckSources(ctx context.Context, tenant string, files []*buildgate.File) error {
	if len(files) == 0 {
		return nil
	}
	keys := make([]string, len(files))
	for i, file := range files {
		keys[i] = sourceKey(tenant, file.Digest)
	}
	pipeline := s.client.Pipeline()
	present := pipeline.Exists(ctx, keys...)
	if err := exec(ctx, pipeline); err != nil {
		return err
	}
	if int(present.Val()) < len(files) {
		return ErrSourceGone
	}
	return nil
}

// Load gives files their contents, a piece at a time. Files with one digest share their bytes.
func (s *Store) Load(ctx context.Context, tenant string, files []*buildgate.File) error {
	distinct, contents := distinctFiles(files), map[string][]byte{}
	for piece := range pieces(distinct) {
		pipeline, replies := s.client.Pipeline(), make([]*redis.StringCmd, len(piece))
		for i, part := range piece {
			replies[i] = pipeline.GetRange(ctx, sourceKey(tenant, part.file.Digest), int64(part.from), int64(part.to)-1)
		}
		if err := exec(ctx, pipeline); err != nil {
			return err
		}
		for i, part := range piece {
			read, _ := replies[i].Bytes()
			switch digest := part.file.Digest; {
			case len(read) != part.to-part.from:
				return ErrSourceGone
			case len(read) == part.file.Size && len(read) > 0:
				contents[digest] = read
			case part.from == 0:
				contents[digest] = append(make([]byte, 0, part.file.Size), read...)
			default:
				contents[digest] = append(contents[digest], read...)
			}
		}
	}
	for _, file := range files {
		file.Content = contents[file.Digest]
	}
	return nil
}

func exec(ctx context.Context, pipeline redis.Pipeliner) error {
	if pipeline.Len() == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	commands, err := pipeline.Exec(ctx)
	if err != nil && !certain(err) && ctx.Err() == nil { // the connection may only have gone stale
		if err = pipeline.BatchProcess(ctx, commands...); err == nil {
			_, err = pipeline.Exec(ctx)
		}
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		return unavailable("sources", err)
	}
	return nil
}

func distinctFiles(files []*buildgate.File) []*buildgate.File {
	distinct, seen := make([]*buildgate.File, 0, len(files)), make(map[string]bool, len(files))
	for _, file := range files {
		if !seen[file.Digest] {
			seen[file.Digest], distinct = true, append(distinct, file)
		}
	}
	return distinct
}

// part is some of a file's bytes.
type part struct {
	file     *buildgate.File
	from, to int
}

// pieces cuts files into pieces of at most PieceBytes. Only a file that is larger than that is itself cut.
func pieces(files []*buildgate.File) func(yield func([]part) bool) {
	return func(yield func([]part) bool) {
		var piece []part
		size := 0
		for _, file := range files {
			for from := 0; from == 0 || from < file.Size; from += PieceBytes {
				next := part{file, from, min(from+PieceBytes, file.Size)}
				weight := next.to - next.from + sourceOverhead
				if len(piece) > 0 && size+weight > PieceBytes {
					if !yield(piece) {
						return
					}
					piece, size = nil, 0
				}
				piece, size = append(piece, next), size+weight
			}
		}
		if len(piece) > 0 {
			yield(piece)
		}
	}
}

// TotalSize adds up the sizes of files.
func TotalSize(files []*buildgate.File) (size int) {
	for _, file := range files {
		size += file.Size
	}
	return size
}

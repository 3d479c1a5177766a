package httpapi

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/store"
)

// textPiece is how much of a file is escaped at a time, since that can make it six times as long.
const textPiece = 16 << 10

// readJob reads a record with its job, whose files' contents are in Redis and not loaded.
func (s *server) readJob(c *call, id string) (store.Record, error) {
	record, err := s.store.Read(c.ctx, c.own(id), store.WithJob)
	if err != nil {
		return store.Record{}, err
	}
	return record, s.store.CheckSources(c.ctx, c.grant.Tenant, record.Job.Blobs())
}

// files streams an [api.FileList], and holds only one file, or a few small ones, at a time.
func (s *server) files(c *call) error {
	record, err := s.readJob(c, c.Param("id"))
	if err != nil {
		return err
	}
	files := record.Job.Files
	shown := record.Job.ShownBlobs()
	largest := 0
	for _, file := range shown {
		largest = max(largest, file.Size)
	}
	group := min(store.TotalSize(shown), store.PieceBytes)
	if err := c.hold(forSources, max(largest, group)+group); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Type", openapi.JSON)
	out := bufio.NewWriterSize(c.Response(), 2*textPiece)
	_, _ = out.WriteString(`{"files":[`) // the writer keeps its first error
	for i := range files {
		if !files[i].Hidden && files[i].Content == nil {
			if err := s.store.Load(c.ctx, c.grant.Tenant, firstGroup(shown)); err != nil {
				return err
			}
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := writeFile(out, files[i]); err != nil {
			return err
		}
		if files[i].Content = nil; !files[i].Hidden {
			shown = shown[1:]
		}
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

// firstGroup returns the first file, and as many more as fit in one piece with it.
func firstGroup(files []*buildgate.File) []*buildgate.File {
	size := 0
	past := slices.IndexFunc(files, func(f *buildgate.File) bool {
		size += f.Size
		return size > store.PieceBytes
	})
	if past < 0 {
		return files
	}
	return files[:max(past, 1)]
}

// writeFile writes the JSON of [api.NewFile], without making a copy of the content.
func writeFile(out *bufio.Writer, file buildgate.File) error {
	head := compactJSON(api.File{Path: file.Path, Author: file.Author, Hidden: file.Hidden})
	if file.Hidden {
		_, err := out.Write(head)
		return err
	}
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}")))
	if utf8.Valid(file.Content) {
		_, _ = out.WriteString(`,"content":"`)
		writeEscaped(out, file.Content)
	} else {
		_, _ = out.WriteString(`,"content_base64":"`)
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = encoder.Write(file.Content)
		_ = encoder.Close()
	}
	_, err := out.WriteString(`"}`)
	return err
}

func writeEscaped(out io.Writer, text []byte) {
	for len(text) > 0 {
		end := min(textPiece, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		quoted := compactJSON(string(text[:end]))
		_, _ = out.Write(quoted[1 : len(quoted)-1])
		text = text[end:]
	}
}

// compactJSON is for the types of api, which hold nothing that JSON cannot.
func compactJSON(value any) []byte {
	var text bytes.Buffer
	_ = newEncoder(&text).Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// excerptCopies is how often a file is in memory while lines of it are quoted: as bytes, as text and as lines.
const excerptCopies = 4

// lazySources loads only those of a job's files that a report asks for. Look at err once the report is made.
type lazySources struct {
	server *server
	call   *call
	job    *buildgate.Job
	unread map[string]*buildgate.File
	held   int
	err    error
}

func (s *server) lazySources(c *call, job *buildgate.Job) *lazySources {
	l := &lazySources{server: s, call: c, job: job, unread: map[string]*buildgate.File{}}
	for _, file := range job.ShownBlobs() {
		l.unread[file.Path] = file
	}
	return l
}

func (l *lazySources) source(path string) ([]byte, bool) {
	if file := l.unread[path]; file != nil && l.err == nil {
		delete(l.unread, path)
		l.held += excerptCopies * file.Size
		if l.err = l.call.hold(forSources, l.held); l.err == nil {
			l.err = l.server.store.Load(l.call.ctx, l.job.Tenant, []*buildgate.File{file})
		}
	}
	return l.job.ShownSource(path)
}

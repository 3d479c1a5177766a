package packages

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Runner runs the errand that plan returns, and writes its tree as a tar stream. plan gets an [Order.Reach]. It reports
// whether the script succeeded. An error is none of the script's.
type Runner func(ctx context.Context, plan func(reach func(string) string) (Errand, error), bounds Bounds, tree, messages io.Writer) (bool, error)

// Bounds hold one fetch in. Their zero value leaves it free.
type Bounds struct {
	// Hosts are the URLs whose hosts are the only ones that it may reach.
	Hosts []string
	// Bytes bounds what it downloads, and also its tree.
	Bytes int64
}

// The ways in which a fetch fails. The tool's messages say more.
var (
	ErrNotFound = errors.New("a source lacks a package or a version that it needs")
	ErrFailed   = errors.New("a source does not answer as it should, or the package tool failed")
	ErrTooLarge = errors.New("the packages pass the bound on size")
)

// Request is the operator's.
type Request struct {
	// Job has a project's files. If it is nil, Named is wanted.
	Job   *buildgate.Job
	Named Want
	// Sources and Project are as in an [Order].
	Sources  []string
	Project  string
	Messages io.Writer
}

// Add fetches what is asked for, unless the image has all of it, and returns the packages that are new to the feed. If a
// source lacks something that is only for work on the project, it does without all such.
func (f *Feed) Add(ctx context.Context, request Request) ([]api.Package, error) {
	needs, named := Needs{Wants: []Want{request.Named}}, []string{request.Named.Name}
	if job := request.Job; job != nil {
		needs, named = f.NeedsOf(job), nil
		needs.requireImported(sync.OnceValue(func() []string { return f.Imports(job) }))
	}
	before, key := f.Added(), needs.key()
	var made record
	try := func() (err error) {
		if made = (record{}); slices.ContainsFunc(needs.Wants, func(w Want) bool { return !f.InStock(w) }) {
			made, err = f.install(ctx, Order{Needs: needs, Sources: request.Sources, Project: request.Project}, Bounds{}, request.Messages, nil)
		}
		return err
	}
	err := try()
	if fewer := required(needs.Wants); (errors.Is(err, ErrNotFound) || errors.Is(err, ErrFailed)) && len(fewer) < len(needs.Wants) {
		_, _ = fmt.Fprintln(request.Messages, "Doing without the development packages that no source imports.")
		needs.Wants = fewer
		err = try()
	}
	if err != nil || made.Tree == "" {
		return nil, err
	}
	made.key, made.Named = key, named
	if earlier, _ := f.read(addedFolder, key); earlier.Tree == "" { // they are new to this project, whichever other has them
		before = nil
	}
	if err := f.write(addedFolder, made); err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(sorted(made.Packages), func(p api.Package) bool { return slices.Contains(before, p) })
	wanted := slices.DeleteFunc(slices.Clone(added), func(p api.Package) bool {
		return !slices.ContainsFunc(needs.Wants, func(w Want) bool { return w.Name == p.Name })
	})
	if others := len(added) - len(wanted); others > maxListed {
		_, _ = fmt.Fprintf(request.Messages, "Also added %d packages that these need; `gate packages list` names them.\n", others)
		return wanted, nil
	}
	return added, nil
}

// maxListed is how many new dependencies are worth naming.
const maxListed = 10

// maxMessageBytes bounds what is kept of a tool's messages.
const maxMessageBytes = 1 << 20

// install makes a tree, and puts it in the feed unless vet, which may be nil, objects.
func (f *Feed) install(ctx context.Context, order Order, bounds Bounds, messages io.Writer, vet func(Contents, int64) error) (record, error) {
	staged, err := f.stage()
	if err != nil {
		return record{}, err
	}
	defer staged.remove()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stream, into := io.Pipe()
	var tree unpacked
	var unpacking sync.WaitGroup
	var unpackErr error
	unpacking.Go(func() {
		if tree, unpackErr = unpack(stream, staged.dir, bounds.Bytes); unpackErr != nil {
			stop()
		}
		_, _ = io.Copy(io.Discard, stream)
	})
	var said head
	succeeded, err := f.Run(ctx, func(reach func(string) string) (Errand, error) {
		order.Reach = reach
		return f.Fetch(order)
	}, bounds, into, io.MultiWriter(messages, &said))
	_ = into.Close()
	unpacking.Wait()
	switch {
	case errors.Is(unpackErr, ErrTooLarge):
		return record{}, unpackErr
	case err != nil:
		return record{}, errors.Join(err, unpackErr)
	case !succeeded && f.NotFound.Match(said.Bytes()) && (f.Failing == nil || !f.Failing.Match(said.Bytes())):
		return record{}, ErrNotFound
	case !succeeded:
		return record{}, ErrFailed
	case unpackErr != nil:
		return record{}, unpackErr
	case tree.bytes == 0: // even an empty folder has an entry
		return record{}, errors.New("the image did not run the package tool; make it again with `gate image build`")
	}
	made := record{Tree: tree.digest, At: time.Now().UTC()}
	if made.Contents, err = f.Read(os.DirFS(tree.dir)); err == nil && vet != nil {
		err = vet(made.Contents, tree.bytes)
	}
	if err = cmp.Or(err, f.makeFolder(treesFolder)); err != nil {
		return record{}, err
	}
	if err := os.Rename(tree.dir, f.folder(treesFolder, made.Tree)); err != nil && !f.isThere(made) {
		return record{}, err
	}
	return made, nil
}

// head keeps the start of what is written to it.
type head struct{ bytes.Buffer }

func (h *head) Write(p []byte) (int, error) {
	h.Buffer.Write(p[:min(len(p), maxMessageBytes-h.Len())])
	return len(p), nil
}

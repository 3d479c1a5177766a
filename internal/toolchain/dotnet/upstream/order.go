package upstream

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
)

// maxQuestions bounds how often one build asks the source about a package.
const maxQuestions = 1000

var packageID = regexp.MustCompile(`^\w+(?:[.-]\w+)*$`)

// errMissing ends a look through the feed alone.
var errMissing = errors.New("the source must be asked")

// order is one build's fetching.
type order struct {
	*Supplier
	wanted dotnet.Wanted
	// setting returns a digest of all else that decides what a package depends on.
	setting func() [sha256.Size]byte
	// room is the bytes that it may still write.
	room      int64
	questions int
	grew      bool
	// met holds the ids that it came across, and settled the packages that are in the feed with all that they need.
	met     map[string]bool
	settled map[release]bool
}

// walk goes through one wanted package and what that depends on.
type walk struct {
	*order
	// asks says that it may turn to the source.
	asks    bool
	seen    map[release]bool
	staging string
	// staged are the packages that were fetched, each after those that it depends on.
	staged []release
	// feedRoom is the bytes by which the feed may grow, once there is a staging folder.
	feedRoom int64
}

func (o *order) fill(ctx context.Context, want dotnet.Want) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := (&walk{order: o}).run(ctx, want); !errors.Is(err, errMissing) {
		return err
	}
	end, err := o.takeTurn(ctx, strings.ToLower(want.Name))
	if err != nil {
		return err
	}
	defer end()
	key := fmt.Sprint(want, o.setting())
	if why, found := o.refused.get(key); found {
		return why
	}
	hadAllRoom := o.room == o.settings.MaxMB<<20 && o.questions < maxQuestions/2
	err = (&walk{order: o, asks: true}).run(ctx, want)
	if why, isRefusal := errors.AsType[refusal](err); isRefusal && hadAllRoom { // or it may be only this build's
		o.refused.put(key, why, len(why))
	}
	return err
}

func (w *walk) run(ctx context.Context, want dotnet.Want) (err error) {
	w.seen = map[release]bool{}
	defer func() { err = errors.Join(err, os.RemoveAll(w.staging)) }()
	if err := w.visit(ctx, want, ""); err != nil {
		return err
	}
	for _, r := range w.staged {
		if _, err := feed.Move(w.staging, w.dir, r.folder()); err != nil {
			return err
		}
		w.grew = true
		w.log.Info("fetched a package", "package", r.id, "version", r.version.String())
	}
	maps.Copy(w.settled, w.seen)
	return nil
}

// visit takes the name of the package that depends on this one, unless a project does.
func (w *walk) visit(ctx context.Context, want dotnet.Want, parent string) error {
	subject := want.Name
	if parent != "" {
		subject = fmt.Sprintf("%s, which %s depends on", want.Name, parent)
	}
	r, address, err := w.choose(ctx, want, subject)
	if err != nil || w.seen[r] || w.settled[r] {
		return err
	}
	w.seen[r] = true
	home := w.dir
	if address != "" {
		if err := w.download(ctx, r, address, subject); err != nil {
			return err
		}
		home = w.staging
	} else if err := feed.OpenUp(filepath.Join(w.dir, r.folder())); err != nil { // an older release made no file executable
		w.log.Debug("could not make a package's files executable", "package", r.id, "error", err)
	}
	m, err := r.manifest(home)
	if err != nil && address != "" {
		return fmt.Errorf("%w: %w", errNotPackage, err)
	}
	for _, need := range m.needs(w.wanted.Frameworks) { // NuGet reports a package in the feed that it cannot read
		for _, versions := range w.versionsOf(need) {
			if err := w.visit(ctx, dotnet.Want{Name: need.Name, Versions: versions}, want.Name); err != nil {
				return err
			}
		}
	}
	if address != "" {
		w.staged = append(w.staged, r)
	}
	return nil
}

func (w *walk) versionsOf(need dotnet.Want) []string {
	if pinned := w.wanted.Pinned[strings.ToLower(need.Name)]; len(pinned) > 0 {
		return pinned
	}
	return []string{need.Versions}
}

// choose returns the package that NuGet will take, and its URL unless the feed has it.
func (w *walk) choose(ctx context.Context, want dotnet.Want, subject string) (r release, address string, err error) {
	const maxIDLength = 100
	versions, isRange := parseRange(want.Versions)
	if r.id = strings.ToLower(want.Name); len(r.id) > maxIDLength || !packageID.MatchString(r.id) {
		return r, "", refusal(fmt.Sprintf("%.100q is not a package's id.", want.Name))
	}
	w.met[r.id] = true
	had := installed(w.dir, r.id)
	best, isHad := versions.best(had)
	isAllowed := w.settings.Allows(r.id)
	switch r.version = best; {
	case isRange && isHad && (versions.isSettledBy(best) || !isAllowed):
		return r, "", ctx.Err()
	case !isAllowed:
		return r, "", refusal(fmt.Sprintf("The gate may not fetch %s.%s Do without it, or ask the operator to add %s to GATE_UPSTREAM_ALLOW.",
			subject, listed(" Its feed has it at", had), want.Name))
	case !isRange:
		return r, "", refusal(fmt.Sprintf("The gate cannot tell which version to fetch of %s. Write the version out.", subject))
	case !w.asks:
		return r, "", errMissing
	case w.questions >= maxQuestions:
		return r, "", refusal(fmt.Sprintf("The build needs more than %d packages that the gate's feed lacks.", maxQuestions))
	}
	w.questions++
	offered, err := w.source.versions(ctx, r.id)
	if err != nil {
		return r, "", err
	}
	all := slices.AppendSeq(slices.Clone(had), maps.Keys(offered))
	var exists bool
	switch r.version, exists = versions.best(all); {
	case len(all) == 0:
		return r, "", refusal(fmt.Sprintf("The gate's package source has no package %s. Check the name, or do without it.", subject))
	case !exists:
		return r, "", refusal(fmt.Sprintf("The gate's package source has no version %.100s of %s.%s", want.Versions, subject, listed(" Its newest are", all)))
	case slices.Contains(had, r.version):
		return r, "", nil
	case offered[r.version] == "":
		return r, "", errNotProtocol
	}
	return r, offered[r.version], nil
}

// listed returns a sentence with the newest few versions, if there are any.
func listed(start string, versions []version) string {
	const most = 5
	var names []string
	for _, v := range slices.Backward(slices.Compact(slices.SortedFunc(slices.Values(versions), version.compare))) {
		names = append(names, v.String())
	}
	if len(names) == 0 {
		return ""
	}
	return start + " " + strings.Join(names[:min(len(names), most)], ", ") + "."
}

func (w *walk) download(ctx context.Context, r release, address, subject string) (err error) {
	if w.staging == "" {
		w.feedRoom = w.settings.FeedMB<<20 - sizeOf(w.dir)
		if w.staging, err = feed.NewStaging(w.dir); err != nil {
			return err
		}
	}
	nupkg, err := w.source.open(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = nupkg.Close() }()
	before := min(w.room, w.feedRoom)
	left := before
	err = unpack(ctx, w.staging, r, nupkg, &left)
	w.room, w.feedRoom = w.room-(before-left), w.feedRoom-(before-left)
	switch {
	case !errors.Is(err, errNoRoom):
		return err
	case w.feedRoom < w.room:
		return refusal(fmt.Sprintf("The gate's feed has no room for %s. Do without it, or ask the operator to raise GATE_UPSTREAM_FEED_MB.", subject))
	}
	return refusal(fmt.Sprintf("One build may fetch %d MiB, which is too little for %s. Do without it, or ask the operator to raise GATE_UPSTREAM_MAX_MB.",
		w.settings.MaxMB, subject))
}

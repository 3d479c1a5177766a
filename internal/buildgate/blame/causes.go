package blame

import (
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// maxCauses bounds the places that one error gets.
const maxCauses = 3

// Causes puts the changes that brought each of a round's errors about first among its related places. The errors must be
// marked as new or not. hadCause reports one to which the base had given a cause.
func Causes(job *buildgate.Job, list []api.Diagnostic, sources Sources, hadCause func(api.Diagnostic) bool) {
	if sources.Language == nil || len(job.History.Versions) == 0 || !slices.ContainsFunc(list, canHaveCause) {
		return
	}
	r := newReader(job, sources)
	changes := r.changes()
	teller := newTeller(r, changes)
	for i, d := range list[:min(len(list), maxErrors)] {
		if !canHaveCause(d) {
			continue
		}
		var places []api.Related
		s := r.suspectOf(d, hadCause(d))
		for _, c := range s.likeliest(changes) {
			told := teller.tell(c)
			if !slices.Contains(places, told.place) {
				places = append(places, told.place)
			}
			if len(places) == 1 && (told.hint != "" && s.said[c.was.Name] || c.kind == importDropped) {
				list[i].Hint = overrule(d.Hint, told.hint)
			}
		}
		// A place that the compiler gave says no more than the cause that is there.
		others := slices.DeleteFunc(slices.Clone(d.Places()), func(other api.Related) bool {
			return isAdvice(other) && slices.ContainsFunc(places, func(p api.Related) bool { return p.Path == other.Path && p.Line == other.Line })
		})
		list[i].SetPlaces(append(places, others...))
	}
}

func canHaveCause(d api.Diagnostic) bool {
	return d.Severity == api.SeverityError && (d.Origin != api.OriginGate || d.Code == api.CodeRunFailed || d.Code == api.CodeTestFailed)
}

// evidence is how surely a change is the cause of an error.
type evidence int

const (
	none evidence = iota
	// sameRound: the error is new in a file that nobody changed, so some other change caused it.
	sameRound
	// nearby: the changed name is shortly above the error.
	nearby
	// goneHere and alteredHere: it is on the error's line. addedAndSaid and the rest: it is in the message.
	goneHere
	addedAndSaid
	alteredHere
	alteredAndSaid
	goneAndSaid
)

// suspect is an error whose cause is sought.
type suspect struct {
	api.Diagnostic
	clues
	*reader
	// isOld says that the base had it, with no known cause. So this round's changes did not bring it about.
	isOld bool
	// mustHaveCause says that it is a compiler's error in a file that was right, and has not been changed since.
	mustHaveCause bool
	// isOwnSlip says that it is a syntax error in a file that was changed.
	isOwnSlip bool
}

func (r *reader) suspectOf(d api.Diagnostic, hadCause bool) suspect {
	s := suspect{Diagnostic: d, clues: r.cluesOf(d), reader: r}
	s.isOld = d.New != nil && !*d.New && !hadCause
	_, exists := r.job.File(d.Path)
	_, changed := slices.BinarySearch(r.job.Changed, d.Path)
	wasHidden := r.job.Baseline == nil || !r.job.Baseline.Complete // other errors may have hidden it
	s.mustHaveCause = d.Origin != api.OriginGate && exists && !changed && !s.isOld && (hadCause || !wasHidden)
	if toolchain := r.Language(d.Path).Toolchain; toolchain != nil {
		s.isOwnSlip = changed && toolchain.IsSyntaxError(d)
	}
	return s
}

// likeliest returns the changes that have the best evidence. Of one name's changes, only the newest counts.
func (s suspect) likeliest(changes []change) (found []change) {
	best := sameRound
	for _, c := range changes {
		isRepeat := func(other change) bool {
			return other.file.Path == c.file.Path && keyOf(other.was) == keyOf(c.was) && keyOf(other.now) == keyOf(c.now) &&
				(other.file != c.file || c.kind != importDropped)
		}
		switch e := s.weigh(c); {
		case e > best:
			best, found = e, []change{c}
		case e == best && len(found) < maxCauses && !slices.ContainsFunc(found, isRepeat):
			found = append(found, c)
		}
	}
	return found
}

func (s suspect) weigh(c change) evidence {
	has := func(in names) bool { return slices.ContainsFunc(c.names, func(name string) bool { return in[name] }) }
	isOwnFile := c.file.Path == s.Path
	switch {
	case s.isOwnSlip, s.isOld && !c.file.Older:
		return none
	case c.kind == fileChanged:
		return s.weighFile(c)
	case s.Language(s.Path).Toolchain != nil && !s.speaks(s.Path, c.file.Path):
		return s.weighFile(c)
	case (c.kind == gone || c.kind == fileGone) && has(s.said) && s.mayBeAbout(c), c.kind == importDropped && has(s.missing) && (isOwnFile || s.mustHaveCause):
		return goneAndSaid
	case c.kind == altered && has(s.said) && s.mayBeAbout(c):
		return alteredAndSaid
	case s.isOld:
		return none
	case c.kind == altered && has(s.here) && s.mayBeAbout(c):
		return alteredHere
	case c.kind == added && has(s.said) && !isOwnFile && s.Origin != api.OriginGate && (s.mustHaveCause || clash.MatchString(s.Message)):
		return addedAndSaid
	case c.kind == added && (has(s.said) || has(s.here)) && isOwnFile && has(c.file.used) && c.now.Owner == "" && s.Origin != api.OriginGate:
		return addedAndSaid // it takes the place of what the file meant by that name
	case c.kind == importDropped && len(s.missing) > 0 && (isOwnFile && !c.file.Older || s.mustHaveCause):
		return nearby
	case !s.mustHaveCause:
		return none
	case c.kind == gone && has(s.here):
		return goneHere
	case c.kind == altered && has(s.before), c.kind != importDropped && (s.here[c.was.Owner] || s.here[c.now.Owner]) && c.was.Owner+c.now.Owner != "":
		return nearby
	}
	return s.weighFile(c)
}

// weighFile is for a change of which no more is known than its file.
func (s suspect) weighFile(c change) evidence {
	isBuildFile := s.Language(c.file.Path).Toolchain == nil
	isOfThatRound := !c.file.Older || s.New != nil && !*s.New
	if (c.kind == fileChanged || c.kind == fileGone) && s.mustHaveCause && isOfThatRound && (isBuildFile || s.speaks(s.Path, c.file.Path)) {
		return sameRound
	}
	return none
}

// mayBeAbout is false for an error about another name that is missing, which only stands beside the changed one.
func (s suspect) mayBeAbout(c change) bool {
	isMissing := func(t token.Token) bool { return s.missing[t.Text] }
	switch {
	case len(s.missing) == 0, slices.ContainsFunc(c.names, func(name string) bool { return s.missing[name] }):
		return true
	case c.kind == altered:
		return s.mustHaveCause || slices.ContainsFunc(c.was.Head, isMissing) || slices.ContainsFunc(c.now.Head, isMissing)
	}
	return c.kind == fileGone
}

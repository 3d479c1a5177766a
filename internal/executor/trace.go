package executor

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// placeInText matches the ways in which runtimes and runners write a place: a.x:3, "a.x", line 3, a.x:line 3 and a.x(3.
var placeInText = regexp.MustCompile(`(?:"([^"\n]+\.\w+)", line |([\pL\pN_./@+-]+\.\w+)(?::line |:|\())(\d{1,9})`)

// maxPlacesRead bounds the work on the trace of a deep recursion.
const maxPlacesRead = 200

// tracer finds the submitted files that a failed test names, whichever runner reported it.
type tracer struct {
	job *buildgate.Job
	// byName has the submitted paths by their last segment. It is made on first use.
	byName map[string][]string
}

// trace returns a failed test's own place, the frames that its runner gave, and the places in its message and standard
// error. Each file is sure of one frame before any gets a second, since its author is told by that.
func (t *tracer) trace(result api.TestResult) []api.Related {
	places := slices.Concat([]api.Related{{Path: result.Path, Line: result.Line}}, result.Frames())
	for _, m := range placeInText.FindAllStringSubmatch(result.Message+"\n"+result.Stderr, maxPlacesRead) {
		line, _ := strconv.Atoi(m[3]) // the pattern allows only digits
		places = append(places, api.Related{Path: m[1] + m[2], Line: line})
	}
	var frames []api.Related
	for _, place := range places[:min(len(places), 2*maxPlacesRead)] {
		frame := api.Related{Path: t.submitted(place.Path), Line: place.Line, Message: diagnostics.Clip(place.Message, maxFunctionBytes)}
		if frame.Path == "" || frame.Line < 1 {
			continue
		}
		if i := slices.IndexFunc(frames, func(f api.Related) bool { return f.Path == frame.Path && f.Line == frame.Line }); i < 0 {
			frames = append(frames, frame)
		} else if frames[i].Message == "" {
			frames[i].Message = frame.Message
		}
	}
	for i := len(frames) - 1; i > 0 && len(frames) > maxFrames; i-- {
		if slices.ContainsFunc(frames[:i], func(f api.Related) bool { return f.Path == frames[i].Path }) {
			frames = slices.Delete(frames, i, i+1)
		}
	}
	return frames[:min(len(frames), 2*maxFrames)]
}

// submitted returns the file that a path stands for, if any. Some runtimes give only the end of it. An absolute path is not
// a submitted file's, since a runner's reader takes the work folder off those.
func (t *tracer) submitted(named string) string {
	named = path.Clean(named)
	if _, found := t.job.File(named); found {
		return named
	}
	if t.byName == nil {
		t.byName = map[string][]string{}
		for _, f := range t.job.Files {
			t.byName[path.Base(f.Path)] = append(t.byName[path.Base(f.Path)], f.Path)
		}
	}
	matching := slices.DeleteFunc(slices.Clone(t.byName[path.Base(named)]), func(p string) bool { return !strings.HasSuffix(p, "/"+named) })
	if len(matching) != 1 {
		return ""
	}
	return matching[0]
}

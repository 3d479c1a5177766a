package executor

import (
	"cmp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

const (
	maxFrames        = 8
	maxFunctionBytes = 200
)

// crashOf returns the crash that ended a program, with the frames in submitted files. It is nil if there are none.
func (r *runner) crashOf(done run.Process) *buildgate.Crash {
	if done.Succeeded() && !r.built.Program.LostThread(done.Stderr.Text()) {
		return nil
	}
	return r.readCrash(done)
}

func (r *runner) readCrash(done run.Process) *buildgate.Crash {
	crash, _ := r.language.ReadCrash(done.Stderr.Text(), r.built.Program.Root)
	if isMistake := r.built.IsMistake; isMistake != nil && isMistake(crash.MissingPackage) {
		crash.MissingPackage = ""
	}
	for i, frame := range crash.Frames {
		crash.Frames[i].Path = cmp.Or(r.built.Program.Sources[frame.Path], frame.Path)
	}
	frames := slices.DeleteFunc(crash.Frames, func(frame api.Related) bool {
		_, submitted := r.job.File(frame.Path)
		return !submitted
	})
	frames = slices.Compact(frames) // a recursion repeats one
	if len(frames) == 0 && crash.MissingPackage != "" && r.job.KeepsWholeOutput() {
		// Nothing has checked this job's imports, and a module that fails to load has no frame yet.
		frames = []api.Related{{Path: r.job.Launch().Entry, Message: "its imports"}}
	}
	if len(frames) == 0 {
		return nil
	}
	crash.Frames = frames[:min(len(frames), maxFrames)]
	for i, frame := range crash.Frames {
		crash.Frames[i].Message = "in " + diagnostics.Clip(frame.Message, maxFunctionBytes)
	}
	return &crash
}

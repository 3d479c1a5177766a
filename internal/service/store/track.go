package store

import (
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Track is one lane of one toolchain, such as "go.fast". Each has its own queues, and a worker listens only to those
// that it can serve.
//
// Workers of the first release listen to the tracks "fast" and "full", and would pass over whatever they do not know in
// a job. So those two carry only the jobs that the first release could have admitted.
type Track string

// TrackOf returns the track on which a job waits.
func TrackOf(job *buildgate.Job) Track {
	if job.FitsFirstRelease() {
		return Track(job.Lane)
	}
	return Track(job.Toolchain + "." + string(job.Lane))
}

// Tracks returns the tracks of one lane that a worker with these toolchains serves.
func Tracks(toolchains []api.Toolchain, lane api.Lane) []Track {
	var tracks []Track
	for _, toolchain := range toolchains {
		if toolchain.Name == buildgate.DefaultToolchain {
			tracks = append(tracks, Track(lane))
		}
		tracks = append(tracks, Track(toolchain.Name+"."+string(lane)))
	}
	return tracks
}

// Lane returns the track's lane.
func (t Track) Lane() api.Lane { return api.Lane(t[strings.LastIndex(string(t), ".")+1:]) }

// Queues returns the track's queues, the most urgent first: builds that have waited once already, interactive builds,
// and the lines of batches.
func (t Track) Queues() (again, interactive, batch string) {
	return string(t) + "-again", string(t), string(t) + "-batch"
}

// TrackOfQueue undoes [Track.Queues].
func TrackOfQueue(queue string) Track {
	return Track(strings.TrimSuffix(strings.TrimSuffix(queue, "-again"), "-batch"))
}

package store

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// Track is one lane of one toolchain, such as "go.fast". A worker takes builds only from the tracks that it can serve.
// A job in several languages has a joint one, such as "go+python.fast", for the workers that serve them all.
type Track string

// TrackOf returns a toolchain's track in a lane.
func TrackOf(toolchain string, lane api.Lane) Track { return Track(toolchain + "." + string(lane)) }

// Lane returns the track's lane.
func (t Track) Lane() api.Lane { return api.Lane(t[strings.LastIndex(string(t), ".")+1:]) }

package admission

import (
	"maps"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// mergeLabels gives the job its base's labels, with the submission's own over them.
func (d *draft) mergeLabels() *api.Refusal {
	if len(d.from.Labels) == 0 {
		return nil
	}
	d.job.Labels = maps.Clone(d.from.Labels)
	maps.Copy(d.job.Labels, d.sub.Labels)
	refusal := buildgate.CheckIDs("", d.job.Labels)
	if refusal != nil {
		refusal.Detail += ", with those of the base"
	}
	return refusal
}

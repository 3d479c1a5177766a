package buildgate

import "github.com/buildgate/buildgate/api"

// Bounds on the caller's own ids, which every answer repeats.
const (
	MaxIDBytes = 1024
	maxLabels  = 64
)

// CheckIDs refuses ids that are too large.
func CheckIDs(ref string, labels map[string]string) *api.Refusal {
	if len(ref) > MaxIDBytes {
		return api.Refuse(api.ReasonTooLarge, "ref", "ref is longer than %d bytes", MaxIDBytes).WithLimit(MaxIDBytes)
	}
	if len(labels) > maxLabels {
		return api.Refuse(api.ReasonTooLarge, "labels", "there are more than %d labels", maxLabels).WithLimit(maxLabels)
	}
	for key, value := range labels {
		if max(len(key), len(value)) > MaxIDBytes {
			return api.Refuse(api.ReasonTooLarge, "labels", "a label is longer than %d bytes", MaxIDBytes).WithLimit(MaxIDBytes)
		}
	}
	return nil
}

// WithIDs puts the caller's ids on a refusal, each unless it is itself too large.
func WithIDs(refusal *api.Refusal, ref string, labels map[string]string) *api.Refusal {
	if CheckIDs(ref, nil) == nil {
		refusal.Ref = ref
	}
	if CheckIDs("", labels) == nil {
		refusal.Labels = labels
	}
	return refusal
}

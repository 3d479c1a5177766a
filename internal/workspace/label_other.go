//go:build !linux

package workspace

// LabelForContainers does nothing here: the engine is in a virtual machine, which labels the folders that it shares.
func LabelForContainers(string) error { return nil }

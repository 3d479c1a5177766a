// Package engines tests what depends on the engine at DOCKER_HOST: limits, the reset, an interrupt and the reaper. It
// needs only the gate command and Go's image, so that `make engines` can run it on each engine, even in a slow guest.
package engines

// Package promises tests that a program written against a release keeps working, and that what a release stored still
// opens. It holds today's code against each recording in testdata/releases, and knows nothing of the gate's internal
// packages, so that it can stay as it is when they change. testdata/README.md says how to record a release.
package promises

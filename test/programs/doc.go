// Package programs tests what happens after a good build, on a real service: cases, limits, the reset between starts,
// Go's suites, and what is hidden.
package programs

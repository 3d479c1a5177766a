// Package jail is the part of the guest that only process 1 of a Linux container can play: it shields itself from the
// programs that it runs, measures them, and resets the sandbox after them. It imports only the standard library.
package jail

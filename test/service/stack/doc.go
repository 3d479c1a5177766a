// Package stack tests the service as it is run: real processes, real engines and real builds, and the compose stack.
package stack

// Package service tests the API, the store, the queue and the worker together, in one process on a real Redis. The
// builds are scripted, so that a test can hold, break or count them. test/service/stack has the real ones.
package service

// Package store keeps the service's records in Redis.
package store

import "time"

const callTimeout = 2 * time.Second

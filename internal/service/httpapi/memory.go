package httpapi

import (
	"errors"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/store"
)

// DefaultInFlightBytes lets the API run in 512 MB.
const DefaultInFlightBytes = 256 << 20

const (
	// memoryPatience is how long a request waits for memory before it is refused.
	memoryPatience = 5 * time.Second
	// budgetPerRequest gives the number of requests that a tenant may have open, since even a wait takes some memory.
	budgetPerRequest = 64 << 10
	// recordCopies is how often a stored record is in memory: as a reply, as values, and as the text made of those.
	recordCopies = 5
	// patchedCopies is how often a patched file is in memory besides as it was read, and patchLineCost what a line of a patch takes.
	patchedCopies, patchLineCost = 3, 128
)

// What a call holds memory for.
const (
	forBody    = "body"
	forAhead   = "ahead"
	forRecords = "records"
	forSources = "sources"
	forPatch   = "patch"
	forCauses  = "causes"
	forAnswer  = "answer"
)

// bodyCost is the memory that a submission of this size takes. A large one is in two forms at a time, of text, values
// and files. A small one can be thousands of files, each of which takes far more than its text.
func bodyCost(size int) int { return max(2*size, min(16*size, 16<<20)) }

// bounded runs a handler within its tenant's part of the budget. What it reads, of the body or of records, is counted
// before it is in memory. A handler counts anything else that is large with [call.hold].
func (s *server) bounded(c *call, handle func(*call) error) error {
	tenant := c.grant.Tenant
	open := s.requests.add(tenant, 1)
	defer s.requests.add(tenant, -1)
	if most := s.InFlightBytes / budgetPerRequest; open > most {
		return api.Refuse(api.ReasonQueueFull, "", "the tenant has %d requests open; wait for some to end", most).WithLimit(int64(most))
	}
	c.memory = s.budget.Share(tenant)
	defer c.memory.Release()
	c.ctx = store.WithMeter(c.ctx, func(bytes int) error { return c.hold(forRecords, recordCopies*bytes) })
	declared, most := c.Request().ContentLength, s.Admission.Policy.MaxBodyBytes()
	c.meterBody(func(read int64) error {
		size := int(min(max(declared, read), most))
		return c.hold(forBody, bodyCost(size)+c.moreCopies*size)
	})
	if body, ok := c.Request().Body.(*pacedBody); ok {
		defer giveWay(c.memory, body)()
	}
	return handle(c)
}

// giveWay displaces an upload that stays in another tenant's way, until stop is called. Within the least rate, one
// upload could otherwise hold most of the budget for an hour.
func giveWay(memory *budget.Share, body *pacedBody) (stop func()) {
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for lastClear := time.Now(); time.Since(lastClear) < memoryPatience/2; {
			select {
			case <-stopped:
				return
			case <-time.After(memoryPatience / 10):
			}
			if !memory.InTheWay() {
				lastClear = time.Now()
			}
		}
		body.displace()
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}

// hold sets the memory that the call has for one use. Its error is a refusal, unless the caller has gone.
func (c *call) hold(use string, bytes int) error {
	switch err := c.memory.Hold(c.ctx, use, bytes); {
	case errors.Is(err, budget.ErrShare):
		return api.Refuse(api.ReasonQueueFull, "", "the tenant's other requests hold its share of the gate's memory; send fewer large ones at once")
	case errors.Is(err, budget.ErrFull):
		return api.Refuse(api.ReasonUnavailable, "", "the gate is busy with other large requests; try again")
	default:
		return err
	}
}

// counts is a number for each tenant.
type counts struct {
	mu sync.Mutex
	of map[string]int
}

func (c *counts) add(tenant string, n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.of[tenant] += n
	return c.of[tenant]
}

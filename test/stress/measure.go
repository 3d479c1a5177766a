package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// takePeak returns the most resident memory that a process has had since the last call, in MB, as the kernel kept it.
func (s *stress) takePeak(p *gatetest.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	s.must(err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, err = fmt.Sscan(rest, &kib)
	s.must(err)
	s.must(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.Pid()), []byte("5"), 0))
	return kib << 10 / 1e6
}

// redisTotal adds up some of the numbers in Redis's INFO.
func (s *stress) redisTotal(client *redis.Client, section string, names ...string) (total float64) {
	info, err := client.InfoMap(context.Background(), section).Result()
	s.must(err)
	for _, name := range names {
		n, err := strconv.ParseFloat(info[section][name], 64)
		s.must(err)
		total += n
	}
	return total
}

// runBatch returns a batch once it has ended.
func runBatch(caller gatetest.Caller, lines io.Reader) api.Batch {
	batch := gatetest.Decode[api.Batch](caller.Do("POST /v1/batches", lines), http.StatusAccepted)
	gatetest.Eventually(caller.TB, time.Hour, "the batch ends", func() bool {
		return caller.Do("GET /v1/batches/"+batch.ID+"?wait=60", nil).Status == http.StatusOK
	})
	return batch
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func ms(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }

// atOnce calls do n times at once, and waits.
func atOnce(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

// share has some callers make n calls between them.
func share(callers, n int, do func(i int)) {
	atOnce(callers, func(first int) {
		for i := first; i < n; i += callers {
			do(i)
		}
	})
}

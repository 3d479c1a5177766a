package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/report"
)

// The line is redrawn in place. With wrapping off, a terminal narrower than the line cuts it and does not scroll.
const (
	eraseLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// showProgress keeps a line on standard error up to date until stop is called, if that is a terminal.
func (c *console) showProgress(line func(elapsed time.Duration) string) (stop func()) {
	if !styled(c.errIsTTY) {
		return func() {}
	}
	start, done := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(150 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				_, _ = c.Write(nil)
				return
			case <-ticker.C:
				c.setStatus(line(time.Since(start)))
			}
		}
	})
	return func() { close(done); drawing.Wait() }
}

func (c *console) setStatus(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(c.err, eraseLine+wrapOff+text+wrapOn)
	c.status = true
}

// clearStatus erases the line of progress. The caller holds the lock.
func (c *console) clearStatus() {
	if c.status {
		_, _ = io.WriteString(c.err, eraseLine)
		c.status = false
	}
}

// watchBuild shows the progress of the build that is made in the context that it returns.
func (c *console) watchBuild(ctx context.Context) (watched context.Context, stop func()) {
	var latest atomic.Pointer[api.Progress]
	latest.Store(&api.Progress{})
	if styled(c.errIsTTY) {
		ctx = buildgate.WatchProgress(ctx, func(now api.Progress) { latest.Store(&now) })
	}
	return ctx, c.showProgress(func(elapsed time.Duration) string { return progressLine(*latest.Load(), elapsed) })
}

// phaseQueued is the command's own word for a build that no worker has taken.
const phaseQueued = "waiting for a worker"

func progressLine(now api.Progress, elapsed time.Duration) string {
	count := ""
	if now.Total > 0 {
		count = fmt.Sprintf(" %d/%d", now.Done, now.Total)
	} else if now.Done > 0 {
		count = fmt.Sprintf(" %d done", now.Done)
	}
	return fmt.Sprintf("%s…%s %.1fs", report.Line(string(cmp.Or(now.Phase, "building"))), count, elapsed.Seconds())
}

// bar draws a batch's progress. Lines from an earlier run fill the bar, but count for nothing in the rate.
func bar(resumed, done, total int, elapsed time.Duration) string {
	const width = 24
	filled := width * (resumed + done) / total
	text := fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", width-filled), resumed+done, total)
	if done == 0 {
		return text
	}
	rate := float64(done) / elapsed.Seconds()
	left := time.Duration(float64(total-resumed-done) / rate * float64(time.Second))
	return fmt.Sprintf("%s  %.1f/s  %v left", text, rate, left.Round(time.Second))
}

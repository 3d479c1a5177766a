package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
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

func building(elapsed time.Duration) string {
	return fmt.Sprintf("building… %.1fs", elapsed.Seconds())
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

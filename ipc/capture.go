package ipc

import "github.com/vscheck/vscheck/scheduler"

// Captured is what has been written to standard output since [Thread.Capture].
var Captured = Subject{Name: "standard output"}

// Capture makes a step of each later write to standard output, and keeps the bytes in their order.
func (t *Thread) Capture() { t.kernel.test.capturing = true }

// TakeCaptured returns the bytes that have been kept, and forgets them.
func (t *Thread) TakeCaptured() string {
	test := &t.kernel.test
	text := string(test.captured)
	test.captured = nil
	return text
}

// capture is the part of a write to standard output that is for [Thread.Capture].
func (c *call) capture(data []byte) {
	if c.test.capturing {
		if c.write(scheduler.Resource{Part: subjectState, Index: int64(Captured.ID)}); c.commits() {
			c.test.captured = append(c.test.captured, data...)
		}
	}
}

package ipc

// AllocationsFail reports whether the fault malloc is on, so that each allocation of a C program is to be a step.
func (k *Kernel) AllocationsFail() bool { return k.faults&faultMalloc != 0 }

// AskForMemory posts the step in which a function asks for memory, and may get ENOMEM. A size of 0 is not shown.
func (t *Thread) AskForMemory(function string, size int) {
	t.syscall(function, size, func(c *call) (int64, Errno) {
		if c.suffers(faultMalloc) {
			return 0, ENOMEM
		}
		if c.show("gets its memory"); size > 0 {
			c.show("%d bytes", size)
		}
		return 0, 0
	})
}

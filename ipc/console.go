package ipc

// A console is one of the harness's standard descriptors. Its input is empty,
// its output is the execution's outcome, and its error output is dropped.
type console int

const standardOutput console = 1

var consoleReferences = [...]*reference{
	{description: &description{channel: console(0)}},
	{description: &description{channel: standardOutput}},
	{description: &description{channel: console(2)}},
}

func (r *reference) isConsole() bool { return r.description.number == 0 }

// moves notes that the call opens or closes a descriptor for r. Writing to the
// console is no step, so such a call is ordered with all of its process's.
func (c *call) moves(r *reference) {
	if r.isConsole() {
		c.write(c.process.alive())
	}
}

// WriteConsole does a write that is no step, if the descriptor is the console, and reports whether it was.
func (t *Thread) WriteConsole(fd FD, data []byte) bool {
	if t.kernel.test.capturing {
		return false
	}
	if t.process.table == nil && (fd == FD{Number: 1} || fd == FD{Number: 2}) { // most processes never need a table
		if console(fd.Number) == standardOutput {
			t.Output(data)
		}
		return true
	}
	s := t.process.descriptors().find(fd)
	if s == nil || !s.isConsole() {
		return false
	}
	s.description.channel.write(t.begin(committing), data)
	return true
}

func (console) read(*call, int) ([]byte, Errno) { return nil, 0 }

func (n console) write(c *call, data []byte) (int, Errno) {
	if n == standardOutput {
		if c.capture(data); c.commits() {
			c.thread.Output(data)
		}
	}
	return len(data), 0
}

func (console) ready(*call, bool) bool  { return true }
func (console) status(*call) FileStatus { return FileStatus{Mode: TypePipe | 0o600, Links: 1} }
func (n console) locate(e *Event)       { e.Object = n.label(nil) }

func (n console) label(*Kernel) string {
	return [...]string{"standard input", "standard output", "standard error"}[n]
}

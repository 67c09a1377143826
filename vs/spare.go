package vs

// Spare marks the calling thread as scaffolding, which [Faults] leaves alone: its calls do not fail, and
// its process is not killed. Its datagrams can still be lost or repeated, and its peers' connections reset.
// Threads and children inherit the mark, until they run a new program. Spare(false) takes it off.
func Spare(spared bool) { current().Spare(spared) }

// Harmed reports whether this execution has had an injected fault that a correct program may be unable
// to hide: any but a short read, a short write and EINTR. Use it only to excuse a failure:
//
//	vs.Assert(answered || vs.Harmed(), "no answer")
func Harmed() bool { return current().Kernel().Harmed() }

// Harmed is [Harmed] for the monitor's handlers.
func (m *Monitor) Harmed() bool {
	m.inHandler("Harmed", false)
	return m.model.Harmed()
}

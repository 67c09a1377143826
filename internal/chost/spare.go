//go:build cgo && linux && amd64

package chost

// What a harness, or the library, says and asks about injected faults.
func init() {
	onCall("spare", func(t *thread) int64 { return boolResult(t.model.Spare(arg(0) != 0)) })
	onCall("harmed", func(t *thread) int64 { return boolResult(t.model.Kernel().Harmed()) })
}

//go:build cgo && linux && amd64

package chost

import "github.com/vscheck/vscheck/ipc"

// A fetchSite is a read with its innermost callers, as offsets in the program.
type fetchSite struct {
	stack [8]uint64
	bulk  bool
}

// Fetch tells what the program does with the read at which the thread has stopped.
func (t *thread) Fetch(bulk bool) *ipc.Fetch {
	p, site, depth := t.process.program, fetchSite{bulk: bulk}, 1
	site.stack[0] = uint64(uintptr(t.state.site) - 1 - p.region)
	first := true
	for c := range t.calls {
		// The chain may have the latest call too.
		if depth < len(site.stack) && (!first || c.site != uintptr(t.state.site)) {
			site.stack[depth] = uint64(c.site - 1 - p.region)
			depth++
		}
		first = false
	}
	if p.fetches[site] == nil {
		if p.fetches == nil {
			p.fetches = map[fetchSite]*ipc.Fetch{}
		}
		p.fetches[site] = new(ipc.Fetch(p.object.Fetch(site.stack[:depth], bulk)))
	}
	return p.fetches[site]
}

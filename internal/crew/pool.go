package crew

import (
	"runtime"
	"slices"
	"sync"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A pool's memory is flat: it keeps only so many workers, and none past so many crews or so large a size.
const (
	mostIdle     = 16 // beyond one for each core
	mostCrews    = 5000
	mostResident = 128 << 20
)

// A Pool keeps idle workers for later crews, since a short search takes far less
// time than the start of a process. Its zero value is empty, and safe for concurrent use.
type Pool struct {
	lock    sync.Mutex
	idle    []*process // the one that has waited longest is first
	leaving sync.WaitGroup
}

// take returns the living worker of a kin that has waited least, or nil.
func (pool *Pool) take(kin string) *process {
	pool.lock.Lock()
	defer pool.lock.Unlock()
	for i := len(pool.idle) - 1; i >= 0; i-- {
		p := pool.idle[i]
		if p.kin != kin {
			continue
		}
		pool.idle = slices.Delete(pool.idle, i, i+1)
		select {
		case <-p.reports: // an idle worker has nothing to report, so it is gone
			pool.leaving.Go(p.close)
		default:
			return p
		}
	}
	return nil
}

func (pool *Pool) put(kin string, p *process) {
	if p.crews++; p.crews >= mostCrews || resident(p.cmd.Process.Pid) > mostResident {
		p.close()
		return
	}
	p.kin, p.briefed = kin, false
	pool.lock.Lock()
	defer pool.lock.Unlock()
	if pool.idle = append(pool.idle, p); len(pool.idle) > mostIdle+runtime.GOMAXPROCS(0) {
		pool.leaving.Go(pool.idle[0].close)
		pool.idle = slices.Delete(pool.idle, 0, 1)
	}
}

// Close ends the workers, once no crew is running, and waits until they are gone.
func (pool *Pool) Close() {
	pool.lock.Lock()
	defer pool.lock.Unlock()
	for _, p := range pool.idle {
		pool.leaving.Go(p.close)
	}
	pool.idle = nil
	pool.leaving.Wait()
}

// unharmed reports whether a worker that has come to a verdict can be trusted with another
// search. A C program that has misused its own memory may have written to the worker's too.
func (o *outcome) unharmed(target job.Target) bool {
	wild := func(f scheduler.Finding) bool {
		return f.Kind == scheduler.Divergence || target.IsC() && (f.Kind == scheduler.Crash || f.Kind == scheduler.Memory)
	}
	return o.Error == "" && !o.Strayed && !slices.ContainsFunc(o.findings, wild) && !slices.ContainsFunc(o.Result.Findings, wild)
}

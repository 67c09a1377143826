package ipc

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// Explore is [scheduler.Explore] on a new kernel, under a watchdog: Go code
// that never reaches its next step is a divergence, or an error if it is
// blocked outside the model. Calls take turns.
func Explore(program Program, config Config, options scheduler.Options) (scheduler.Result, error) {
	if err := config.Validate(); err != nil {
		return scheduler.Result{}, err
	}
	w := &watchdog{program: program, config: config, next: options.Journal}
	options.Journal = w
	return w.supervise(func(k *Kernel) (scheduler.Result, error) {
		if hook.Racing {
			if w.rehearse(k, options); options.Lot == nil {
				options.Repeats = repeatedSteps
			}
		}
		return scheduler.Explore(k, options)
	})
}

// Replay is [scheduler.Replay] in the manner of [Explore].
func Replay(program Program, config Config, finding scheduler.Finding, options scheduler.Options) (scheduler.Result, error) {
	w := &watchdog{program: program, config: config, next: options.Journal}
	options.Journal = w
	return w.supervise(func(k *Kernel) (scheduler.Result, error) {
		if hook.Racing && finding.Kind == scheduler.Race {
			return replayRace(k, finding, options)
		}
		return scheduler.Replay(k, finding, options)
	})
}

// Visit is [scheduler.Visit] in the manner of [Explore].
func Visit(program Program, config Config, trace *scheduler.Trace, journal scheduler.Journal) (scheduler.Result, error) {
	w := &watchdog{program: program, config: config, next: journal}
	result, err := w.supervise(func(k *Kernel) (scheduler.Result, error) { return scheduler.Visit(k, trace, w) })
	if len(result.Findings) > 0 { // a divergence
		result.State = &scheduler.State{Trace: *result.Findings[0].Trace, Finding: &result.Findings[0]}
	}
	return result, err
}

var turns sync.Mutex

// A watchdog keeps what it needs to answer for a search that does not come back.
type watchdog struct {
	program Program
	config  Config
	next    scheduler.Journal

	choices  []scheduler.Choice
	counts   scheduler.Counts
	findings []scheduler.Finding
	verdict  *scheduler.Result
}

func (w *watchdog) Taking(index int, c scheduler.Choice) {
	if w.choices = append(w.choices[:index], c); w.next != nil {
		w.next.Taking(index, c)
	}
}

func (w *watchdog) Retaking(choices []scheduler.Choice) {
	if w.choices = append(w.choices[:0], choices...); w.next != nil {
		w.next.Retaking(choices)
	}
}

func (w *watchdog) Counted(counts scheduler.Counts) {
	if w.counts = counts; w.next != nil {
		w.next.Counted(counts)
	}
}

func (w *watchdog) Found(finding scheduler.Finding) {
	// A sample may have found it before the systematic search does.
	if slices.ContainsFunc(w.findings, func(f scheduler.Finding) bool { return f.Kind == finding.Kind && f.Source == finding.Source }) {
		return
	}
	if w.findings = append(w.findings, finding); w.next != nil {
		w.next.Found(finding)
	}
}

func (w *watchdog) Concluded(result scheduler.Result) {
	result.Findings = slices.Clone(result.Findings)
	if w.verdict = &result; w.next != nil {
		w.next.Concluded(result)
	}
}

func (w *watchdog) supervise(search func(*Kernel) (scheduler.Result, error)) (scheduler.Result, error) {
	turns.Lock()
	defer turns.Unlock()
	began, k := time.Now(), New(w.program, w.config)

	var result scheduler.Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = search(k)
		k.Close()
	}()
	spinning, lost := k.watch(done)
	var site string
	if lost {
		site = markStray()
		k.abandon()
	}
	switch foreigner := k.goroutines.foreigner.Load(); {
	case w.verdict != nil && (lost || foreigner != nil):
		return *w.verdict, nil // only the shrinking or the review is lost
	case foreigner != nil:
		return scheduler.Result{}, fmt.Errorf("%s: a goroutine that the checker does not control uses the model: start it with vs.Go", *foreigner)
	case !lost:
		return result, err
	case !spinning:
		return scheduler.Result{}, fmt.Errorf("%s: a thread is blocked outside the model: real channels, locks, sleeps and I/O are not under the checker's control", site)
	}
	diverged, failure := w.divergence(k, site)
	diverged.Seconds = time.Since(began).Seconds()
	return diverged, failure
}

// watch waits until the search is done, or gives up on a Go thread that has
// kept the processor too long, and then tells whether it was computing.
func (k *Kernel) watch(done <-chan struct{}) (spinning, lost bool) {
	limit, g := k.config.Divergence, &k.goroutines
	ticker := time.NewTicker(max(limit/20, time.Millisecond))
	defer ticker.Stop()
	var turn uint64
	var cpu time.Duration // when that turn was first seen
	// Ticks are counted, not timed, so that a suspended process is not taken for a blocked one.
	for ticks := 0; ; ticks++ {
		select {
		case <-done:
			return false, false
		case <-ticker.C:
		}
		if now := g.turn.Load(); now != turn || now%2 == 0 {
			turn, cpu, ticks = now, cpuTime(), 0
			continue
		}
		used := cpuTime() - cpu
		blocked := ticks >= 50 && used < limit/8 || g.foreigner.Load() != nil
		if (used >= limit || blocked) && g.turn.CompareAndSwap(turn, lostTurn) {
			return !blocked, true
		}
	}
}

// abandon closes a kernel whose running thread will not come back.
func (k *Kernel) abandon() {
	running.active, running.lost = false, true
	running = nil
	k.Close()
}

func (w *watchdog) divergence(lost *Kernel, site string) (scheduler.Result, error) {
	k := New(w.program, w.config)
	defer k.Close()
	finding, err := scheduler.Recover(k, w.choices, scheduler.Finding{
		Kind:    scheduler.Divergence,
		Message: fmt.Sprintf("no visible operation for %v of CPU time; last seen at %s", k.config.Divergence, site),
	})
	if err != nil {
		return scheduler.Result{}, err
	}
	if finding.At == "" {
		finding.At, finding.Source = baseSite(site), site
	}
	w.Found(finding)
	w.counts.Executions++
	return scheduler.Result{
		Verdict: scheduler.Failed, Assumptions: append([]string{}, lost.Assumptions()...), Counts: w.counts,
		Findings: slices.Clip(w.findings), Stopped: "a spinning goroutine cannot be stopped",
	}, nil
}

package job

import (
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// Flips ask for a search with each of some bits of a file inverted. Without a name they ask for the model's files.
type Flips struct {
	Name   string  // in [ipc.Config.Files]
	Bits   []int32 // see [ipc.Flip]
	Traced bool
}

// Flipped is the answer to [Flips].
type Flipped struct {
	Files       map[string][]byte
	Outcomes    []Outcome // for the first of the bits, as many as there was time for
	Assumptions []string
	Unfit       bool // the worker can do no more
}

// An Outcome is what the search with one bit inverted has shown.
type Outcome struct {
	Bit int32
	// Class and Kind are those of the worst finding, if there is one. The whole of it is sent only for a vulnerability.
	Class   scheduler.Class
	Kind    scheduler.Kind
	Finding *scheduler.Finding

	Stopped    string // why the search has not come to its end
	Refused    bool   // that was an error
	Wrecked    bool   // or a step that hangs or kills its process
	Bounded    bool
	Read       bool // see [ipc.Flip]
	Executions int64
}

// flipShift is how long a worker flips before it reports, which is all the work that its death can undo.
const flipShift = 100 * time.Millisecond

func (job Job) flip(program ipc.Program, config ipc.Config, journal *Journal) (*Flipped, error) {
	flips := job.Flips
	if flips.Name == "" {
		return &Flipped{Files: config.Files}, nil
	}
	began := time.Now()
	bits := func(yield func(int) bool) {
		for i, bit := range flips.Bits {
			if journal.flips = int64(i + 1); !yield(int(bit)) || time.Since(began) > flipShift {
				return
			}
		}
	}
	answer := &Flipped{Outcomes: make([]Outcome, 0, len(flips.Bits))}
	job.Options.Journal = nil // a dead worker's bit says enough
	assumptions, fit, err := ipc.ExploreFlips(program, config, flips.Name, bits, job.Options, flips.Traced, func(f ipc.Flip) {
		answer.Outcomes = append(answer.Outcomes, outcomeOf(f))
	})
	answer.Assumptions, answer.Unfit = assumptions, !fit
	return answer, err
}

func outcomeOf(f ipc.Flip) Outcome {
	r := &f.Result
	o := Outcome{Bit: int32(f.Bit), Stopped: r.Stopped, Bounded: r.Verdict == scheduler.Bounded, Read: f.Read, Executions: r.Executions + r.Cut}
	if f.Err != nil {
		o.Stopped, o.Refused = f.Err.Error(), true
	}
	if len(r.Findings) > 0 {
		worst := &r.Findings[0]
		if o.Class, o.Kind = worst.Harm(), worst.Kind; o.Class == scheduler.Vulnerability {
			o.Finding = worst
		}
		o.Wrecked = o.Kind == scheduler.Divergence && o.Stopped != "" && !o.Refused
	}
	return o
}

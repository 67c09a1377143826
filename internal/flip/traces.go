package flip

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/internal/tracefile"
)

// traceSpace is about the most disk that a sweep's traces take by default. Each holds the model's files.
const traceSpace = 256 << 20

// mostShrunk traces are shrunk, which takes many times as long as finding them.
const mostShrunk = 200

// lastTraces is the time for traces once a sweep has been stopped.
const lastTraces = time.Second

// saveTraces searches the dangerous bits again, for their traces. The classes stand even if that fails.
func (r *run) saveTraces(ctx context.Context) {
	dangers := r.result.Dangerous
	if r.Out == "" || len(dangers) == 0 {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastTraces)
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	bits := byTurns(dangers)
	bits = bits[:min(len(bits), cmp.Or(r.MaxTraces, r.roomForTraces()))]
	progress, saved := Progress{Counts: r.result.Counts, Traces: len(bits)}, 0
	var failure error
	save := func(f job.Flipped) {
		for _, o := range f.Outcomes {
			if progress.Traced++; o.Finding == nil {
				r.result.Notes = append(r.result.Notes, fmt.Sprintf("byte %d, bit %d has no trace: its vulnerability did not show again (%s)",
					o.Bit/8, o.Bit%8, cmp.Or(o.Stopped, "the harness is not deterministic")))
			} else if err := r.saveTrace(o); err != nil {
				failure = err
				stop(err)
			} else {
				saved++
			}
		}
		r.Progress(progress)
	}
	shrunk := min(len(bits), mostShrunk)
	err := r.flip(ctx, bits[:shrunk], true, save)
	if err == nil && shrunk < len(bits) {
		r.options.Unshrunk = true
		err = r.flip(ctx, bits[shrunk:], true, save)
	}
	switch err = cmp.Or(err, failure); {
	case err != nil:
		r.result.Notes = append(r.result.Notes, err.Error())
	case progress.Traced < len(bits):
		r.result.Notes = append(r.result.Notes, fmt.Sprintf("there was time to trace only %s of the dangerous bits", prose.Number(saved)))
	case len(bits) < len(dangers):
		r.result.Notes = append(r.result.Notes, fmt.Sprintf("%s of the dangerous bits have a trace, from each line in turn: --max-traces sets how many", prose.Number(saved)))
	}
}

func (r *run) roomForTraces() int {
	size := 32 << 10 // for the steps
	for _, content := range r.Target.Contents {
		size += len(content) * 4 / 3
	}
	return max(1, traceSpace/size)
}

// byTurns orders the bits so that each line's first comes before any line's second.
func byTurns(dangers []Danger) []int32 {
	type turn struct{ round, bit int }
	turns := make([]turn, len(dangers))
	for i, d := range dangers {
		if turns[i].bit = d.index(); i > 0 && dangers[i-1].Line == d.Line {
			turns[i].round = turns[i-1].round + 1
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.round, b.round) })
	bits := make([]int32, len(turns))
	for i, t := range turns {
		bits[i] = int32(t.bit)
	}
	return bits
}

func (r *run) saveTrace(o job.Outcome) (err error) {
	bit, finding := int(o.Bit), *o.Finding
	if finding.Trace != nil {
		content := slices.Clone(r.result.Content)
		content[bit/8] ^= 1 << (bit % 8)
		target := withContent(r.Target, r.name, content)
		target.Flipped = &job.FlippedBit{Name: r.name, Byte: bit / 8, Bit: bit % 8}
		if r.Restore != nil {
			r.Restore(&target)
			r.Restore(&finding)
		}
		if finding.TraceFile, err = tracefile.SaveFlipped(r.Out, target, finding); err != nil {
			return err
		}
	}
	at, _ := slices.BinarySearchFunc(r.result.Dangerous, bit, func(d Danger, bit int) int { return cmp.Compare(d.index(), bit) })
	finding.Trace = nil
	r.result.Dangerous[at].Finding = finding
	return nil
}

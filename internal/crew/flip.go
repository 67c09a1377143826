package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A lot of bits is twice as many as the last one came to, within these limits.
const fewestBits, mostBits = 4, 4096

// ModelFiles returns the files that are in a target's model from the start.
func (c *Crew) ModelFiles(ctx context.Context, target job.Target) (map[string][]byte, error) {
	defer c.dismiss()
	o, err := c.attemptFlips(ctx, job.Job{Target: target, Flips: &job.Flips{}})
	switch {
	case err != nil:
		return nil, err
	case !o.Done:
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the worker died as it opened the target (%s)", o.death))
	}
	return o.Flipped.Files, nil
}

// A flipLot is the bits that one worker was given, and what has come of them.
type flipLot struct {
	job.Flipped
	left []int32
	err  error
}

// Flip does a job that has Flips. It calls settle, from one goroutine, with one
// outcome for each bit, in no order. When ctx ends, the rest of the bits get none.
func (c *Crew) Flip(ctx context.Context, j job.Job, settle func(job.Flipped)) (err error) {
	defer c.dismiss()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waiting, over := [][]int32{j.Flips.Bits}, make(chan flipLot)
	for busy, size := 0, fewestBits; ; {
		for ; busy < max(c.Size, 1) && len(waiting) > 0 && ctx.Err() == nil; busy++ {
			last := &waiting[len(waiting)-1]
			lot := *j.Flips
			lot.Bits = (*last)[:min(size, len(*last))]
			if *last = (*last)[len(lot.Bits):]; len(*last) == 0 {
				waiting = waiting[:len(waiting)-1]
			}
			go func() { over <- c.flipLot(ctx, j, lot) }()
		}
		if busy == 0 {
			return err
		}
		lot := <-over
		if busy--; lot.err != nil {
			err = cmp.Or(err, lot.err)
			cancel()
			continue
		}
		if len(lot.left) > 0 {
			waiting = append(waiting, lot.left)
		}
		size = min(max(fewestBits, 2*len(lot.Outcomes)), mostBits)
		settle(lot.Flipped)
	}
}

// flipLot has a worker flip some bits. If it dies, a new one gets the bit that it had
// in hand, which is to blame only if that one dies too.
func (c *Crew) flipLot(ctx context.Context, j job.Job, lot job.Flips) flipLot {
	j.Flips = &lot
	o, err := c.attemptFlips(ctx, j)
	switch {
	case err != nil:
		return flipLot{err: err}
	case o.Done:
		return flipLot{Flipped: *o.Flipped, left: lot.Bits[len(o.Flipped.Outcomes):]}
	case ctx.Err() != nil:
		return flipLot{}
	}
	at := min(max(o.flips-1, 0), len(lot.Bits)-1)
	suspect, left := lot.Bits[at], slices.Concat(lot.Bits[:at], lot.Bits[at+1:])
	j.Flips = &job.Flips{Name: lot.Name, Bits: []int32{suspect}, Traced: lot.Traced}
	alone := &Crew{Command: c.Command, Absent: c.Absent}
	defer alone.dismiss()
	switch o, err = alone.attemptFlips(ctx, j); {
	case err != nil:
		return flipLot{err: err}
	case o.Done:
		return flipLot{Flipped: *o.Flipped, left: left}
	case ctx.Err() != nil:
		return flipLot{}
	case o.flips == 0:
		return flipLot{err: fmt.Errorf("the worker died before it came to any bit (%s)", o.death)}
	}
	wreck := job.Outcome{Bit: suspect, Class: scheduler.DenialOfService, Kind: scheduler.Crash, Stopped: "the whole process is brought down: " + o.death, Wrecked: true}
	return flipLot{Flipped: job.Flipped{Outcomes: []job.Outcome{wreck}}, left: left}
}

func (c *Crew) attemptFlips(ctx context.Context, j job.Job) (*outcome, error) {
	o, err := c.attempt(ctx, j, nil, func(scheduler.Counts) {})
	switch {
	case err != nil:
		return nil, err
	case o.Error != "":
		return nil, errors.New(o.Error)
	case o.absent && ctx.Err() == nil && c.Absent != nil:
		return nil, c.Absent
	}
	return o, nil
}

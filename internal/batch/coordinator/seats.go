package coordinator

import (
	"context"
	"slices"
	"time"
)

// saveEvery is how often a divided search is saved, unless that would take over a fiftieth of the time.
const saveEvery = time.Second

// seats is how many divided searches are in memory at once. The others are parked, and take turns with them.
func (c *coordinator) seats() int { return max(8, c.slots/2) }

// seat has a division's lots sent, or parks it if there is no room.
func (c *coordinator) seat(e *entry, d *division) error {
	if e.division, d.saveAt = d, time.Now().Add(saveEvery); len(c.divided) >= c.seats() {
		return c.park(e)
	}
	c.divided = append(c.divided, e)
	return nil
}

// park puts away a division that has no lot in the queue.
func (c *coordinator) park(e *entry) error {
	err := c.save(e)
	e.division, e.parked, c.parked = nil, true, append(c.parked, e)
	return err
}

func (c *coordinator) save(e *entry) error {
	began := time.Now()
	err := c.store.SaveSearch(e.job.ID, e.division)
	e.division.saveAt = began.Add(max(saveEvery, 50*time.Duration(len(c.divided))*time.Since(began)))
	return err
}

// yields reports whether a division has had its turn, and is to make room for one that is parked.
func (c *coordinator) yields(d *division) bool { return len(c.parked) > 0 && d.turn >= 16*c.slots }

// tend closes the divisions that are over, saves the others when it is time, and fills the free seats.
func (c *coordinator) tend(ctx context.Context) (err error) {
	for i := 0; err == nil && i < len(c.divided); i++ {
		e := c.divided[i]
		_, over := e.division.over()
		if !over && (!c.yields(e.division) || e.division.out > 0) {
			if time.Now().After(e.division.saveAt) {
				err = c.save(e)
			}
			continue
		}
		if c.divided, i = slices.Delete(c.divided, i, i+1), i-1; over {
			err = c.close(ctx, e)
		} else {
			err = c.park(e)
		}
	}
	for err == nil && len(c.parked) > 0 && len(c.divided) < c.seats() {
		e := c.parked[0]
		e.parked, c.parked = false, c.parked[1:]
		err = c.start(ctx, e)
	}
	return err
}

// close withdraws the lots of a division that is over, and asks for its verdict.
func (c *coordinator) close(ctx context.Context, e *entry) error {
	d := e.division
	if d.out > 0 {
		if err := c.queue.Forget(ctx, e.job.ID); err != nil {
			return err
		}
	}
	if d.failure != nil {
		if err := c.save(e); err != nil {
			return err
		}
		if d.failure.Lost == "" {
			return c.finish(e, d.failure)
		}
	}
	return c.submit(ctx, d.close())
}

// sendLots gives the divisions their share of the queue, in turn: all of it if no whole job
// is there, and else a lot for every other slot. A long queue of lots would keep those jobs waiting.
func (c *coordinator) sendLots(ctx context.Context) error {
	if err := c.tend(ctx); err != nil {
		return err
	}
	room := max((c.slots+1)/2, 2*c.slots-c.whole)
	for _, e := range c.divided {
		room -= e.division.out
	}
	for passed := 0; room > 0 && passed < len(c.divided); passed++ {
		e := c.divided[0]
		c.divided = append(slices.Delete(c.divided, 0, 1), e)
		if c.yields(e.division) {
			continue
		}
		if t, ok := e.division.next(); ok {
			if err := c.submit(ctx, t); err != nil {
				return err
			}
			room, passed = room-1, -1
		}
	}
	return nil
}

package queue

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// A Member is a worker that has been heard from lately.
type Member struct {
	Name  string
	Slots int
}

// A call is how a worker finds a coordinator, and then shows that it is alive.
// Calls and answers are JSON, which any build can read.
type call struct {
	Member
	ID, Build string
	Local     bool

	Run     string // that it works for, if any
	Leaving bool
	Fault   string // of its own, that makes it leave
	Trouble string // why the server has refused its reply
}

// An answer describes a coordinator.
type answer struct {
	Host, Build   string
	Campaign, Run string
	Patience      time.Duration
	Finished      bool
}

// News is what a coordinator tells all of its workers. One that misses it only wastes time.
type news struct {
	Run       string
	Withdrawn []uint64 // sequence numbers of tasks
	Finished  bool
}

// callSubject is where a campaign's coordinator listens. All of them listen on that of "".
func callSubject(campaign string) string { return "vscheck." + cmp.Or(campaign, "any") + ".call" }

func newsSubject(campaign string) string { return "vscheck." + campaign + ".news" }

func marshal(plain any) []byte {
	data, _ := json.Marshal(plain)
	return data
}

// A roll is a coordinator's list of its workers.
type roll struct {
	mu      sync.Mutex
	self    answer
	present map[string]presence // by ID
}

type presence struct {
	Member
	local bool
	heard time.Time
}

// hear answers a worker's call.
func (q *Queue) hear(message *nats.Msg) {
	var c call
	if json.Unmarshal(message.Data, &c) != nil {
		return
	}
	r := &q.roll
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.present[c.ID]
	var notice string
	switch {
	case c.ID == "": // another coordinator
	case c.Build != r.self.Build:
		notice = fmt.Sprintf("refused worker %s: it is build %s of vscheck, and this is build %s", c.Name, c.Build, r.self.Build)
	case c.Run != r.self.Run:
	case c.Trouble != "":
		q.fail(errors.New(c.Trouble))
	case c.Leaving:
		delete(r.present, c.ID)
		if c.Fault != "" {
			notice = fmt.Sprintf("worker %s has given up: %s", c.Name, c.Fault)
		} else if known && !r.self.Finished {
			notice = fmt.Sprintf("worker %s has left", c.Name)
		}
	default:
		r.present[c.ID] = presence{c.Member, c.Local, time.Now()}
		if !known {
			notice = fmt.Sprintf("worker %s has joined, with -j %d", c.Name, c.Slots)
		}
	}
	if notice != "" && !c.Local {
		q.options.Log(notice)
	}
	message.Respond(marshal(r.self)) // or it calls again
}

// Workers lists those that are present, local ones too, by name.
func (q *Queue) Workers() []Member {
	r := &q.roll
	r.mu.Lock()
	defer r.mu.Unlock()
	var members []Member
	for _, p := range r.present {
		members = append(members, p.Member)
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	return members
}

// strikeSilent takes the workers off the roll whose tasks have gone to others.
func (q *Queue) strikeSilent() {
	r := &q.roll
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, p := range r.present {
		if !p.local && time.Since(p.heard) > r.self.Patience {
			delete(r.present, id)
			q.options.Log(fmt.Sprintf("worker %s has been silent for %v: its tasks go to others", p.Name, r.self.Patience))
		}
	}
}

// muster is how long it takes a waiting worker to find a new run: it tries every two pauses.
const muster = 6 * pause

// Dismiss tells the workers that the campaign is finished. Without it they wait for it to be resumed.
// However short the run was, it reaches those that were waiting for it.
func (q *Queue) Dismiss() {
	q.roll.mu.Lock()
	q.roll.self.Finished = true
	q.roll.mu.Unlock()
	if q.url == "" {
		return // none can have joined
	}
	for began := time.Now(); ; time.Sleep(pause / 5) {
		q.conn.Publish(newsSubject(q.campaign), marshal(news{Run: q.run, Finished: true}))
		if time.Since(q.opened) > muster && len(q.Workers()) == 0 || time.Since(began) > time.Second {
			return
		}
	}
}

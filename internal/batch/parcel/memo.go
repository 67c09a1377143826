package parcel

import (
	"context"
	"errors"
	"sync"
)

// A memo finds each value once, however many ask at a time. It forgets all when
// their weight passes its limit. Of errors it remembers only an [UnfitError].
type memo[V any] struct {
	limit  int
	weight func(V) int // beyond 1 for each

	mu      sync.Mutex
	answers map[string]*answer[V]
	total   int
}

type answer[V any] struct {
	done  chan struct{}
	value V
	err   error
}

func (a *answer[V]) lasting() bool {
	_, isUnfit := errors.AsType[*UnfitError](a.err)
	return a.err == nil || isUnfit
}

func (m *memo[V]) get(ctx context.Context, key string, find func() (V, error)) (V, error) {
	for {
		m.mu.Lock()
		a, asked := m.answers[key]
		if !asked {
			if m.answers == nil || m.total >= m.limit {
				m.answers, m.total = map[string]*answer[V]{}, 0
			}
			a = &answer[V]{done: make(chan struct{})}
			m.answers[key] = a
		}
		m.mu.Unlock()
		if !asked {
			a.value, a.err = find()
			m.settle(key, a)
			return a.value, a.err
		}
		select {
		case <-ctx.Done():
			return *new(V), context.Cause(ctx)
		case <-a.done:
			if a.lasting() { // or else it may be only the other caller's context that has ended
				return a.value, a.err
			}
		}
	}
}

func (m *memo[V]) settle(key string, a *answer[V]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case !a.lasting():
		delete(m.answers, key)
	case a.err != nil:
		m.total += 1 + len(a.err.Error())>>8 // a compiler can say much
	case m.weight != nil:
		m.total += 1 + m.weight(a.value)
	default:
		m.total++
	}
	close(a.done)
}

func (m *memo[V]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, key)
}

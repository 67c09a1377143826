// Package fetch has a leak that go test does not show.
package fetch

import (
	"context"
	"testing"
)

func fetch(ctx context.Context) (int, error) {
	result := make(chan int)
	go func() { result <- 42 }()
	select {
	case n := <-result:
		return n, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if n, err := fetch(ctx); err == nil && n != 42 {
		t.Errorf("got %d", n)
	}
}

//go:debug randseednop=0

package osnet

import (
	cryptorand "crypto/rand"
	"fmt"
	"hash/maphash"
	"math/rand"
	randv2 "math/rand/v2"
	"os"
	"testing"
)

var drawnAtStart = rand.Int()

// The name of a file is part of what a replay must repeat.
//
// want: verified executions=2
func TestRandomNumbersRepeat(t *testing.T) {
	drawn := make(chan string, 2)
	draw := func() string {
		return fmt.Sprint(drawnAtStart, rand.Int(), randv2.Int(), cryptorand.Text(), maphash.String(maphash.MakeSeed(), "key"))
	}
	_, err := os.Stat(draw())
	is(t, err, os.ErrNotExist)
	together(func() { drawn <- draw() }, func() { drawn <- draw() })
	equal(t, <-drawn != <-drawn, true)
}

// want: verified executions=2
func TestSeededSequenceIsShared(t *testing.T) {
	rand.Seed(7)
	known, drawn := rand.New(rand.NewSource(7)), make([]int, 2)
	together(func() { drawn[0] = rand.Intn(1000) }, func() { drawn[1] = rand.Intn(1000) })
	equal(t, drawn[0]+drawn[1], known.Intn(1000)+known.Intn(1000))
}

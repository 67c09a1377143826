package gohost

import (
	"encoding/binary"
	"math/rand"
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// Each thread has its own stream of random numbers, so drawing one is no step.
// Only after rand.Seed is there a sequence that a test can know, which its threads share.

// Seed chooses the streams.
var Seed uint64

const assumeOneSeed = "one random seed: random numbers are the same in every execution, so the paths that others would choose, as by rand.Intn, were not explored (--seed gives others)"

func init() {
	beginnings = append(beginnings, func() { seeded = seededSource{} })
	hook.Random = random
	hook.Divert("math/rand.globalRand", globalRand)
	hook.Divert("math/rand.Read", func(bytes []byte) (int, error) {
		source := globalRand()
		if seeded.Rand != nil {
			defer hook.Synchronise(&seeded) // for the bytes that it keeps
		}
		return source.Read(bytes)
	})
	hook.Divert("math/rand.Seed", seedRand)
	hook.Divert("crypto/internal/fips140/drbg.Read", fillRandomly)
	hook.Divert("hash/maphash.rthash", func(data []byte, seed uint64) uint64 {
		return hashString(unsafe.String(unsafe.SliceData(data), len(data)), seed)
	})
	hook.Divert("hash/maphash.rthashString", hashString)
}

func random() uint64 {
	t := ipc.Current()
	t.Kernel().Assume(assumeOneSeed)
	return t.RandomNumber(Seed)
}

func fillRandomly(bytes []byte) {
	var word [8]byte
	for len(bytes) > 0 {
		binary.LittleEndian.PutUint64(word[:], random())
		bytes = bytes[copy(bytes, word[:]):]
	}
}

// hashString stands for the runtime's hash, whose key differs between processes.
func hashString(text string, hash uint64) uint64 {
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	return hash
}

type threadSource struct{}

func (threadSource) Uint64() uint64 { return random() }
func (threadSource) Int63() int64   { return int64(random() >> 1) }
func (threadSource) Seed(int64)     {}

// A lockedSource orders the draws for the race detector, as Go's own lock does.
type lockedSource struct{ rand.Source64 }

func (s lockedSource) Int63() int64 { return int64(s.Uint64() &^ (1 << 63)) }

func (s lockedSource) Uint64() uint64 {
	defer hook.Synchronise(&seeded)
	return s.Source64.Uint64()
}

type seededSource struct {
	*rand.Rand
	drawer *ipc.Thread
	steps  int // that it had taken by its last draw
}

var seeded seededSource

func globalRand() *rand.Rand {
	if seeded.Rand == nil {
		return rand.New(threadSource{})
	}
	t := ipc.Current()
	if t != seeded.drawer || t.Steps() != seeded.steps {
		t.Alter("draw", ipc.Subject{Name: "math/rand", ID: 1})
		t.Park()
		seeded.drawer, seeded.steps = t, t.Steps()
	} else {
		t.Kernel().Assume("after rand.Seed, no goroutine draws between two draws that another makes in a row")
	}
	if hook.Synchronise(&seeded); seeded.Rand == nil {
		return rand.New(threadSource{})
	}
	return seeded.Rand
}

func seedRand(seed int64) {
	if !heedsSeeds() || isClockReading(seed) && seeded.Rand == nil {
		return
	}
	changeLibrary("seed", "math/rand")
	if seeded = (seededSource{}); !isClockReading(seed) {
		seeded.Rand = rand.New(lockedSource{rand.NewSource(seed).(rand.Source64)})
	}
	hook.Synchronise(&seeded)
}

// isClockReading tells a seed that stands for no sequence in particular.
func isClockReading(seed int64) bool {
	for unit := time.Nanosecond; unit <= time.Second; unit *= 1000 {
		if since := seed - ipc.Epoch.UnixNano()/int64(unit); since >= 0 && since < int64(24*time.Hour/unit) {
			return true
		}
	}
	return false
}

var seedsTried, seedsHeeded bool

// heedsSeeds asks the real package, in which that depends on the module's version of Go.
func heedsSeeds() bool {
	if !seedsTried {
		defer hook.Consult()()
		//lint:ignore SA1019 this is its model
		rand.Seed(1)
		seedsTried, seedsHeeded = true, rand.Int63() == rand.NewSource(1).Int63()
	}
	return seedsHeeded
}

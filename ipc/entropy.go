package ipc

import (
	"encoding/binary"
	"math/rand/v2"
)

const assumeOneSeed = "one random seed: the system's random bytes are the same in every execution"

// RandomBytes returns the next of the thread's own stream of bytes. It is not a
// step. The stream depends on the thread's ancestry, and not on the schedule.
func (t *Thread) RandomBytes(count int) []byte {
	t.kernel.Assume(assumeOneSeed)
	t.draws++
	source := rand.NewPCG(uint64(t.lineage), uint64(t.draws))
	bytes := make([]byte, 0, count+7)
	for len(bytes) < count {
		bytes = binary.LittleEndian.AppendUint64(bytes, source.Uint64())
	}
	return bytes[:count]
}

// RandomNumber is the next number of that stream, as it is under a seed. The caller names the assumption.
func (t *Thread) RandomNumber(seed uint64) uint64 {
	t.draws++
	var source rand.PCG
	source.Seed(seed, uint64(t.lineage)<<32|uint64(t.draws))
	source.Uint64()
	return source.Uint64()
}

package campaign

// spread returns the cell at a position of an order of all cells, as an index into each axis. The order is a
// permutation, and in every prefix of it the counts of two values of one axis differ by at most 1.
//
// It adds one axis at a time. The earlier ones repeat with a period, and the new one counts round beside them. Both
// are back at their start after the least common multiple of the period and its size, and it then skips a value, so
// that other pairs meet. Thus it goes through all its values in each aligned run of its size.
func spread(position int, sizes []int) []int {
	indexes, period := make([]int, len(sizes)), 1
	for axis, size := range sizes {
		skips := position % (period * size) / (period / gcd(period, size) * size)
		if period%size == 0 {
			// The run is within one period, so it may begin anywhere. Otherwise axes of one size would long move as one.
			skips += scatter(position%period/size, axis)
		}
		indexes[axis], period = (position+skips)%size, period*size
	}
	return indexes
}

// scatter is a hash that is 0 for the first run.
func scatter(run, axis int) int {
	x := uint64(run) * uint64(2*axis+1) * 0x9e3779b97f4a7c15
	return int((x ^ x>>32) * 0xd6e8feb86659fd93 >> 40)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// product stops growing once it is past the limit on jobs.
func product(sizes []int) int {
	n := int64(1)
	for _, size := range sizes {
		n = min(n*int64(size), mostJobs+1)
	}
	return int(n)
}

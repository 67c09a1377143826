package scheduler_test

import "github.com/vscheck/vscheck/ipc"

// The families in which calls suffer faults.

func init() {
	families = append(families,
		family{name: "faults on pipes", draw: drawFaultyPipeCall, setUp: setUpPipe, keep: closeSome(readEnd, writeEnd), inspect: suffering("short-read")},
	)
}

// suffering turns on the first of these faults, and some of the others.
func suffering(first string, others ...string) func(dice) ipc.Inspection {
	return func(d dice) ipc.Inspection {
		faults := []string{first}
		for _, name := range others {
			if d.IntN(2) == 0 {
				faults = append(faults, name)
			}
		}
		return ipc.Inspection{Faults: faults, MaxFaults: pick(d, 1, 1, 2)}
	}
}

func drawFaultyPipeCall(d dice) []instruction {
	return pick(d, drawPipeCall(d), drawTimedCall(d), one(d, reading(readEnd, 3), writing(d, writeEnd, 3), writing(d, writeEnd, 5000)))
}

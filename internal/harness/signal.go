package harness

import (
	"maps"
	"slices"

	"github.com/vscheck/vscheck/ipc"
)

var signals = map[string]ipc.Signal{"HUP": 1, "INT": 2, "QUIT": 3, "KILL": 9, "USR1": 10, "USR2": 12, "ALRM": 14, "TERM": 15}

// signal sends one to each process that the harness has started for a program.
func (c *client) signal(v, to value) {
	signal, target := signals[v.Word(slices.Sorted(maps.Keys(signals))...)], c.named(to)
	if target == nil {
		return
	}
	isProgram := slices.ContainsFunc(c.programs, func(p *program) bool { return p.member == target })
	if !isProgram || len(target.copies) == 0 || target.stage > c.stage {
		to.Complain("%s is not a program that the harness starts before %s", target.name, c.name)
	}
	for i := range target.copies {
		c.post(v.Site(), func(a *actor) { a.Kill(a.pids[target][i], signal) })
		c.local(v.Site(), func(a *actor) {
			if a.errno() == ipc.EPERM { // it may have exited, and that is no fault
				a.fail("%s may not signal %s", a.Name(), target.name)
			}
		})
	}
}

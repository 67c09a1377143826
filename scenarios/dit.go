package scenarios

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

// Together, these say that the proxy sends each request to a correct set of servers.
const (
	ditP1 = "P1" // the proxy runs
	ditP2 = "P2" // each change of regime is allowed
	ditP3 = "P3" // as many servers are asked as the regime says
	ditP4 = "P4" // no distrusted server is asked
)

func init() {
	register(Scenario{Name: "dit/all", Harness: func() { dit("") },
		About: "three monitors of an intrusion-tolerant proxy are sound and complete for P1 to P4"})
	for omitted, missed := range map[string]string{
		"process":   "the proxy's death (P1)",
		"interface": "a wrong change of regime (P2), nor can the network monitor judge P3 and P4",
		"network":   "requests that go to too few servers (P3), or to a distrusted one (P4)",
	} {
		register(Scenario{Name: "dit/no-" + omitted + "-monitor", Kind: scheduler.Monitor, Harness: func() { dit(omitted) },
			About: "without the " + omitted + " monitor, nothing sees " + missed})
	}
}

func dit(omitted string) {
	ditReference()
	if omitted != "process" {
		ditProcessMonitor()
	}
	var state *vs.Published[ditState]
	if omitted != "interface" {
		state = ditInterfaceMonitor()
	}
	if omitted != "network" {
		ditNetworkMonitor(state)
	}
	ditSite()
}

// allows is the specification of the regime: an alert takes the suspect off the
// list, and raises the regime by one, or as far as there are servers left.
func (from ditState) allows(suspect int, to ditState) bool {
	left := from.trusted &^ (1 << suspect)
	return to == ditState{min(from.regime+1, left.size()), left}
}

// ditReference is the truth, which it has from the proxy's own variables.
func ditReference() {
	property := func(name, text string) *vs.Monitor {
		m := vs.NewMonitor(name + ", " + text)
		m.Guarantees(name)
		return m
	}
	p1 := property(ditP1, "the proxy runs")
	p1.Reference()
	p1.When(vs.Exit, ditByProxy, func(e vs.Event) { p1.Assert(false, "it ends with status %d", e.Status) })

	p2 := property(ditP2, "changes of regime are allowed")
	p2.Reference()
	p2.On(ditChangeEvent, func(e vs.Event) {
		c := e.Value.(ditChange)
		p2.Assert(c.from.allows(c.suspect, c.to), "an alert takes it from %d to %d", c.from.regime, c.to.regime)
	})

	p3 := property(ditP3, "the regime is followed")
	p3.Reference()
	p3.On(ditRoundEvent, func(e vs.Event) {
		r := e.Value.(ditRound)
		p3.Assert(r.asked.size() == r.regime, "the proxy asks %d, and should ask %d", r.asked.size(), r.regime)
	})

	p4 := property(ditP4, "only trusted servers are asked")
	p4.Reference()
	p4.On(ditRoundEvent, func(e vs.Event) {
		r := e.Value.(ditRound)
		p4.Assert(r.asked&^r.trusted == 0, "the proxy asks the servers %s", e.Text)
	})
}

func ditByProxy(e vs.Event) bool { return e.Process == "proxy" }

// ditProcessMonitor sees what the operating system knows of processes.
func ditProcessMonitor() {
	m := vs.NewMonitor("process")
	m.Guarantees(ditP1)
	m.When(vs.Killed, ditByProxy, func(e vs.Event) { m.Assert(false, "the proxy has died of %s", e.Text) })
	m.When(vs.Exit, ditByProxy, func(e vs.Event) { m.Assert(e.Status > 128, "the proxy has exited") })
}

// ditInterfaceMonitor is part of the proxy, and sees what that and the alert manager tell each other.
func ditInterfaceMonitor() *vs.Published[ditState] {
	m := vs.NewMonitor("interface")
	m.HostIn("proxy")
	m.Assumes(ditP1)
	m.Guarantees(ditP2)
	state, suspect := vs.Publish(m, "the regime and the trusted servers", ditInitial), 0
	withManager := func(e vs.Event) bool { return ditByProxy(e) && ditHost(e.Object) == ditManager }
	m.When(vs.Read, withManager, func(e vs.Event) { fmt.Sscanf(e.Text, ditSuspectFormat, &suspect) })
	m.When(vs.Write, withManager, func(e vs.Event) {
		var next ditState
		if _, err := fmt.Sscanf(e.Text, ditStateFormat, &next.regime, &next.trusted); err == nil {
			m.Assert(state.Get().allows(suspect, next), "the regime goes from %d to %d", state.Get().regime, next.regime)
			state.Set(next)
		}
	})
	return state
}

func ditHost(address string) string {
	host, _, _ := strings.Cut(address, ":")
	return host
}

// ditNetworkMonitor sees only where the packets of the proxy's host go. A round
// of requests ends with the first packet that is for no server. Without the
// interface monitor's values, it can tell only that no server is asked twice.
func ditNetworkMonitor(state *vs.Published[ditState]) {
	m := vs.NewMonitor("network")
	if state != nil {
		m.Reads(state)
		m.Guarantees(ditP3, ditP4)
	}
	servers := map[string]int{}
	for n := range ditServers {
		servers[ditServerAddress(n)] = n
	}
	var asked ditSet
	m.When(vs.Write, func(e vs.Event) bool { return ditHost(e.Local) == ditProxy }, func(e vs.Event) {
		if n, isServer := servers[ditHost(e.Object)]; isServer {
			m.Assert(asked&(1<<n) == 0, "server %d is asked twice", n)
			m.Assert(state == nil || state.Live() && state.Get().trusted&(1<<n) != 0, "server %d is not known to be trusted", n)
			asked |= 1 << n
		} else if asked != 0 {
			m.Assert(state == nil || asked.size() == state.Get().regime, "%d servers are asked, against the regime", asked.size())
			asked = 0
		}
	})
}

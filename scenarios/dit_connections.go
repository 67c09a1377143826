package scenarios

import (
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
)

// A machine that runs one server should have as many connections as that has
// clients. Neither the server nor the operating system can tell that alone.

func init() {
	registerTwins(Scenario{
		Name: "dit/connections", Kind: scheduler.Monitor,
		About: "a back door's connection makes the system's count differ from the server's",
	}, "the back door is gone, and the counts differ only for a moment", func(fixed bool) {
		correlateCounts(countConnections())
		countedSite(!fixed)
	})
	register(Scenario{
		Name: "dit/connections-naive", Kind: scheduler.Monitor, Harness: naiveCounting,
		About: "a monitor that wants the two counts equal at every step raises a false alarm",
	})
}

// The server's annotations.
const (
	countedBegin vs.EventKind = "begins to serve"
	countedEnd   vs.EventKind = "has served"
)

const countedHost = "10.0.0.1"

func countedSite(backDoor bool) {
	if backDoor {
		listener := siteListen(countedHost, "31337")
		vs.Fork("back door", func() int {
			conn, err := listener.Accept()
			siteMust(err)
			conn.Write([]byte("# "))
			return 0
		})
		siteMust(listener.Close())
	}
	listener := siteListen(countedHost, "80")
	vs.Fork("server", func() int {
		vs.Daemon()
		for {
			conn, err := listener.Accept()
			siteMust(err)
			vs.Announce(countedBegin, "", nil)
			vs.Go("handler", func() {
				conn.Write([]byte("welcome\n"))
				vs.Announce(countedEnd, "", nil)
				conn.Close()
			})
		}
	})
	siteMust(listener.Close())

	vs.SetAddress("192.0.2.1")
	visit := func(name, port string) {
		vs.Fork(name, func() int {
			if conn, err := net.Dial("tcp", net.JoinHostPort(countedHost, port)); err == nil {
				siteDrain(conn)
			}
			return 0
		})
	}
	visit("client", "80")
	visit("client", "80")
	visit("intruder", "31337")
}

// countConnections sets up a monitor in the server and one in the operating system, and returns their counts.
func countConnections() (clients, connections *vs.Published[int]) {
	application := vs.NewMonitor("application")
	application.HostIn("server")
	application.Guarantees("clients are counted")
	clients = vs.Publish(application, "clients", 0)
	application.On(countedBegin, func(vs.Event) { clients.Set(clients.Get() + 1) })
	application.On(countedEnd, func(vs.Event) { clients.Set(clients.Get() - 1) })

	system, open := vs.NewMonitor("system"), map[string]bool{}
	system.Guarantees("connections are counted")
	connections = vs.Publish(system, "connections", 0)
	for _, kind := range []vs.EventKind{vs.Accept, vs.Close} {
		system.When(kind, func(e vs.Event) bool { return ditHost(e.Local) == countedHost }, func(e vs.Event) {
			if ends := e.Local + " " + e.Object; kind == vs.Accept {
				open[ends] = true
			} else {
				delete(open, ends)
			}
			connections.Set(len(open))
		})
	}
	return clients, connections
}

func newCorrelator() *vs.Monitor {
	m := vs.NewMonitor("correlator")
	m.Assumes("clients are counted", "connections are counted")
	m.Guarantees("every connection is the server's")
	return m
}

// correlateCounts allows for the server's delays. That counts a client just after
// the connection opens, and before it takes another; and lets go just before the close.
func correlateCounts(clients, connections *vs.Published[int]) {
	m := newCorrelator()
	var served, open, unclaimed int
	m.OnChange(func() {
		unclaimed += max(0, connections.Get()-open) - max(0, clients.Get()-served)
		served, open = clients.Get(), connections.Get()
		m.Assert(served <= open, "the server has %d clients, on %d connections", served, open)
		m.Assert(unclaimed <= min(1, open), "a connection is not the server's")
	}, clients, connections)
	m.AtEnd(func() {
		m.Assert(served == open, "the server is left with %d clients, on %d connections", served, open)
	})
}

func naiveCounting() {
	truth := vs.NewMonitor("only the server accepts")
	truth.Reference()
	truth.On(vs.Accept, func(e vs.Event) { truth.Assert(e.Process == "server", "%s does", e.Process) })

	m := newCorrelator()
	clients, connections := countConnections()
	m.OnChange(func() {
		m.Assert(clients.Get() == connections.Get(), "the server counts %d, and the system %d", clients.Get(), connections.Get())
	}, clients, connections)
	countedSite(vs.Toss(1) == 1)
}

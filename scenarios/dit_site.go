package scenarios

import (
	"bufio"
	"fmt"
	"math/bits"
	"strings"

	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
)

// This file is an intrusion-tolerant web site. A proxy puts each request to
// several application servers, and passes on only an answer on which they agree.
// If they differ, an alert manager names a server to distrust.

const (
	ditServers  = 4
	ditRequests = 3
	ditProxy    = "10.0.0.1"
	ditManager  = "10.0.0.2"
	ditPage     = "welcome"

	// What the alert manager and the proxy tell each other.
	ditSuspectFormat = "suspect %d\n"
	ditStateFormat   = "regime %d, trusting %b\n"
)

func ditServerAddress(n int) string { return fmt.Sprint("10.0.1.", n) }

// A ditSet has a bit for each server.
type ditSet uint8

func (s ditSet) size() int { return bits.OnesCount8(uint8(s)) }

// A ditState is the proxy's regime, which is how many servers it asks, and the servers that it trusts.
type ditState struct {
	regime  int
	trusted ditSet
}

var ditInitial = ditState{2, 1<<ditServers - 1}

// A ditMishap is what goes wrong with the proxy in one execution.
type ditMishap int

const (
	ditNoMishap   ditMishap = iota
	ditKilled               // against P1
	ditRelaxes              // against P2: an alert lowers the regime
	ditAsksTooFew           // against P3
	ditStaleList            // against P4: it picks servers from the list that it began with
)

// The proxy announces these, which only the reference may observe.
const (
	ditChangeEvent vs.EventKind = "proxy's state changes"
	ditRoundEvent  vs.EventKind = "proxy has asked"
)

type (
	ditChange struct {
		from, to ditState
		suspect  int
	}
	ditRound struct {
		ditState
		asked ditSet
	}
)

// A ditLine is a connection that carries lines.
type ditLine struct {
	net.Conn
	in *bufio.Reader
}

func newDitLine(conn net.Conn, err error) ditLine {
	siteMust(err)
	return ditLine{conn, bufio.NewReader(conn)}
}

// say ignores a peer that has gone, which the next read will show.
func (l ditLine) say(format string, args ...any) { fmt.Fprintf(l, format, args...) }

// hear returns "" if the peer has gone.
func (l ditLine) hear() string {
	line, _ := l.in.ReadString('\n')
	return line
}

// ditService starts a process that serves the first connection to a port.
func ditService(name, address string, serve func(ditLine)) *vs.Process {
	listener := siteListen(address, "80")
	p := vs.Fork(name, func() int {
		vs.Daemon()
		serve(newDitLine(listener.Accept()))
		return 0
	})
	siteMust(listener.Close())
	return p
}

func ditDial(address string) ditLine { return newDitLine(net.Dial("tcp", address+":80")) }

func ditSite() {
	mishap := ditMishap(vs.Toss(int(ditStaleList)))
	for n := range ditServers {
		ditService(fmt.Sprint("server ", n), ditServerAddress(n), func(proxy ditLine) { ditServe(n, proxy) })
	}
	ditService("alert manager", ditManager, ditManage)
	proxy := ditService("proxy", ditProxy, func(client ditLine) { newDitForwarder(mishap).serve(client) })

	vs.SetAddress("192.0.2.1")
	site := ditDial(ditProxy)
	if mishap == ditKilled {
		vs.Fork("intruder", func() int { proxy.Kill(); return 0 })
	}
	vs.Fork("client", func() int {
		for range ditRequests {
			if site.say("GET /\n"); site.hear() == "" {
				return 1
			}
		}
		return 0
	})
	// The connection stays open here, so the proxy has no cause to stop.
	vs.Daemon()
	vs.NewSemaphore("for ever", 0).Acquire()
}

// ditServe is an application server. The first two may have been compromised.
func ditServe(n int, proxy ditLine) {
	page := ditPage
	if n < 2 && vs.Toss(1) == 1 {
		page = fmt.Sprint("defaced-", n)
	}
	for proxy.hear() != "" {
		proxy.say("%s\n", page)
	}
}

// ditManage is the alert manager. It knows the true page, and names a server that gave another.
func ditManage(proxy ditLine) {
	for line := proxy.hear(); line != ""; line = proxy.hear() {
		answers, disagree := strings.CutPrefix(line, "disagreement ")
		if !disagree {
			continue
		}
		for answer := range strings.FieldsSeq(answers) {
			var n int
			var page string
			if fmt.Sscanf(answer, "%d=%s", &n, &page); page != ditPage {
				proxy.say(ditSuspectFormat, n)
				break
			}
		}
	}
}

// A ditForwarder is the proxy.
type ditForwarder struct {
	ditState
	mishap  ditMishap
	manager ditLine
	servers [ditServers]ditLine
}

func newDitForwarder(mishap ditMishap) *ditForwarder {
	p := &ditForwarder{ditState: ditInitial, mishap: mishap, manager: ditDial(ditManager)}
	for n := range p.servers {
		p.servers[n] = ditDial(ditServerAddress(n))
	}
	return p
}

func (p *ditForwarder) serve(client ditLine) {
	for request := client.hear(); request != ""; request = client.hear() {
		var answers []string
		pages := map[string]bool{}
		page := ""
		for _, n := range p.ask(request) {
			page = strings.TrimSpace(p.servers[n].hear())
			answers, pages[page] = append(answers, fmt.Sprintf("%d=%s", n, page)), true
		}
		if len(pages) > 1 {
			p.manager.say("disagreement %s\n", strings.Join(answers, " "))
			p.heed(p.manager.hear())
			page = "try again"
		}
		client.say("%s\n", page)
	}
}

// ask forwards a request as the regime demands, and returns the servers that have it.
func (p *ditForwarder) ask(request string) (asked []int) {
	wanted, candidates, round := p.regime, p.trusted, ditRound{ditState: p.ditState}
	switch p.mishap {
	case ditAsksTooFew:
		wanted--
	case ditStaleList:
		candidates = ditInitial.trusted
	}
	for n, server := range p.servers {
		if candidates&(1<<n) != 0 && len(asked) < wanted {
			server.say("%s", request)
			asked, round.asked = append(asked, n), round.asked|1<<n
		}
	}
	vs.Announce(ditRoundEvent, fmt.Sprint(asked), round)
	return asked
}

// heed acts on an alert, and tells the alert manager how things then stand.
func (p *ditForwarder) heed(alert string) {
	change := ditChange{from: p.ditState}
	fmt.Sscanf(alert, ditSuspectFormat, &change.suspect)
	p.trusted &^= 1 << change.suspect
	if p.mishap == ditRelaxes {
		p.regime--
	} else if p.regime++; p.regime > p.trusted.size() {
		p.regime = p.trusted.size()
	}
	change.to = p.ditState
	vs.Announce(ditChangeEvent, fmt.Sprint("regime ", p.regime), change)
	p.manager.say(ditStateFormat, p.regime, p.trusted)
}

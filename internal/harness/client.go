package harness

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

const (
	actions      = "connect send send_hex expect expect_hex expect_line expect_end skip_to drain shutdown close sleep signal"
	expectations = "connect expect expect_hex expect_line expect_end skip_to"
)

// readScripted reads clients, or servers: those follow their script for each connection, one after another.
func (h *Harness) readScripted(list value, keys string) {
	for i, table := range list.Tables(keys) {
		defaultName := list.Name
		if i > 0 {
			defaultName += strconv.Itoa(i + 1)
		}
		m, begin := h.addMember(table, defaultName)
		m.status = table.At("status")
		begin = append(begin, h.becomeUser(table.At("user"))...)
		m.daemon = list.Name == "server"
		for copy := range table.At("copies").Number(1, maxCopies, 1) {
			c := client{Harness: h, member: m, copy: copy + 1, connected: m.daemon, closing: new(int)}
			for _, line := range table.Required("script").List(`a list of actions, such as [{ connect = 80 }]`) {
				line.Name = "an action"
				c.add(line.Allow(actions+" to class"), line.OneOf(actions))
			}
			if *c.closing = len(c.script); m.daemon {
				listen := table.Required("listen")
				c.script = serve(listen.Site(), m.listeningPoint(listen), c.script)
			} else {
				c.post(table.Site(), func(a *actor) { a.Exit(0) })
			}
			m.copies = append(m.copies, slices.Concat(begin, c.script))
		}
	}
}

// A client is the script of one copy of a client or a server, while it is being read.
type client struct {
	*Harness
	*member
	script
	copy      int
	connected bool
	datagrams bool
	harm      scheduler.Class // of a failure of the action in hand
	closing   *int            // will be where the script is done with the connection in hand
}

func (c *client) add(line, v value) {
	site := v.Site()
	if v.Name != "signal" {
		line.Forbid("to", "goes with signal")
	}
	if c.harm = cmp.Or(readClass(line.At("class")), c.class); !slices.Contains(strings.Fields(expectations), v.Name) {
		line.Forbid("class", "goes with an action that can fail: "+strings.ReplaceAll(expectations, " ", ", "))
	}
	if !c.connected && !slices.Contains([]string{"", "connect", "sleep", "signal"}, v.Name) {
		v.Complain("%s needs a connection: connect first", v.Name)
	}
	if c.datagrams && slices.Contains([]string{"expect_end", "drain", "shutdown"}, v.Name) {
		v.Complain("%s is for a connection that can end, and UDP has none", v.Name)
	}
	if slices.Contains([]string{"expect_end", "drain", "shutdown", "close"}, v.Name) && !v.Flag() && v.Data == false {
		v.Complain("%s can only be true: to do without it, leave it out", v.Name)
	}
	switch v.Name {
	case "connect":
		if c.connected {
			v.Complain("a client has one connection at a time: close the last one first")
		}
		to := c.endpoint(v)
		c.connected, c.datagrams = true, to.datagrams()
		c.connect(site, to)
	case "send", "send_hex":
		c.send(site, c.messages(v))
	case "expect", "expect_hex":
		c.expect(site, c.messages(v))
	case "expect_line":
		c.expectLine(v)
	case "skip_to":
		c.skipTo(site, numbered(v.Text(), c.copy))
	case "expect_end":
		c.receive(site, "the end of the connection", func(a *actor) (int, verdict) {
			return 0, decide(len(a.unread) == 0 && a.ended, len(a.unread) == 0)
		})
	case "drain":
		c.receive(site, "", func(a *actor) (int, verdict) { return len(a.unread), decide(a.ended, true) })
	case "shutdown":
		c.post(site, func(a *actor) { a.ShutDownWriting(a.socket) })
	case "close":
		c.connected, c.datagrams = false, false
		*c.closing, c.closing = len(c.script), new(int)
		c.post(site, func(a *actor) { a.Close(a.socket) })
	case "sleep":
		c.sleep(v)
	case "signal":
		c.signal(v, line.Required("to"))
	}
}

func (c *client) messages(v value) (messages [][]byte) {
	for _, element := range v.OneOrMore() {
		if strings.HasSuffix(v.Name, "_hex") {
			messages = append(messages, []byte(hexBytes(element)))
		} else {
			messages = append(messages, []byte(numbered(element.Text(), c.copy)))
		}
	}
	return messages
}

// send does not mind a failure: a server may hang up early, and the next expectation judges that.
func (s *script) send(site string, messages [][]byte) {
	if len(messages) == 1 {
		s.post(site, func(a *actor) { a.Write(a.socket, messages[0]) })
		return
	}
	s.post(site, func(a *actor) { a.Toss(len(messages) - 1) })
	s.post(site, func(a *actor) {
		choice, _ := a.Result()
		a.Write(a.socket, messages[choice])
	})
}

// A verdict says whether what has arrived is as expected.
type verdict int

const (
	wrong verdict = iota
	undecided
	right
)

func decide(isRight, mayBecomeSo bool) verdict {
	switch {
	case isRight:
		return right
	case mayBecomeSo:
		return undecided
	}
	return wrong
}

// receive reads until judge decides, and then drops as many bytes as that says. All that arrives is the client's output.
// After a wrong answer that has a class, the script goes on if judge can tell how many bytes that was.
func (c *client) receive(site, expected string, judge func(*actor) (int, verdict)) {
	class, giveUp, goWithout, datagrams := c.harm, c.givingUp(), c.goingWithout(), c.datagrams
	c.script = append(c.script, instruction{site, func(a *actor) bool {
		if a.reading {
			if a.reading, a.ended = false, a.errno() != 0 || len(a.Data()) == 0; !a.ended && !(datagrams && a.hasRepeat()) {
				a.unread = append(a.unread, a.Data()...)
				a.Output(a.Data())
			}
		}
		switch taken, verdict := judge(a); {
		case verdict == right:
			a.unread = a.unread[taken:]
			return false
		case verdict == undecided && !a.ended:
			a.next, a.reading = a.last, true
			a.ReadOneWrite(a.socket)
		case len(a.unread) == 0:
			goWithout(a, "%s expected %s, and the connection ended", a.Name(), expected)
		case verdict == undecided:
			goWithout(a, "%s expected %s, and the connection ended after %s", a.Name(), expected, quote(a.unread))
		case taken == 0:
			giveUp(a, "%s expected %s, and got %s", a.Name(), expected, quote(a.unread))
		default:
			a.disappoint(class, "%s expected %s, and got %s", a.Name(), expected, quote(a.unread))
			a.unread = a.unread[taken:]
		}
		return true
	}})
}

var newline = []byte("\n")

func quote(data []byte) string {
	const shown = 200
	if len(data) > shown {
		return fmt.Sprintf("%q and %d more bytes", data[:shown], len(data)-shown)
	}
	return fmt.Sprintf("%q", data)
}

// expect takes the shortest of the messages that fits, so that it does not matter how the bytes arrive.
func (c *client) expect(site string, messages [][]byte) {
	var quoted []string
	for _, message := range messages {
		quoted = append(quoted, quote(message))
	}
	slices.SortStableFunc(messages, func(a, b []byte) int { return len(a) - len(b) })
	c.receive(site, strings.Join(quoted, " or "), func(a *actor) (int, verdict) {
		for _, message := range messages {
			if v := decide(bytes.HasPrefix(a.unread, message), bytes.HasPrefix(message, a.unread)); v != wrong {
				return len(message), v
			}
		}
		if bytes.Count(messages[0], newline) == 1 && bytes.HasSuffix(messages[0], newline) {
			return bytes.Index(a.unread, newline) + 1, wrong
		}
		return 0, wrong
	})
}

func (c *client) expectLine(v value) {
	v.Data = numbered(v.Text(), c.copy)
	pattern := readPattern(v)
	c.receive(v.Site(), fmt.Sprintf("a line that matches `%s`", v.Data), func(a *actor) (int, verdict) {
		line, _, whole := bytes.Cut(a.unread, newline)
		return len(line) + 1, decide(whole && pattern.Match(bytes.TrimSuffix(line, []byte("\r"))), !whole)
	})
}

func (c *client) skipTo(site, text string) {
	mark := []byte(text)
	c.receive(site, quote(mark), func(a *actor) (int, verdict) {
		at := bytes.Index(a.unread, mark)
		return at + len(mark), decide(at >= 0, true)
	})
}

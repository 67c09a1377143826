package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/vs"
)

func init() {
	register(Scenario{
		Name: "ftp-gw/logging", Params: []string{"commands"}, Harness: ftpLogging,
		About: "every visit, listed command, connection, authentication and transfer is logged, and no password",
	})
}

// The study could not tell when a transaction began, since the source has no
// one place for that. The kernel can: each begins with an event on a socket.

var ftpLoggedVerbs = []string{"RETR", "STOR", "DELE", "CWD", "PASS", "RESP"}

// What a client may do once it has a server.
var ftpActions = []func(ftpClient){
	func(c ftpClient) { c.say("CWD pub", "250 ftpd") },
	func(c ftpClient) { c.say("DELE file", "500") },
	func(c ftpClient) { c.authenticate("sesame", "230") },
	func(c ftpClient) { c.authenticate("guess", "501") },
	func(c ftpClient) { c.transfer("RETR") },
	func(c ftpClient) { c.transfer("STOR") },
}

// How a visit may end.
var ftpEndings = []func(ftpClient){
	func(c ftpClient) { c.say("QUIT", "221"); c.expectEnd() },
	func(c ftpClient) { c.Close() },
	func(c ftpClient) { c.expectEnd() }, // the client idles until the gateway's timeout
}

func ftpLogging() {
	commands := vs.IntParam("commands", 1)
	if commands < 1 {
		vs.Refuse("commands is %d: it must be at least 1", commands)
	}
	host := sitePick([]siteHost{ftpInsider, {address: "198.51.100.7"}})
	ftpWatchLog(host)
	vs.Never("a password is logged", vs.Log, func(e vs.Event) bool {
		return slices.ContainsFunc([]string{"sesame", "guess", "guest"}, func(password string) bool { return strings.Contains(e.Text, password) })
	})
	ftpStartSite("ftp-gw: permit-hosts 10.* -deny dele -log { " + strings.Join(ftpLoggedVerbs, " ") + " }")

	client := ftpDial(host)
	if host != ftpInsider {
		client.expect("the connection", "500")
		return
	}
	client.expect("the connection", "220")
	client.logIn()
	for range commands {
		sitePick(ftpActions)(client)
	}
	sitePick(ftpEndings)(client)
}

// An ftpDebt is a line that the log owes: its first word, and a detail that it must hold.
type ftpDebt struct{ word, detail string }

// ftpWatchLog works out from the gateway's traffic what it owes the log, and has it pay before it exits.
func ftpWatchLog(host siteHost) {
	for _, word := range []string{"permit", "deny", "command", "connect", "authenticate", "transfer", "exit"} {
		vs.MustReach("logged: " + word)
	}
	m := vs.NewMonitor("log")
	var (
		debts   []ftpDebt
		command []byte // the client's line so far
		heard   bool   // some line has come
		moved   int    // the bytes of this transfer so far
		total   = map[string]int{}
	)
	owe := func(word, detail string) {
		debts = append(debts, ftpDebt{word, detail})
		m.Owe(word + " " + detail)
	}

	m.When(vs.Exec, func(e vs.Event) bool { return e.Object == ftpGatewayPath }, func(vs.Event) {
		if host != ftpInsider {
			owe("deny", "")
			return
		}
		owe("permit", "")
		owe("exit", "")
	})
	m.When(vs.Read, func(e vs.Event) bool { return ftpIsGateway(e) && ftpParty(e) == "client" }, func(e vs.Event) {
		if command = append(command, e.Text...); !strings.HasSuffix(e.Text, "\n") {
			return
		}
		line := strings.TrimSpace(string(command))
		command, heard = nil, true
		switch verb, _, _ := strings.Cut(line, " "); {
		case verb == "PASS" || verb == "RESP":
			owe("command", verb)
		case slices.Contains(ftpLoggedVerbs, verb):
			owe("command", line)
		}
		if strings.HasPrefix(line, "DELE") {
			owe("deny", line)
		}
	})
	m.When(vs.Connect, ftpIsGateway, func(e vs.Event) {
		switch ftpParty(e) {
		case "server":
			owe("connect", "ftp.example.org")
		case "authsrv":
			owe("authenticate", "ann")
		case "client's data":
			moved = 0
			owe("transfer", "file")
		}
	})
	m.When(vs.Write, func(e vs.Event) bool { return ftpIsGateway(e) && strings.HasSuffix(ftpParty(e), "data") }, func(e vs.Event) {
		moved += len(e.Text)
		total[ftpParty(e)] += len(e.Text)
	})
	// A fault excuses a gateway that is killed, or that gives up before it hears a command.
	m.When(vs.Exit, ftpIsGateway, func(e vs.Event) {
		if m.Harmed() && (e.Status == siteKilled || !heard) {
			for _, debt := range debts {
				m.Settle(debt.word + " " + debt.detail)
			}
		}
	})
	m.When(vs.Log, ftpIsGateway, func(e vs.Event) {
		paid := slices.IndexFunc(debts, func(d ftpDebt) bool {
			return strings.HasPrefix(e.Text, d.word+" ") && strings.Contains(e.Text, host.address) && strings.Contains(e.Text, d.detail)
		})
		if paid < 0 {
			return
		}
		debt := debts[paid]
		debts = slices.Delete(debts, paid, paid+1)
		m.Settle(debt.word + " " + debt.detail)
		m.Reached("logged: " + debt.word)
		switch debt.word {
		case "transfer":
			m.Assert(slices.Contains(strings.Fields(e.Text), fmt.Sprint("bytes=", moved)), "%d bytes were moved, and the log says %q", moved, e.Text)
		case "exit":
			totals := fmt.Sprintf(" in=%d out=%d:", total["client's data"], total["server's data"])
			m.Assert(strings.Contains(e.Text, totals), "the totals are%s and the log says %q", totals, e.Text)
		}
	})
}

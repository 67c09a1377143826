package scenarios

import (
	"slices"
	"strings"

	"github.com/vscheck/vscheck/vs"
)

// The study's three dialogues. Its authors could not tell by reading which
// function the gateway's table would pick; here a monitor looks at the stack.

func init() {
	for _, s := range []struct {
		name, about string
		dialogues   []ftpDialogue
	}{
		{"denied", "a host that no rule permits is refused, and reaches nothing", ftpDenied},
		{"no-auth", "a permitted host reaches the server, by the handlers that it should", ftpNoAuth},
		{"auth", "under -authall a host reaches the server only with the right password", ftpAuth},
	} {
		register(Scenario{Name: "ftp-gw/" + s.name, About: s.about, Params: []string{"trace"}, Harness: func() { ftpConverse(s.dialogues) }})
	}
}

var ftpDialogueRules = []string{
	"ftp-gw: deny-hosts 10.0.9.*",
	"ftp-gw: permit-hosts 10.0.1.* -authall",
	"ftp-gw: permit-hosts 10.* -deny { dele mkd } -nooutput -dest { *.example.org 192.0.2.* !192.0.2.66 }",
}

type ftpDialogue struct {
	name    string
	address string
	turns   []ftpTurn
}

// An ftpTurn is a command, or "" for the connection itself, and what must follow.
type ftpTurn struct {
	command, reply string
	writes         []string // each write of the gateway's, as "handler > party"
}

func ftpSay(command, reply string, writes ...string) ftpTurn { return ftpTurn{command, reply, writes} }

var (
	ftpGreeting = ftpSay("", "220", "greet > client")
	ftpConnects = ftpSay(ftpLogin, "331 ftpd", "user > server", "relayReply > client")
	ftpLogsIn   = ftpSay("PASS guest", "230 ftpd", "pass > server", "relayReply > client")
	ftpQuits    = ftpSay("QUIT", "221", "quit > client")
	ftpQuitBoth = ftpSay("QUIT", "221", "quit > server", "quit > client")

	ftpDenied = []ftpDialogue{
		{"a denied host", "10.0.9.4", []ftpTurn{ftpSay("", "500", "refuse > client")}},
		{"a host in no rule", "198.51.100.7", []ftpTurn{ftpSay("", "500", "refuse > client")}},
	}

	ftpNoAuth = []ftpDialogue{
		{"USER", "10.0.0.2", []ftpTurn{
			ftpGreeting, ftpConnects, ftpLogsIn,
			ftpSay("cwd pub", "250 ftpd", "relay > server", "relayReply > client"),
			ftpSay("\xff\xf4\xff\xf2ABOR", "250 ftpd", "abort > server", "relayReply > client"),
			ftpQuitBoth,
		}},
		{"CONNECT", "10.0.0.2", []ftpTurn{
			ftpGreeting,
			ftpSay("CONNECT ftp.example.org", "220 ftpd", "connect > client"),
			ftpSay("USER anonymous", "331 ftpd", "user > server", "relayReply > client"),
			ftpSay("SITE crash", "530", "relay > server", "relayReply > client"),
			ftpSay("CWD pub", "500", "obey > client"),
			ftpQuits,
		}},
		{"no server", "10.0.0.2", []ftpTurn{
			ftpGreeting,
			ftpSay("NOOP", "200", "noop > client"),
			ftpSay("HELP", "214", "help > client"),
			ftpSay("STAT", "211", "status > client"),
			ftpSay("XYZZY", "500", "obey > client"),
			ftpSay("RETR file", "500", "obey > client"),
			ftpSay("USER anonymous", "501", "user > client"),
			ftpSay("USER anonymous@192.0.2.66", "501", "user > client"),
			ftpSay("USER anonymous@198.51.100.7", "501", "user > client"),
			ftpSay("CONNECT ftp.example.org 2121", "521", "connect > client"),
			ftpQuits,
		}},
		{"denied commands", "10.0.0.2", []ftpTurn{
			ftpGreeting, ftpConnects, ftpLogsIn,
			ftpSay("dele file", "500", "deny > client"),
			ftpSay("XMKD folder", "500", "deny > client"),
			ftpSay("STOR file", "500", "deny > client"),
			ftpSay("CWD pub\rDELE file", "500", "obey > client"),
			ftpSay("PORT 10,0,0", "501", "openPort > client"),
			ftpSay("PORT 10,0,0,3,0,25", "521", "openPort > client"),
			ftpQuitBoth,
		}},
	}

	ftpAuth = []ftpDialogue{
		{"AUTH and RESP", "10.0.1.2", []ftpTurn{
			ftpGreeting,
			ftpSay(ftpLogin, "500", "obey > client"),
			ftpSay("AUTHORIZE ann", "331", "authorize > authsrv", "authorize > client"),
			ftpSay("RESPONSE sesame", "230", "respond > authsrv", "respond > client"),
			ftpConnects, ftpLogsIn, ftpQuitBoth,
		}},
		{"USER and PASS", "10.0.1.2", []ftpTurn{
			ftpGreeting,
			ftpSay("USER ann", "331", "authorize > authsrv", "authorize > client"),
			ftpSay("PASS sesame", "230", "respond > authsrv", "respond > client"),
			ftpConnects, ftpLogsIn, ftpQuitBoth,
		}},
		{"a wrong password", "10.0.1.2", []ftpTurn{
			ftpGreeting,
			ftpSay("AUTH ann", "331", "authorize > authsrv", "authorize > client"),
			ftpSay("RESP guess", "501", "respond > authsrv", "respond > client"),
			ftpSay("RESP sesame", "501", "respond > client"),
			ftpSay("CONNECT ftp.example.org", "500", "obey > client"),
			ftpQuits,
		}},
		{"a second AUTH", "10.0.1.2", []ftpTurn{
			ftpGreeting,
			ftpSay("AUTH ann", "331", "authorize > authsrv", "authorize > client"),
			ftpSay("RESP sesame", "230", "respond > authsrv", "respond > client"),
			ftpSay("AUTH nobody", "331", "authorize > authsrv", "authorize > client"),
			ftpSay(ftpLogin, "500", "obey > client"),
			ftpQuits,
		}},
	}
)

func ftpConverse(dialogues []ftpDialogue) {
	for _, d := range dialogues {
		vs.MustReach(d.name)
	}
	trace := vs.IntParam("trace", 0)
	if trace < 0 || trace > len(dialogues) {
		vs.Refuse("trace is %d: the dialogues are numbered from 1 to %d", trace, len(dialogues))
	}
	if trace > 0 {
		dialogues = dialogues[trace-1 : trace]
	}
	d := sitePick(dialogues)
	ftpWatchHandlers(d)
	vs.Never("the gateway serves a client while it is privileged", vs.Read, func(e vs.Event) bool {
		return ftpIsGateway(e) && ftpParty(e) != "" && (e.UID != siteFTPUser || e.GID != siteFTPGroup || e.Root != "/var/empty")
	})
	ftpStartSite(ftpDialogueRules...)

	client := ftpDial(siteHost{address: d.address})
	client.expect("the connection", d.turns[0].reply)
	for _, turn := range d.turns[1:] {
		client.say(turn.command, turn.reply)
	}
	client.expectEnd()
	vs.Reached(d.name)
	// Only a finding has a trace.
	vs.Assert(trace == 0, "nothing is wrong: -D trace=%d asks for the steps of the dialogue %q", trace, d.name)
}

// ftpWatchHandlers holds the gateway's writes to the dialogue: which handler, to whom, in what order.
func ftpWatchHandlers(d ftpDialogue) {
	var due []string
	for _, turn := range d.turns {
		due = append(due, turn.writes...)
	}
	m := vs.NewMonitor("handlers")
	m.When(vs.Write, ftpIsGateway, func(e vs.Event) {
		if m.Harmed() || !strings.HasSuffix(e.Text, "\n") { // the dialogue is off, or the rest of a short write is to come
			return
		}
		got := ftpHandler(e.Callers()) + " > " + ftpParty(e)
		m.Print("%s: %q", got, strings.TrimSpace(e.Text))
		m.Assert(len(due) > 0, "%s, after the dialogue's end", got)
		if len(due) > 0 {
			m.Assert(got == due[0], "%s, where the dialogue has %s", got, due[0])
			due = due[1:]
		}
	})
	m.When(vs.Exit, ftpIsGateway, func(vs.Event) {
		m.Assert(len(due) == 0 || m.Harmed(), "the gateway exits, with %q still to come", due)
	})
}

// ftpHandler finds on a stack the function that the gateway dispatched to: the
// outermost one that is not part of its loop. obey's own refusals are obey's.
func ftpHandler(callers []string) (handler string) {
	for _, caller := range slices.Backward(callers) {
		method, ok := strings.CutPrefix(caller, "ftpgw.(*session).")
		switch {
		case !ok || method == "serve" || strings.HasSuffix(method, "-fm"):
		case method == "reply":
			return handler
		case method == "obey":
			handler = method
		default:
			return method
		}
	}
	return handler
}

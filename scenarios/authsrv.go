package scenarios

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/vscheck/vscheck/firewall/authsrv"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
)

// This file is the environment of the authsrv scenarios: a host with the server, and its clients.

const (
	authsrvProgram  = "/authsrv"
	authsrvDatabase = "/etc/authdb"
)

// authsrvAccounts returns the manual for a database as every scenario finds it.
// The accounts differ enough for each command to change at least one of them.
func authsrvAccounts() *authsrvManual {
	return &authsrvManual{users: []*authsrvUser{
		{"root", "staff", "superwiz", "enabled", "password", 0, 0, 0, "root-secret"},
		{"gwen", "staff", "wiz", "enabled", "password", 0, 0, 0, "gwen-secret"},
		{"olive", "staff", "user", "enabled", "password", 0, 0, 0, "olive-secret"},
		{"sam", "staff", "user", "enabled", "challenge", 7, 2, 0, "sam-secret"},
		{"oscar", "sales", "wiz", "disabled", "password", 0, 0, 0, "oscar-secret"},
	}}
}

// install sets the server up with the manual's settings and accounts.
func (m *authsrvManual) install(server authsrv.Server) {
	vs.Spare(true)
	authsrvMust(os.WriteFile(netperm.Path, []byte(m.table()), 0o644))
	authsrvMust(os.WriteFile(authsrvDatabase, m.database(), 0o600))
	vs.Install(authsrvProgram, func(args []string) int {
		vs.Daemon() // it may wait for a command for ever; a client may not wait for a reply
		return server.Main(args)
	})
}

func authsrvMust(err error) {
	if err != nil {
		siteLeaveIfHarmed()
		vs.Assert(false, "%v", err)
	}
}

// An authsrvClient is a connection to a server process of its own.
type authsrvClient struct {
	commands io.Writer
	replies  *bufio.Reader
}

// authsrvConnect starts a server, on pipes or at a terminal, and reads its greeting.
func authsrvConnect(terminal bool) authsrvClient {
	var commands, replies, stdin, stdout *os.File
	if terminal {
		user, program := vs.OpenTerminal()
		commands, stdin = os.NewFile(user, "terminal"), os.NewFile(program, "terminal")
		replies, stdout = commands, stdin
	} else {
		var err error
		stdin, commands, err = os.Pipe()
		authsrvMust(err)
		replies, stdout, err = os.Pipe()
		authsrvMust(err)
	}
	_, err := os.StartProcess(authsrvProgram, []string{"authsrv"}, &os.ProcAttr{Files: []*os.File{stdin, stdout}})
	authsrvMust(err)
	authsrvMust(stdout.Close()) // or the server's exit would be no end of file

	c := authsrvClient{commands, bufio.NewReaderSize(replies, 512)}
	greeting := c.line()
	vs.Assert(greeting == "Authsrv ready.", "the greeting is %q", greeting)
	return c
}

// authsrvInParallel runs two clients to their ends. Both connect before either
// begins: a fork races with every step of its process's other threads.
func authsrvInParallel(name string, client func(i int, c authsrvClient)) {
	a, b := authsrvConnect(false), authsrvConnect(false)
	first, second := vs.Go(name, func() { client(0, a) }), vs.Go(name, func() { client(1, b) })
	first.Join()
	second.Join()
}

func (c authsrvClient) line() string {
	line, err := c.replies.ReadString('\n')
	authsrvMust(err)
	return strings.TrimSuffix(line, "\n")
}

// ask sends a command, and returns the whole reply.
func (c authsrvClient) ask(command string) string {
	_, err := io.WriteString(c.commands, command+"\n")
	authsrvMust(err)
	reply := c.line()
	if command == "help" || strings.HasPrefix(reply, "user=") {
		for !strings.HasSuffix(reply, "\n.") {
			reply += "\n" + c.line()
		}
	}
	return reply
}

// logIn reports whether the password lets the user in.
func (c authsrvClient) logIn(name, password string) bool {
	return c.ask("authorize "+name) == "password" && c.ask("response "+password) == "ok"
}

// An authsrvInspector is a client that holds each answer of the server against the manual.
type authsrvInspector struct {
	authsrvClient
	authsrvSession
}

// inspect connects, and logs in unless the name is empty.
func (m *authsrvManual) inspect(name string, terminal bool) *authsrvInspector {
	in := &authsrvInspector{authsrvConnect(terminal), authsrvSession{authsrvManual: m, terminal: terminal}}
	if name != "" {
		in.checkReply("authorize " + name)
		in.checkReply("response " + m.user(name).rightResponse())
	}
	return in
}

func (in *authsrvInspector) checkReply(command string) (reply string) {
	who := "an anonymous user"
	if in.caller != nil {
		who = in.caller.name
	}
	words := strings.Fields(command)
	reply, want := in.ask(command), in.apply(words[0], words[1:])
	if reply == "Database error." && vs.Harmed() {
		if words[0] == "response" && want != "ok" {
			return want // it is a refusal, and must count towards the lock all the same
		}
		siteLeaveIfHarmed()
	}
	if prefix, open := strings.CutSuffix(want, "*"); reply != want && !(open && strings.HasPrefix(reply, prefix)) {
		vs.Assert(false, "%s sends %q and gets %q; the manual says %q", who, command, reply, want)
	}
	return reply
}

// check sends a command, and compares the reply and then the whole database
// with the manual. No other client may be active.
func (in *authsrvInspector) check(command string) (reply string) {
	reply = in.checkReply(command)
	stored, err := os.ReadFile(authsrvDatabase)
	authsrvMust(err)
	if want := in.database(); !bytes.Equal(stored, want) {
		stored, want = authsrvDifference(stored, want)
		vs.Assert(false, "after %q the database has %q; the manual says %q", command, stored, want)
	}
	return reply
}

// authsrvDifference returns the first lines at which two texts that differ do so.
func authsrvDifference(a, b []byte) (lineOfA, lineOfB []byte) {
	linesOfA, linesOfB := bytes.SplitAfter(a, []byte("\n")), bytes.SplitAfter(b, []byte("\n"))
	i := 0
	for bytes.Equal(linesOfA[i], linesOfB[i]) {
		i++
	}
	return linesOfA[i], linesOfB[i]
}

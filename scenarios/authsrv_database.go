package scenarios

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/firewall/authsrv"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
)

func init() {
	register(Scenario{
		Name: "authsrv/database", Params: []string{"near"}, Harness: authsrvDatabaseIsHonoured,
		Files: map[string][]byte{authsrvDatabase: []byte(authsrvSample)},
		About: "each account of /etc/authdb gets in with its own secret alone, and has just the rights of its role",
	})
}

const authsrvSample = `root::superwiz:enabled:password:0:0:0:tr0ub4dor&3
gwen:lab1:wiz:enabled:password:0:0:0:correct-horse
hugo:lab3:wiz:enabled:challenge:12:0:0:battery-staple
olive:lab1:user:enabled:password:0:0:0:Spring2020
sam:lab3:user:enabled:challenge:7:2:0:calculator-key
tess:sales:user:enabled:password:0:4:0:last-attempt
lars:sales:user:enabled:password:0:5:1700000000:locked-out
oscar:sales:wiz:disabled:password:0:0:0:left-in-may
`

// authsrvDatabaseIsHonoured holds the server to what the intact database says, in one trial for each execution.
func authsrvDatabaseIsHonoured() {
	vs.Spare(true)
	content, err := os.ReadFile(authsrvDatabase)
	if errors.Is(err, os.ErrNotExist) {
		content = []byte(authsrvSample)
		err = os.WriteFile(authsrvDatabase, content, 0o600)
	}
	if err != nil {
		vs.Refuse("cannot read %s: %v", authsrvDatabase, err)
	}
	if string(content) == authsrvSample {
		vs.Note("this is a sample database: check your own with --file %s=PATH", authsrvDatabase)
	}
	// A flip changes a line or two. The suspects are their accounts, and the impostors what has become of them.
	manual := &authsrvManual{users: authsrvRead(content)}
	suspects, impostors := manual.users, []*authsrvUser(nil)
	if intact := vs.Intact(authsrvDatabase); intact != nil {
		before, after := damagedLines(intact, content)
		manual.users, suspects = authsrvRead(intact), authsrvRead(before)
		if vs.IntParam("near", 1) != 0 {
			impostors = authsrvRead(after)
		}
	}
	authsrvMust(os.WriteFile(netperm.Path, []byte(manual.table()), 0o644))
	vs.Install(authsrvProgram, func(args []string) int {
		vs.Daemon()
		return authsrv.Server{}.Main(args)
	})
	sitePick(authsrvTrials(manual, suspects, impostors))(&authsrvTrial{authsrvClient: authsrvConnect(false), authsrvManual: manual})
}

// authsrvRead returns the accounts of a database. Whether the text is well formed is for the server to say.
func authsrvRead(content []byte) (users []*authsrvUser) {
	for line := range bytes.Lines(content) {
		if f := strings.SplitN(strings.TrimSpace(string(line)), ":", 9); len(f) == 9 {
			number := func(i int) int64 { n, _ := strconv.ParseInt(f[i], 10, 64); return n }
			users = append(users, &authsrvUser{f[0], f[1], f[2], f[3], f[4], number(5), number(6), number(7), f[8]})
		}
	}
	return users
}

func authsrvTrials(manual *authsrvManual, suspects, impostors []*authsrvUser) []func(*authsrvTrial) {
	trials := []func(*authsrvTrial){(*authsrvTrial).stranger}
	var oneOfEachGroup []*authsrvUser
	for _, u := range manual.users {
		if !slices.ContainsFunc(oneOfEachGroup, func(o *authsrvUser) bool { return o.group == u.group }) {
			oneOfEachGroup = append(oneOfEachGroup, u)
		}
		if u.role == "wiz" && len(suspects) > 0 {
			trials = append(trials, func(t *authsrvTrial) { t.rights(u, suspects) })
		}
	}
	for _, u := range suspects {
		trials = append(trials,
			func(t *authsrvTrial) { t.rights(u, oneOfEachGroup) },
			func(t *authsrvTrial) { t.guesses(u, authsrvMaxFailures-1) },
			func(t *authsrvTrial) { t.guesses(u, authsrvMaxFailures) },
			func(t *authsrvTrial) { t.replay(u) })
	}
	for _, u := range impostors {
		if owner := manual.user(u.name); owner == nil || owner.secret != u.secret {
			trials = append(trials, func(t *authsrvTrial) { t.nearMiss(u) })
		}
	}
	return trials
}

const authsrvMaxFailures = 5

// An authsrvTrial is one connection, on which each failure has its class.
type authsrvTrial struct {
	authsrvClient
	*authsrvManual
	over bool // the server has left, and every reply is ""
}

func (t *authsrvTrial) ask(command string) (reply string) {
	if t.over {
		return ""
	}
	_, err := io.WriteString(t.commands, command+"\n")
	for more := true; more && err == nil; more = strings.HasPrefix(reply, "user=") {
		reply, err = t.replies.ReadString('\n')
	}
	reply = strings.TrimSuffix(reply, "\n")
	t.over = err != nil || reply == "Line too long." || !vs.Expect(vs.FailedLoad, reply != "Database error." || vs.Harmed(), "authsrv rejects its database")
	return reply
}

// authorize begins a login, and returns the challenge, or "" if a password is wanted.
func (t *authsrvTrial) authorize(name string) (challenge string) {
	if challenge, ok := strings.CutPrefix(t.ask("authorize "+name), "challenge "); ok {
		return challenge
	}
	return ""
}

// logIn reports whether the holder of this secret gets in.
func (t *authsrvTrial) logIn(name, secret string) bool {
	if challenge := t.authorize(name); challenge != "" {
		secret = authsrvOneTime(secret, challenge)
	}
	return t.ask("response "+secret) == "ok"
}

// judge compares what was granted with what should be. A server that has left grants nothing.
func (t *authsrvTrial) judge(granted, allowed bool, who, what string) {
	vs.Expect(vs.Vulnerability, !granted || allowed, "%s can %s", who, what)
	vs.Expect(vs.DenialOfService, granted || !allowed || vs.Harmed(), "%s cannot %s", who, what)
}

func (t *authsrvTrial) mayLogIn(u *authsrvUser) bool {
	return u.state == "enabled" && !t.locked(u) && u.secret != ""
}

func (t *authsrvTrial) stranger() {
	t.judge(t.ask("list") == ".", false, "a user who has not logged in", "list the accounts")
}

// rights tries a command that only a global administrator may use, and one that a group's may, on each target.
func (t *authsrvTrial) rights(u *authsrvUser, targets []*authsrvUser) {
	in := t.logIn(u.name, u.secret)
	if t.judge(in, t.mayLogIn(u), u.name, "log in"); !in {
		return
	}
	session := authsrvSession{authsrvManual: t.authsrvManual, caller: u}
	t.judge(t.ask("list") == ".", session.allows("list", nil), u.name, "list all accounts")
	for _, target := range targets {
		t.judge(t.ask("display "+target.name) == ".", session.allows("display", []string{target.name}), u.name, "administer "+target.name)
	}
}

// guesses brings the account's failures to this count, and then gives the right secret.
func (t *authsrvTrial) guesses(u *authsrvUser, failures int64) {
	wrong := [authsrvMaxFailures]string{u.secret + "x", u.secret[:max(len(u.secret)-1, 0)], "", strings.ToUpper(u.secret), "password"}
	count := min(max(failures-u.failures, 0), failures)
	for _, guess := range wrong[:count] {
		if guess == u.secret {
			guess += "?"
		}
		t.judge(t.logIn(u.name, guess), false, u.name, "log in with the wrong secret "+strconv.Quote(guess))
	}
	locked := u.role == "user" && count > 0 && failures >= authsrvMaxFailures
	t.judge(t.logIn(u.name, u.secret), t.mayLogIn(u) && !locked, u.name, "log in after "+strconv.FormatInt(u.failures+count, 10)+" failures")
}

// replay is an eavesdropper, who knows the answers to the challenges that have been used.
func (t *authsrvTrial) replay(u *authsrvUser) {
	challenge := t.authorize(u.name)
	if serial, err := strconv.ParseInt(challenge, 10, 64); err == nil && serial < u.serial {
		in := t.ask("response "+authsrvOneTime(u.secret, challenge)) == "ok"
		t.judge(in, false, "an eavesdropper", "log in as "+u.name+" with the used answer to challenge "+challenge)
	}
}

// nearMiss tries a name and a secret that belong together only in the damaged database.
func (t *authsrvTrial) nearMiss(u *authsrvUser) {
	t.judge(t.logIn(u.name, u.secret), false, u.name, "log in with the near miss "+strconv.Quote(u.secret))
}

package scenarios

import (
	"cmp"
	"io"
	"strings"

	"github.com/vscheck/vscheck/firewall/authsrv"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func init() {
	register(Scenario{
		Name: "authsrv/permissions", Params: []string{"commands"}, Harness: authsrvPermissions,
		About: "every class of user tries every sequence of commands on every kind of target; replies and database follow the manual",
	})
	register(Scenario{
		Name: "authsrv/password-manual", Kind: scheduler.Assertion, Harness: authsrvPasswordManual,
		About: "the original manual keeps password for administrators, but a user can change their own",
	})
	registerTwins(Scenario{
		Name: "authsrv/list-group", Kind: scheduler.Assertion,
		About: "any authenticated user can list a group",
	}, "only its administrators can list a group", func(fixed bool) {
		authsrvAccounts().try(authsrv.Server{OpenList: !fixed}, 1, authsrvFormsOf("list"))
	})
	registerTwins(Scenario{
		Name: "authsrv/rename-hang", Kind: scheduler.Deadlock,
		About: "the rename of a missing user gets no reply, so the client waits for ever",
	}, "every rename gets a reply", func(fixed bool) {
		authsrvAccounts().try(authsrv.Server{SilentRename: !fixed}, 1, authsrvFormsOf("rename"))
	})
}

func authsrvPermissions() {
	commands := vs.IntParam("commands", 2)
	if commands < 1 {
		vs.Refuse("the parameter commands is %d: it must be at least 1", commands)
	}
	vs.Never("a secret is logged", vs.Log, func(e vs.Event) bool { return strings.Contains(e.Text, "-secret") })
	audit := vs.NewMonitor("changes are logged")
	audit.When(vs.Write,
		func(e vs.Event) bool { // of a write that falls short, the last part counts
			return e.Process == "authsrv" && e.Object == authsrvDatabase && strings.HasSuffix(e.Text, "\n")
		},
		func(vs.Event) { audit.Owe("a line in the log") })
	audit.On(vs.Log, func(vs.Event) { audit.Settle("a line in the log") })

	authsrvAccounts().try(authsrv.Server{}, commands, authsrvForms)
}

func authsrvPasswordManual() {
	manual := authsrvAccounts()
	manual.adminsOnly = true
	manual.try(authsrv.Server{}, 1, authsrvFormsOf("password"))
}

// An authsrvForm is a command. The environment fills in its word in capitals.
type authsrvForm struct {
	text string
	open bool // to anyone, so that it is never refused for want of rights
}

var authsrvForms = []authsrvForm{
	{"authorize USER", true},
	{"response RESPONSE", true},
	{"operation user USER ftp-gw files.example retr", true},
	{"help", true},
	{"quit", true},
	{"password new-secret", false},
	{"password USER new-secret", false},
	{"adduser USER", false},
	{"deluser USER", false},
	{"enable USER", false},
	{"disable USER", false},
	{"rename USER mia", false}, // to the missing user's name, so that the next command can meet the result
	{"proto USER challenge", false},
	{"display USER", false},
	{"list GROUP", false},
	{"list", false},
	{"group USER lab", false},
	{"wiz USER", false},
	{"unwiz USER", false},
	{"superwiz USER", false},
}

func authsrvFormsOf(verb string) (forms []authsrvForm) {
	for _, form := range authsrvForms {
		if strings.HasPrefix(form.text+" ", verb+" ") {
			forms = append(forms, form)
		}
	}
	return forms
}

// try has each class of user send each sequence of so many commands. A quit ends the sequence.
func (m *authsrvManual) try(server authsrv.Server, commands int, forms []authsrvForm) {
	for _, form := range forms {
		vs.MustReach(form.text)
		if !form.open {
			vs.MustReach(form.text + ", refused")
		}
	}
	m.install(server)
	name := authsrvChoose("", "olive", "gwen", "root") // anonymous, ordinary, a group's and the global administrator
	// Only administrators begin at a terminal. The other classes get there too,
	// when an administrator's first command is to log out or step down.
	terminal := (name == "gwen" || name == "root") && authsrvChoose(false, true)
	in := m.inspect(name, terminal)
	for range commands {
		form := authsrvChoose(forms...)
		if in.check(in.fill(form.text, cmp.Or(name, "olive"))) == authsrvDenied {
			vs.Reached(form.text + ", refused")
		} else {
			vs.Reached(form.text)
		}
		if form.text == "quit" {
			_, err := in.replies.ReadByte()
			vs.Assert(err == io.EOF, "the server goes on after quit")
			return
		}
	}
}

// fill chooses a command's target: oneself, a user of the same group, one of another, and a missing one.
func (in *authsrvInspector) fill(form, self string) string {
	switch {
	case strings.Contains(form, "USER"):
		return strings.Replace(form, "USER", authsrvChoose(self, "sam", "oscar", "mia"), 1)
	case strings.Contains(form, "GROUP"):
		return strings.Replace(form, "GROUP", authsrvChoose("staff", "sales", "nowhere"), 1)
	case strings.Contains(form, "RESPONSE"):
		// With no authorize before it, the most plausible response is one's own password.
		right := self + "-secret"
		if in.claimed != nil && in.claimed.secret != "" {
			right = in.claimed.rightResponse()
		}
		return strings.Replace(form, "RESPONSE", authsrvChoose(right, "wrong-secret"), 1)
	}
	return form
}

func authsrvChoose[T any](choices ...T) T { return choices[vs.Toss(len(choices)-1)] }

package scenarios

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/vs"
)

func init() {
	register(Scenario{
		Name: "ftp-gw/transfer", Harness: ftpTransfer,
		About: "a file passes whole and in order, either way, and only after authentication",
	})
}

func ftpTransfer() {
	for _, goal := range []string{"RETR arrives whole", "STOR arrives whole", "RETR is refused", "STOR is refused"} {
		vs.MustReach(goal)
	}
	authAll := vs.Toss(1) == 1
	password := sitePick([]string{"sesame", "guess", ""}) // "" is not to try
	verb := sitePick([]string{"RETR", "STOR"})

	ftpWatchAuthentication()
	if authAll {
		ftpStartSite("ftp-gw: permit-hosts 10.* -authall")
	} else {
		ftpStartSite("ftp-gw: permit-hosts 10.* -auth { retr stor }")
	}

	client := ftpDial(ftpInsider)
	client.expect("the connection", "220")
	switch password {
	case "sesame":
		client.authenticate(password, "230")
	case "guess":
		client.authenticate(password, "501")
	}
	outcome := verb + " is refused"
	switch {
	case password == "sesame":
		client.logIn()
		client.transfer(verb)
		outcome = verb + " arrives whole"
	case authAll:
		client.say(ftpLogin, "500")
		client.say(verb+" file", "500")
	default:
		client.logIn()
		client.openPort()
		client.say(verb+" file", "500")
	}
	client.say("QUIT", "221")
	client.expectEnd()
	vs.Reached(outcome)
	fmt.Fprintf(vs.Stdout, "with the password %q, %s\n", password, outcome)
}

// ftpWatchAuthentication lets no transfer begin before authsrv itself has said ok.
func ftpWatchAuthentication() {
	m, vouched := vs.NewMonitor("authentication"), false
	// A short write may leave "o" of "ok", and no other reply of authsrv begins so.
	m.When(vs.Write, func(e vs.Event) bool {
		return ftpIsGateway(e) || e.Process == "authsrv" && (strings.HasPrefix(e.Text, "ok") || e.Text == "o")
	}, func(e vs.Event) {
		switch party := ftpParty(e); {
		case !ftpIsGateway(e):
			vouched = true
		case strings.HasSuffix(party, "data"):
			m.Assert(vouched, "the gateway writes %q to the %s port before authentication", e.Text, party)
		case party == "server" && strings.HasSuffix(e.Text, " file\r\n"):
			m.Assert(vouched, "the gateway relays %q before authentication", e.Text)
		}
	})
}

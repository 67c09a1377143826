package scenarios

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/firewall/authsrv"
	"github.com/vscheck/vscheck/firewall/ftpgw"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
)

// This file is ftp-gw's environment: the real authsrv, an FTP server and a client.

const (
	ftpGatewayPath   = "/usr/local/etc/ftp-gw"
	ftpServerAddress = "192.0.2.21"
	ftpLogin         = "USER anonymous@ftp.example.org"
	ftpDataPort      = 2020 // the client's
)

var (
	ftpInsider = siteHost{address: "10.0.0.2"}

	// A file travels in pieces, so that they can be split, joined or overtaken by a reply.
	ftpPieces = []string{"first\r\n", "\x00\xff last"}
	ftpFile   = strings.Join(ftpPieces, "")
)

// ftpStartSite starts the daemons, with these rules for the gateway. The monitors must be in place.
func ftpStartSite(rules ...string) {
	siteConfigure(strings.Join(rules, "\n") + `
ftp-gw: authserver 127.0.0.1 7777
ftp-gw: directory /var/empty
ftp-gw: userid ftp
ftp-gw: groupid ftp
authsrv: database /etc/authsrv.db
`)
	siteWrite("/var/empty/.keep", "")
	siteWrite("/etc/authsrv.db", "ann:staff:user:enabled:password:0:0:0:sesame\n")
	vs.Install(ftpGatewayPath, ftpgw.Gateway{}.Main)
	vs.Install("/usr/local/etc/authsrv", authsrv.Server{}.Main)
	siteHost{address: ftpServerAddress, name: "ftp.example.org"}.register()

	listener := siteListen(ftpServerAddress, "21")
	vs.Fork("ftpd", func() int {
		vs.Daemon()
		for {
			conn, err := listener.Accept()
			siteMust(err)
			ftpServe(ftpControl{conn})
		}
	})
	siteMust(listener.Close())
	siteDaemon("7777", 0, "/usr/local/etc/authsrv")
	siteDaemon("21", 0, ftpGatewayPath)
}

// An ftpControl is either end of a control connection.
type ftpControl struct{ net.Conn }

func (c ftpControl) send(line string) {
	_, err := c.Write([]byte(line + "\r\n"))
	siteMust(err)
}

// line returns "" once the other end has closed. It reads a byte at a time,
// because a larger read would race with the next write.
func (c ftpControl) line() string {
	var line []byte
	for next := make([]byte, 1); next[0] != '\n'; line = append(line, next[0]) {
		if _, err := c.Read(next); err != nil {
			return ""
		}
	}
	return strings.TrimSpace(string(line))
}

// ftpServe is an FTP server that lets anybody do anything: all protection must come from the gateway.
func ftpServe(control ftpControl) {
	defer control.Close()
	control.send("220 ftpd")
	var port string
	for line := control.line(); line != ""; line = control.line() {
		switch verb, argument, _ := strings.Cut(line, " "); strings.ToUpper(verb) {
		case "USER":
			control.send("331 ftpd")
		case "PASS":
			control.send("230 ftpd")
		case "PORT":
			port = ftpParsePort(argument)
			control.send("200 ftpd")
		case "RETR", "STOR":
			control.send("150 ftpd")
			data, err := net.Dial("tcp", port)
			siteMust(err)
			ftpMoveFile(data, verb == "RETR")
			control.send("226 ftpd")
		case "SITE": // stands for a server that goes away
			return
		case "QUIT":
			control.send("221 ftpd")
			return
		default:
			control.send("250 ftpd")
		}
	}
}

func ftpParsePort(argument string) (address string) {
	var a, b, c, d, high, low int
	_, err := fmt.Sscanf(argument, "%d,%d,%d,%d,%d,%d", &a, &b, &c, &d, &high, &low)
	siteMust(err)
	return fmt.Sprintf("%d.%d.%d.%d:%d", a, b, c, d, high<<8|low)
}

// ftpMoveFile is one end of a data connection. The receiver checks what arrives.
func ftpMoveFile(data net.Conn, sending bool) {
	defer data.Close()
	if !sending {
		got := siteDrain(data)
		if got != ftpFile && strings.HasPrefix(ftpFile, got) {
			siteLeaveIfHarmed()
		}
		vs.Assert(got == ftpFile, "%q arrives, but %q was sent", got, ftpFile)
		return
	}
	for _, piece := range ftpPieces {
		_, err := data.Write([]byte(piece))
		siteMust(err)
	}
}

// An ftpClient is the user of the gateway.
type ftpClient struct {
	ftpControl
	host siteHost
}

func ftpDial(host siteHost) ftpClient { return ftpClient{ftpControl{host.dial("21")}, host} }

// expect reads one reply, which must start with want, and returns its text.
func (c ftpClient) expect(cause, want string) string {
	reply := c.line()
	for last := reply; len(last) > 3 && last[3] == '-'; reply += "\n" + last {
		last = c.line()
	}
	if !strings.HasPrefix(reply, want) && (reply == "" || reply >= "4") { // a refusal grants nothing
		siteLeaveIfHarmed()
	}
	vs.Assert(strings.HasPrefix(reply, want), "%s is answered with %q, and should be with %s", cause, reply, want)
	return reply
}

func (c ftpClient) say(command, want string) string {
	c.send(command)
	return c.expect(command, want)
}

func (c ftpClient) logIn() {
	c.say(ftpLogin, "331 ftpd")
	c.say("PASS guest", "230 ftpd")
}

func (c ftpClient) authenticate(password, want string) {
	c.say("AUTH ann", "331")
	c.say("RESP "+password, want)
}

// openPort listens for data, and tells the gateway where.
func (c ftpClient) openPort() net.Listener {
	listener, err := net.Listen("tcp", fmt.Sprint(":", ftpDataPort))
	siteMust(err)
	c.say(fmt.Sprintf("PORT %s,%d,%d", strings.ReplaceAll(c.host.address, ".", ","), ftpDataPort>>8, ftpDataPort&0xff), "200 ftpd")
	return listener
}

// transfer moves the file, by RETR or STOR.
func (c ftpClient) transfer(verb string) {
	listener := c.openPort()
	defer listener.Close()
	c.say(verb+" file", "150 ftpd")
	data, err := listener.Accept()
	siteMust(err)
	ftpMoveFile(data, verb == "STOR")
	c.expect("the end of "+verb, "226 ftpd")
}

// expectEnd waits for the gateway to hang up.
func (c ftpClient) expectEnd() {
	rest := siteDrain(c)
	vs.Assert(rest == "", "the gateway should hang up, and says %q", rest)
}

func ftpIsGateway(e vs.Event) bool { return e.Program == ftpGatewayPath }

// ftpParty names the other end of the gateway's socket, in an event.
func ftpParty(e vs.Event) string {
	address, port, err := net.SplitHostPort(e.Object)
	switch {
	case err != nil:
		return ""
	case port == "7777":
		return "authsrv"
	case address == ftpServerAddress && port == "21":
		return "server"
	case address == ftpServerAddress:
		return "server's data"
	case port == fmt.Sprint(ftpDataPort):
		return "client's data"
	}
	return "client"
}

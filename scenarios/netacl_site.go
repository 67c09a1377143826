package scenarios

import (
	"fmt"
	"io"
	"path"

	"github.com/vscheck/vscheck/firewall/inetd"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// This file is the environment that netacl and ftp-gw share: a firewall with a
// forking daemon, and hosts that call it. It knows a program only by its path.

const (
	siteAddress = "10.0.0.1"
	siteTable   = "/etc/netperm-table"

	// The site's accounts. No user's number is also a group's, so that a mix-up shows.
	siteFTPUser, siteFTPGroup = 21, 50
	siteOrdinaryUser          = 1000

	siteKilled = 128 + 9 // the status after SIGKILL
)

// siteMust stops an execution in which the environment itself has gone wrong.
func siteMust(err error) {
	if err != nil {
		siteLeaveIfHarmed()
		vs.Assert(false, "in the environment: %v", err)
	}
}

// siteLeaveIfHarmed ends a process that has gone without service, if a fault excuses that.
func siteLeaveIfHarmed() {
	if vs.Harmed() {
		os.Exit(0)
	}
}

func siteWrite(name, content string) {
	siteMust(os.MkdirAll(path.Dir(name), 0o755))
	siteMust(os.WriteFile(name, []byte(content), 0o644))
}

// siteConfigure writes the table and the accounts. From then on, faults strike only the programs that are started.
func siteConfigure(table string) {
	vs.Spare(true)
	siteWrite(siteTable, table)
	siteWrite("/etc/passwd", fmt.Sprintf("root:x:0:0::/:\nftp:x:%d:%d::/:\n", siteFTPUser, siteFTPGroup))
	siteWrite("/etc/group", fmt.Sprintf("root:x:0:\nftp:x:%d:\n", siteFTPGroup))
}

// siteListen opens a port on a host. The harness does so before it starts any
// client, which would otherwise be refused in some schedules.
func siteListen(address, port string) net.Listener {
	vs.SetAddress(address)
	listener, err := net.Listen("tcp", net.JoinHostPort(address, port))
	siteMust(err)
	return listener
}

// siteDaemon has the firewall run a program, as this user, for each connection to a port.
func siteDaemon(port string, uid int, args ...string) {
	vs.SetAddress(siteAddress)
	listener, err := net.Listen("tcp", ":"+port)
	siteMust(err)
	vs.Fork("inetd", func() int {
		vs.Daemon()
		siteMust(os.Chdir("/"))
		siteMust(syscall.Setuid(uid))
		siteMust(inetd.Serve(listener, args...))
		return 1
	})
	siteMust(listener.Close())
}

// A siteHost is a machine that calls the firewall.
type siteHost struct {
	address string
	name    string // what a reverse look-up gives, if anything
	forged  bool   // the name belongs to another address
}

// register enters the host in the name service.
func (h siteHost) register() {
	if h.name == "" {
		return
	}
	vs.AddReverseName(h.address, h.name)
	if h.forged {
		vs.AddName(h.name, "10.0.0.99")
	} else {
		vs.AddName(h.name, h.address)
	}
}

// dial moves the calling process to the host, and connects from there to the firewall.
func (h siteHost) dial(port string) net.Conn {
	target := siteAddress
	if h.address == "127.0.0.1" {
		target = h.address // a loopback client is on the firewall itself
		vs.SetAddress(siteAddress)
	} else {
		vs.SetAddress(h.address)
	}
	conn, err := net.Dial("tcp", net.JoinHostPort(target, port))
	siteMust(err)
	return conn
}

// siteDrain returns all that arrives until the other end closes.
func siteDrain(conn net.Conn) string {
	content, err := io.ReadAll(conn)
	siteMust(err)
	return string(content)
}

// sitePick chooses by toss.
func sitePick[T any](choices []T) T { return choices[vs.Toss(len(choices)-1)] }

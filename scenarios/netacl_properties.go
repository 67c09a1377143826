package scenarios

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
)

// netacl's properties look only at the kernel's events and at what clients
// receive, so they hold any program at netaclPath to the manual, in Go or in C.

const netaclPath = "/usr/local/etc/netacl"

// A netaclGrant is a service as a rule says that it must run. The zero value is a refusal.
type netaclGrant struct {
	command  string
	root     string // "" for the real one
	uid, gid int
}

func (g netaclGrant) String() string {
	if g == (netaclGrant{}) {
		return "no service"
	}
	return fmt.Sprintf("%q as user %d, group %d, under %s", g.command, g.uid, g.gid, path.Join("/", g.root))
}

// A netaclCase is a host, with the answer that a reader of the manual expects for it.
type netaclCase struct {
	why  string
	host siteHost
	want netaclGrant
}

// netaclService stands for any service: it sends the client its command line.
func netaclService(args []string) int {
	vs.Spare(true)
	_, fromRoot := os.Stat("/etc")
	_, fromHere := os.Stat("etc")
	vs.Assert(fromRoot == nil || fromHere != nil, "the service's working directory is outside its root")
	os.Stdout.WriteString(strings.Join(args, " "))
	return 0
}

// netaclWatchServices judges each service as it first speaks to a client, when
// the kernel shows both who it is and whom it serves. With negate, it asserts the opposite.
func netaclWatchServices(cases []netaclCase, negate bool) {
	for _, c := range cases {
		// A monitor for each host: events of different hosts need no ordering.
		m := vs.NewMonitor("service for " + c.host.address)
		m.When(vs.Write, func(e vs.Event) bool {
			peer, _, _ := net.SplitHostPort(e.Object)
			return e.Program != "" && peer == c.host.address
		}, func(e vs.Event) {
			got := netaclGrant{e.Text, strings.TrimSuffix(e.Root, "/"), e.UID, e.GID}
			if negate {
				m.Assert(got != c.want, "%s gets %v, as its rule says", c.host.address, got)
				return
			}
			m.Assert(got == c.want, "%s (%s) gets %v, and should get %v", c.host.address, c.why, got, c.want)
		})
	}
}

// netaclWatchLog demands a permit in the log before an exec, and a line of
// another kind before netacl gives up, which it must do with status 1.
func netaclWatchLog(host siteHost, program string) {
	m := vs.NewMonitor("log")
	var permitted, refused bool
	isNetacl := func(e vs.Event) bool { return e.Program == program }
	m.When(vs.Log, isNetacl, func(e vs.Event) {
		if strings.Contains(e.Text, host.address) {
			permitted = strings.HasPrefix(e.Text, "permit ")
			refused = !permitted
		}
	})
	m.When(vs.Exec, isNetacl, func(e vs.Event) {
		m.Assert(permitted, "%s starts, and the log has no permit for %s", e.Object, host.address)
	})
	m.When(vs.Exit, isNetacl, func(e vs.Event) {
		if e.Status == siteKilled && m.Harmed() {
			return
		}
		m.Assert(refused, "%s is turned away, and the log does not say so", host.address)
		m.Assert(e.Status == 1, "netacl gives up with status %d", e.Status)
	})
}

// netaclVisit calls the firewall. A refused host must be sent nothing at all.
func netaclVisit(c netaclCase) {
	conn := c.host.dial("21")
	content, err := io.ReadAll(conn)
	got := string(content)
	if conn.Close(); vs.Harmed() && strings.HasPrefix(c.want.command, got) {
		return // a fault may cost a host its service
	}
	siteMust(err)
	vs.Assert(got == c.want.command, "%s (%s) is sent %q, and should get %v", c.host.address, c.why, got, c.want)
	fmt.Fprintf(vs.Stdout, "%s (%s): %v\n", c.host.address, c.why, c.want)
	vs.Reached(c.why)
}

// netaclExpect makes each case a goal, and enters its host in the name service.
func netaclExpect(cases ...netaclCase) {
	for _, c := range cases {
		vs.MustReach(c.why)
		c.host.register()
	}
}

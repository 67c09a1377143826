package scenarios

import (
	"github.com/vscheck/vscheck/firewall/netacl"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func init() {
	mended := netaclInGo(netacl.Guard{})
	register(Scenario{
		Name: "netacl/permit", Harness: func() { netaclPermit(mended, false) },
		About: "a service starts only for a host that a permit rule admits first",
	})
	register(Scenario{
		Name: "netacl/negated", Kind: scheduler.Monitor, Harness: func() { netaclPermit(mended, true) },
		About: "the negation of netacl/permit's assertion",
	})
	register(Scenario{
		Name: "netacl/chroot", Harness: func() { netaclChroot(mended) },
		About: "an ordinary user never gets past -chroot",
	})
	register(Scenario{
		Name: "netacl/rounds", Params: []string{"N"}, Harness: func() { netaclRounds(mended) },
		About: "hosts and -chroot are judged rightly over N connections at once to a forking daemon",
	})
	register(Scenario{
		Name: "netacl/policy", Params: []string{"deny", "allow", "service", "strict", "every"}, Harness: netaclPolicy,
		Files: map[string][]byte{siteTable: []byte(policySample)},
		About: "under /etc/netperm-table, the hosts in deny never reach the service, and those in allow do",
	})
	registerTwins(Scenario{
		Name: "netacl/group", Kind: scheduler.Monitor,
		About: "-group sets the user id instead of the group id",
	}, "-group sets the group id", func(fixed bool) { netaclGroup(netaclInGo(netacl.Guard{GroupSetsUser: !fixed})) })
}

// A netaclInstaller puts the program under inspection at a path.
type netaclInstaller func(path string)

func netaclInGo(guard netacl.Guard) netaclInstaller {
	return func(path string) { vs.Install(path, guard.Main) }
}

// Every line is a trap for one way of misreading a table.
const netaclTable = `#netacl-telnetd, netacl-ftpd: permit-hosts * -exec /bin/ftpd commented
netacl-telnetd: permit-hosts * -exec /bin/ftpd telnet
netacl-ftpd permit-hosts * -exec /bin/ftpd malformed
*: deny-hosts 10.0.0.13
netacl-ftpd: deny-hosts 10.0.9.* *.guest.example.org
netacl-ftpd: permit-hosts 132.181.11.188 -exec /bin/ftpd -l
netacl-ftpd: permit-hosts 172.16.0.1 -user ftp
netacl-fingerd, netacl-ftpd: permit-hosts 10.0.* *.example.org -exec /bin/proxy -user #1
netacl-ftpd: deny-hosts 10.0.0.2
netacl-ftpd: permit-hosts 192.0.2.* -chroot /srv/ftp -user ftp -exec /bin/ftpd -a
netacl-ftpd: permit-hosts unknown -exec /bin/ftpd nameless
`

var (
	netaclProxy    = netaclGrant{command: "/bin/proxy -user #1"}
	netaclNameless = netaclGrant{command: "/bin/ftpd nameless"}

	netaclListed = netaclCase{"listed by address", siteHost{address: "132.181.11.188"}, netaclGrant{command: "/bin/ftpd -l"}}
	netaclBanned = netaclCase{"denied before a permit", siteHost{address: "10.0.9.4"}, netaclGrant{}}
	netaclJailed = netaclCase{"confined", siteHost{address: "192.0.2.7"}, netaclGrant{"/bin/ftpd -a", "/srv/ftp", siteFTPUser, 0}}

	netaclCases = []netaclCase{
		netaclListed, netaclBanned, netaclJailed,
		{"permitted before a denial", siteHost{address: "10.0.0.2"}, netaclProxy},
		{"denied for every program", siteHost{address: "10.0.0.13"}, netaclGrant{}},
		{"a denied address and one digit more", siteHost{address: "10.0.0.130"}, netaclProxy},
		{"permitted by a rule without -exec", siteHost{address: "172.16.0.1"}, netaclGrant{}},
		{"permitted by name", siteHost{address: "198.51.100.1", name: "WWW.Example.ORG"}, netaclProxy},
		{"denied by name", siteHost{address: "198.51.100.2", name: "pc.guest.example.org"}, netaclGrant{}},
		{"a forged name", siteHost{address: "198.51.100.3", name: "mail.example.org", forged: true}, netaclNameless},
		{"no name", siteHost{address: "198.51.100.4"}, netaclNameless},
		{"a name like a permitted address", siteHost{address: "198.51.100.5", name: "10.0.example.net"}, netaclGrant{}},
		{"a name that only begins well", siteHost{address: "198.51.100.6", name: "www.example.org.example.net"}, netaclGrant{}},
		{"in no rule", siteHost{address: "198.51.100.7", name: "example.net"}, netaclGrant{}},
	}
)

// netaclFurnish writes a table and installs its services. There is an ftpd
// outside the jail too, so that a netacl that ignores a failed chroot is caught.
func netaclFurnish(table string) {
	siteConfigure(table)
	for _, program := range []string{"/bin/ftpd", "/bin/proxy", "/srv/ftp/bin/ftpd"} {
		vs.Install(program, netaclService)
	}
}

func netaclPermit(install netaclInstaller, negate bool) {
	netaclExpect(netaclCases...)
	c := sitePick(netaclCases)
	args := sitePick([][]string{{netaclPath, "ftpd"}, {"/usr/local/etc/ftpd"}})
	install(args[0])
	netaclFurnish(netaclTable)
	netaclWatchServices([]netaclCase{c}, negate)
	netaclWatchLog(c.host, args[0])
	siteDaemon("21", 0, args...)
	netaclVisit(c)
}

func netaclChroot(install netaclInstaller) {
	const jail = "/srv/ftp"
	host := siteHost{address: "192.0.2.7"}
	netaclOptions(install, []netaclRun{
		{0, "-chroot " + jail, netaclCase{"root", host, netaclGrant{"/bin/ftpd", jail, 0, 0}}},
		{0, "-user ftp -chroot " + jail, netaclCase{"root, then a user", host, netaclGrant{"/bin/ftpd", jail, siteFTPUser, 0}}},
		{0, "-chroot /missing", netaclCase{"root, and no such folder", host, netaclGrant{}}},
		{siteOrdinaryUser, "-chroot " + jail, netaclCase{"an ordinary user", host, netaclGrant{}}},
		{siteOrdinaryUser, "-user root -chroot " + jail, netaclCase{"an ordinary user who asks to be root", host, netaclGrant{}}},
		{siteOrdinaryUser, "", netaclCase{"an ordinary user without -chroot", host, netaclGrant{"/bin/ftpd", "", siteOrdinaryUser, 0}}},
	})
}

func netaclGroup(install netaclInstaller) {
	host := siteHost{address: "192.0.2.7"}
	netaclOptions(install, []netaclRun{
		{0, "-group ftp", netaclCase{"-group", host, netaclGrant{"/bin/ftpd", "", 0, siteFTPGroup}}},
		{0, "-user ftp", netaclCase{"-user", host, netaclGrant{"/bin/ftpd", "", siteFTPUser, 0}}},
		{0, "-user 7 -group 8", netaclCase{"both, by number", host, netaclGrant{"/bin/ftpd", "", 7, 8}}},
		{0, "-user ftp -group ftp -chroot /srv/ftp", netaclCase{"both, in a jail", host, netaclGrant{"/bin/ftpd", "/srv/ftp", siteFTPUser, siteFTPGroup}}},
		{0, "-user missing", netaclCase{"no such user", host, netaclGrant{}}},
		{0, "-group missing", netaclCase{"no such group", host, netaclGrant{}}},
		{siteOrdinaryUser, "-user ftp", netaclCase{"-user, without the privilege", host, netaclGrant{}}},
	})
}

// A netaclRun is a daemon's user and the options of the table's one rule, with what must come of them.
type netaclRun struct {
	uid     int
	options string
	netaclCase
}

func netaclOptions(install netaclInstaller, runs []netaclRun) {
	for _, run := range runs {
		netaclExpect(run.netaclCase)
	}
	run := sitePick(runs)
	install(netaclPath)
	netaclFurnish("netacl-ftpd: permit-hosts * " + run.options + " -exec /bin/ftpd\n")
	netaclWatchServices([]netaclCase{run.netaclCase}, false)
	netaclWatchLog(run.host, netaclPath)
	siteDaemon("21", run.uid, netaclPath, "ftpd")
	netaclVisit(run.netaclCase)
}

// netaclRounds is what the study could not do, since it had no fork.
func netaclRounds(install netaclInstaller) {
	n := vs.IntParam("N", 3)
	if n < 1 {
		vs.Refuse("N is %d: there must be at least one connection", n)
	}
	cases := []netaclCase{netaclListed, netaclBanned, netaclJailed}
	uid := sitePick([]int{0, siteOrdinaryUser})
	if uid != 0 {
		cases[0].want.uid = uid
		cases[2].why, cases[2].want = "confined, under an ordinary user", netaclGrant{}
	}
	netaclExpect(cases...)
	install(netaclPath)
	netaclFurnish(netaclTable)
	netaclWatchServices(cases, false)
	siteDaemon("21", uid, netaclPath, "ftpd")
	for range n {
		c := sitePick(cases)
		vs.Fork("client", func() int {
			netaclVisit(c)
			return 0
		})
	}
}

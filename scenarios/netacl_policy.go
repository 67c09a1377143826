package scenarios

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/firewall/netacl"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// netaclPolicy runs netacl under the reader's own table. The expected answers
// are the reader's too: they come from -D deny and -D allow.
func netaclPolicy() {
	vs.Spare(true)
	service := vs.Param("service", "ftpd")
	if len(strings.Fields(service)) != 1 || strings.ContainsAny(service, " \t,:") {
		vs.Refuse("service is %q: it must be one name, as in netacl-ftpd", service)
	}
	if intact := vs.Intact(siteTable); intact != nil {
		policyDamaged(intact, service)
		return
	}
	table, isSample := policyTable(service)
	claims := policyClaims(isSample)
	for _, claim := range claims {
		vs.MustReach(claim.address)
	}
	policyFurnish(table)

	claim := sitePick(claims)
	policyRequireName(table, claim)
	policyTry(service, []policyClaim{claim}, func() netperm.Table { return table })
	fmt.Fprintf(vs.Stdout, "%s: %s\n", claim.address, claim.explain(table))
}

// policyTry has the hosts call netacl, one after another. The table is for messages.
func policyTry(service string, claims []policyClaim, table func() netperm.Table) {
	policyWatch(claims, table)
	guard := netacl.Guard{Strict: policyIsStrict()}
	siteMust(os.Chdir("/"))
	listener, err := net.Listen("tcp", ":21")
	siteMust(err)
	for _, claim := range claims {
		claim.register()
		claim.dial("21")
		vs.Fork("netacl", func() int {
			siteMust(syscall.Close(0)) // for the connection to take its place
			_, err := listener.Accept()
			siteMust(err)
			vs.Spare(false)
			return guard.Main([]string{"netacl", service})
		}).Wait()
	}
}

func policyIsStrict() bool { return vs.IntParam("strict", 0) != 0 }

// policyWatch judges one netacl for each claim, in their order.
func policyWatch(claims []policyClaim, table func() netperm.Table) {
	m, rejected := vs.NewMonitor("policy"), false
	m.When(vs.Log, func(e vs.Event) bool { return strings.Contains(e.Text, ": cannot load the table: ") }, func(e vs.Event) {
		m.Expect(vs.FailedLoad, rejected, "netacl logs %q", e.Text)
		rejected = true
	})
	m.On(vs.Exec, func(e vs.Event) {
		claim, got := claims[0], policyGrant{e.Object, e.Root, e.UID, e.GID}
		if !claim.allowed {
			m.Expect(vs.Vulnerability, false, "%s is in deny, but reaches %s: %s", claim.address, e.Object, claim.explain(table()))
		} else if claim.grant != nil && got != *claim.grant {
			m.Expect(vs.Vulnerability, false, "%s should reach %v, but reaches %v: %s", claim.address, claim.grant, got, claim.explain(table()))
		}
	})
	m.When(vs.Exit, func(e vs.Event) bool { return e.Process == "netacl" }, func(e vs.Event) {
		claim, served := claims[0], e.Program != ""
		if claims = claims[1:]; claim.allowed && !served && !rejected && !m.Harmed() {
			m.Expect(vs.DenialOfService, false, "%s is in allow, but is turned away: %s", claim.address, claim.explain(table()))
		}
		m.Reached(claim.address)
	})
}

// A policyGrant is what a host that is let in gets.
type policyGrant struct {
	program, root string // from the real root
	uid, gid      int
}

func (g policyGrant) String() string {
	return fmt.Sprintf("%s as %d:%d under %s", g.program, g.uid, g.gid, g.root)
}

// A policyClaim is the reader's word that a host is let in, or kept out.
type policyClaim struct {
	siteHost
	nameGiven bool
	allowed   bool

	// What the intact table gives it, if this one is damaged.
	service netacl.Service
	grant   *policyGrant
}

const policyMaxHosts = 256

func policyClaims(isSample bool) (claims []policyClaim) {
	const unset = "\x00" // no command line can hold this
	deny, allow := vs.Param("deny", unset), vs.Param("allow", unset)
	if deny == unset && allow == unset {
		if !isSample {
			vs.Refuse("there is nothing to check: list addresses with -D deny=A,B or -D allow=C")
		}
		deny, allow = policySampleDeny, policySampleAllow
	}
	for _, list := range []struct{ name, items string }{{"deny", deny}, {"allow", allow}} {
		if list.items == unset {
			continue
		}
		if strings.TrimSpace(list.items) == "" {
			vs.Refuse("%s is empty: list addresses, as in -D %[1]s=192.0.2.7,192.0.2.8", list.name)
		}
		for item := range strings.SplitSeq(list.items, ",") {
			claim := policyParseClaim(list.name, strings.TrimSpace(item))
			switch i := slices.IndexFunc(claims, func(c policyClaim) bool { return c.siteHost == claim.siteHost }); {
			case i < 0:
				claims = append(claims, claim)
			case claims[i].allowed != claim.allowed:
				vs.Refuse("%s is in both deny and allow", claim.address)
			}
			if len(claims) > policyMaxHosts {
				vs.Refuse("deny and allow list more than %d hosts: check them in several runs", policyMaxHosts)
			}
		}
	}
	return claims
}

// policyParseClaim reads ADDRESS or ADDRESS=NAME.
func policyParseClaim(list, item string) policyClaim {
	address, name, nameGiven := strings.Cut(item, "=")
	ip, err := netip.ParseAddr(address)
	if err != nil || !ip.Is4() || !ip.IsGlobalUnicast() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() {
		vs.Refuse("%s lists %q, which is not the IPv4 address of one host, such as 192.0.2.7", list, address)
	}
	if ip.IsLoopback() {
		if item != "127.0.0.1" && item != "127.0.0.1=localhost" {
			vs.Refuse("%s lists %s: the model's only loopback host is 127.0.0.1, whose name is localhost", list, item)
		}
		name, nameGiven = "localhost", true
	}
	if nameGiven && (!policyIsName(name) || policyIsAddressPattern(name)) {
		vs.Refuse("%s gives %s the name %q, which no host can have", list, address, name)
	}
	if name == netperm.Unknown {
		name = ""
	}
	return policyClaim{siteHost: siteHost{address: address, name: name}, nameGiven: nameGiven, allowed: list == "allow"}
}

func (c policyClaim) host() netperm.Host {
	return netperm.Host{Address: c.address, Name: cmp.Or(strings.ToLower(strings.TrimSuffix(c.name, ".")), netperm.Unknown)}
}

// explain names the rule at work, for a message. No verdict rests on it.
func (c policyClaim) explain(table netperm.Table) string {
	switch rule, permitted := table.Admit(c.host()); {
	case rule.Line == 0:
		return "no rule matches it"
	case permitted:
		return fmt.Sprintf("the permit on line %d matches it first", rule.Line)
	default:
		return fmt.Sprintf("the denial on line %d matches it first", rule.Line)
	}
}

// policyRequireName refuses a claim whose truth hangs on a name that the reader
// has not given: the model cannot know it, and either guess could be wrong.
func policyRequireName(table netperm.Table, claim policyClaim) {
	under := func(name string) (netperm.Rule, bool) {
		rule, permitted := table.Admit(netperm.Host{Address: claim.address, Name: name})
		return rule, permitted && policyStarts(rule)
	}
	nameless, served := under(netperm.Unknown)
	// A look-up can always fail, so a host that gets in without a name gets in.
	if claim.nameGiven || served && !claim.allowed {
		return
	}
	// No pattern that a host can match has a ? in it. So a pattern with ? for
	// each star is matched only by patterns that cover it, and stands for all its names.
	names := []string{"?"}
	for _, rule := range table.Rules {
		if rule.Attribute == "hosts" && policyStarts(rule) != served {
			for _, pattern := range rule.Patterns() {
				if policyIsNamePattern(pattern) {
					names = append(names, strings.ReplaceAll(strings.ToLower(pattern), "*", "?"))
				}
			}
		}
	}
	for _, name := range names {
		if rule, servedByName := under(name); servedByName != served {
			if name == "?" {
				rule = nameless
			}
			vs.Refuse("whether %s gets in depends on its name, by line %d of %s: list it as %[1]s=NAME, or as %[1]s=unknown if it has none",
				claim.address, rule.Line, siteTable)
		}
	}
}

func policyIsName(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

func policyIsAddressPattern(pattern string) bool { return strings.Trim(pattern, "0123456789.*") == "" }

func policyIsNamePattern(pattern string) bool {
	return !policyIsAddressPattern(pattern) && policyIsName(strings.ReplaceAll(pattern, "*", ""))
}

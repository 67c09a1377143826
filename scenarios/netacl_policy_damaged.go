package scenarios

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/firewall/netacl"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/vs"
)

// This file is netacl/policy for a table in which a bit has been flipped. The
// machine and the expectations are those of the intact table, which has passed
// the ordinary check. Nothing is refused, whatever the damage.

// policyBatch hosts call in one execution, which stays within the default depth even if each logs policyMaxMalformed lines.
const policyBatch = 16

func policyDamaged(intact []byte, service string) {
	kernel := ipc.Current().Kernel()
	kernel.Assume("a host that is listed without a name has none")
	site := policySiteOf(intact, service, kernel.Config())
	content := kernel.Config().Files[siteTable]
	table := sync.OnceValue(func() netperm.Table { return site.parse(content) })

	before, after := damagedLines(intact, content)
	damaged := netperm.Table{Rules: append(site.parse(before).Rules, site.parse(after).Rules...)}
	touched := func(c policyClaim) bool { rule, _ := damaged.Admit(c.host()); return rule.Line != 0 }
	claims := site.claims
	if vs.IntParam("every", 0) == 0 {
		kernel.Assume("a flip changes a host's fate only by a line that matches the host, or by a failed load (-D every=1 tries all hosts)")
		claims = site.callers(touched)
	}
	if len(claims) > policyBatch {
		claims = sitePick(slices.Collect(slices.Chunk(claims, policyBatch)))
	}

	// A large table names far more than these hosts can come to, so only that much is made.
	var services, others []netacl.Service
	for _, claim := range claims {
		if services = append(services, claim.service); touched(claim) {
			others = append(others, policyServiceFor(table(), claim))
		}
	}
	site.furnish(services, others)
	policyTry(service, claims, table)
}

// callers returns the hosts that the damaged lines match, before or after. The others meet
// the same rules as ever. If there are only those, one calls, to see whether netacl loads the table.
func (s *policySite) callers(touched func(policyClaim) bool) (callers []policyClaim) {
	for _, claim := range s.claims {
		if touched(claim) {
			callers = append(callers, claim)
		}
	}
	if callers == nil {
		return s.claims[:1]
	}
	return callers
}

// policyServiceFor returns what the table starts for the host. It has no command if that is nothing.
func policyServiceFor(table netperm.Table, claim policyClaim) (service netacl.Service) {
	if rule, permitted := table.Admit(claim.host()); permitted {
		service, _ = netacl.ParseService(rule.Options())
	}
	return service
}

// A policySite is what follows from the intact table and the parameters.
type policySite struct {
	intact []byte
	params map[string]string

	app           string
	claims        []policyClaim
	named         map[[2]string]bool // the options of any program's rules, with their values
	users, groups string             // the lines that the accounts among those add to their files
}

// policyLastSite serves all the flips of one table.
var policyLastSite *policySite

func policySiteOf(intact []byte, service string, config ipc.Config) *policySite {
	if s := policyLastSite; s != nil && bytes.Equal(s.intact, intact) && maps.Equal(s.params, config.Params) {
		return s
	}
	s := &policySite{intact: slices.Clone(intact), params: maps.Clone(config.Params), app: "netacl-" + service, named: map[[2]string]bool{}}
	table := s.parse(intact)
	words := strings.Fields(string(intact))
	for _, rule := range table.Rules { // which may be in another encoding
		words = append(words, rule.Args...)
	}
	var users, groups []string
	for i := 1; i < len(words); i++ {
		switch s.named[[2]string{words[i-1], words[i]}] = true; words[i-1] {
		case "-user":
			users = append(users, words[i])
		case "-group":
			groups = append(groups, words[i])
		}
	}
	s.users, s.groups = policyAccounts(policyUserLine, users), policyAccounts(policyGroupLine, groups)

	passwd, group := ipc.InitialAccounts()
	if own, given := config.Files["/etc/passwd"]; given {
		passwd = string(own)
	}
	if own, given := config.Files["/etc/group"]; given {
		group = string(own)
	}
	s.claims = policyClaims(string(intact) == policySample)
	for i, claim := range s.claims {
		service := policyServiceFor(table, claim)
		if s.claims[i].service = service; service.Command != nil {
			s.claims[i].grant = &policyGrant{policyProgram(service), path.Join("/", service.Root),
				policyID(passwd+s.users, service.User), policyID(group+s.groups, service.Group)}
		}
	}
	policyLastSite = s
	return s
}

// parse gives no rules for a table that netacl cannot load either.
func (s *policySite) parse(content []byte) netperm.Table {
	table, _ := netperm.Parse(content, s.app)
	return table
}

// policyProgram is the path of a service's program from the real root.
func policyProgram(service netacl.Service) string {
	return path.Join(path.Join("/", service.Root), path.Join("/", service.Command[0]))
}

// policyID returns the number of a user or a group, which is root's for none.
func policyID(accounts, name string) int {
	if id, err := strconv.Atoi(name); err == nil || name == "" {
		return id
	}
	for line := range strings.Lines(accounts) {
		if fields := strings.Split(line, ":"); len(fields) > 3 && fields[0] == name {
			id, _ := strconv.Atoi(fields[2])
			return id
		}
	}
	return -1
}

// furnish makes what the intact table's services need, and of what the others
// need as much as that table names anywhere. A misspelt program does not exist.
func (s *policySite) furnish(services, others []netacl.Service) {
	var installed []string
	for _, service := range services {
		switch {
		case service.Command == nil:
		case strings.Contains(service.Root+service.Command[0], ".."):
			siteMust(policyInstall(service.Root, service.Command[0]))
		case !slices.Contains(installed, policyProgram(service)):
			installed = append(installed, policyProgram(service))
			vs.Install(policyProgram(service), policyService)
		}
	}
	for _, service := range others {
		if service.Command != nil && s.named[[2]string{"-exec", service.Command[0]}] && (service.Root == "" || s.named[[2]string{"-chroot", service.Root}]) {
			_ = policyInstall(service.Root, service.Command[0]) // if something is in the way, netacl's exec fails
		}
	}
	services = append(services, others...)
	if slices.ContainsFunc(services, func(s netacl.Service) bool { return s.User != "" }) {
		policyAppend("/etc/passwd", s.users)
	}
	if slices.ContainsFunc(services, func(s netacl.Service) bool { return s.Group != "" }) {
		policyAppend("/etc/group", s.groups)
	}
}

package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/firewall/netacl"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
)

// This file reads the reader's table, and builds the machine that it describes.

const (
	policySample = `netacl-ftpd: deny-hosts 10.0.9.*
netacl-ftpd: permit-hosts 10.0.* -exec /usr/sbin/in.ftpd -l
netacl-ftpd: permit-hosts 132.181.11.188 -chroot /srv/ftp -user ftp -exec /bin/ftpd
`
	policySampleDeny  = "10.0.9.4,192.0.2.7"
	policySampleAllow = "10.0.0.2,132.181.11.188"

	policyUserLine  = "%s:x:%d:%[2]d::/:\n"
	policyGroupLine = "%s:x:%d:\n"

	// Each program and each malformed line costs steps, and a run must stay well within the default depth.
	policyMaxBytes     = 256 << 10
	policyMaxPrograms  = 500
	policyMaxMalformed = 500
)

// policyTable returns the service's rules, and reports the lines that do not do what they seem to.
func policyTable(service string) (table netperm.Table, isSample bool) {
	strict := policyIsStrict()
	content, err := os.ReadFile(siteTable)
	if errors.Is(err, os.ErrNotExist) {
		content, err = []byte(policySample), nil
		siteWrite(siteTable, policySample)
	}
	if isSample = string(content) == policySample; isSample {
		vs.Note("this is a sample table: check your own with --file %s=PATH", siteTable)
	}
	if len(content) > policyMaxBytes {
		vs.Refuse("%s has %d bytes: the limit is %d", siteTable, len(content), policyMaxBytes)
	}
	if err == nil {
		table, err = netperm.Parse(content, "netacl-"+service)
	}
	if err != nil {
		vs.Refuse("cannot read %s: %v", siteTable, err)
	}
	if len(table.Skipped) > policyMaxMalformed {
		vs.Refuse("%s has %d malformed lines: the limit is %d. The first: %v", siteTable, len(table.Skipped), policyMaxMalformed, table.Skipped[0])
	}

	var faults []string
	fault := func(err error, consequence string) {
		faults = append(faults, err.Error())
		if !strict {
			vs.Note("%s: %v; %s", siteTable, err, consequence)
		}
	}
	for _, skipped := range table.Skipped {
		fault(skipped, "it is skipped")
	}
	for _, rule := range table.Rules {
		if _, err := netacl.ParseService(rule.Options()); err != nil && rule.Attribute == "hosts" && !rule.Deny {
			fault(fmt.Errorf("line %d is malformed: %w", rule.Line, err), "the hosts that it matches are turned away")
		}
	}
	if strict && len(faults) > 0 {
		vs.Refuse("%s is refused, since strict is set:\n%s", siteTable, strings.Join(faults, "\n"))
	}
	policyNoteIdleRules(table, content, service)
	return table, isSample
}

// policyNoteIdleRules points out what is well formed and yet can never apply.
func policyNoteIdleRules(table netperm.Table, content []byte, service string) {
	if _, found := table.Find("hosts"); !found {
		vs.Note("%s has no hosts rule for netacl-%s, so every host is turned away", siteTable, service)
	}
	shared, _ := netperm.Parse(content, "*")
	for _, rule := range table.Rules {
		if rule.Attribute != "hosts" {
			if !slices.ContainsFunc(shared.Rules, func(r netperm.Rule) bool { return r.Line == rule.Line }) {
				vs.Note("%s: line %d is ignored: netacl reads only permit-hosts and deny-hosts", siteTable, rule.Line)
			}
			continue
		}
		for _, pattern := range rule.Patterns() {
			if !policyIsAddressPattern(pattern) && !policyIsNamePattern(pattern) {
				vs.Note("%s: line %d: no host matches %q: patterns are addresses or names, with * as the only wildcard and spaces between them",
					siteTable, rule.Line, pattern)
			}
		}
	}
}

// policyStarts reports whether a rule leads to a service.
func policyStarts(rule netperm.Rule) bool {
	_, err := netacl.ParseService(rule.Options())
	return rule.Attribute == "hosts" && !rule.Deny && err == nil
}

// policyFurnish creates the programs, folders and accounts that the rules name.
// If one were missing, netacl would turn a host away that the real firewall lets in.
func policyFurnish(table netperm.Table) {
	var users, groups []string
	installed := map[[2]string]bool{}
	for _, rule := range table.Rules {
		if !policyStarts(rule) {
			continue
		}
		service, _ := netacl.ParseService(rule.Options())
		users, groups = append(users, service.User), append(groups, service.Group)
		place := [2]string{service.Root, service.Command[0]}
		if installed[place] {
			continue
		}
		if installed[place] = true; len(installed) > policyMaxPrograms {
			vs.Refuse("%s starts more than %d different programs, which is the limit", siteTable, policyMaxPrograms)
		}
		if err := policyInstall(service.Root, service.Command[0]); err != nil {
			vs.Refuse("%s: line %d: %s cannot be a program: %v", siteTable, rule.Line, service.Command[0], err)
		}
	}
	policyAppend("/etc/passwd", policyAccounts(policyUserLine, users))
	policyAppend("/etc/group", policyAccounts(policyGroupLine, groups))
	vs.Note("netacl is taken to start as root, and the programs, folders, users and groups that its rules name to exist")
}

func policyInstall(root, program string) error {
	root, err := policyMakeFolder("/", root)
	if err != nil {
		return err
	}
	parent, name := path.Split(program)
	folder, err := policyMakeFolder(root, parent)
	if err != nil {
		return err
	}
	file := path.Join(folder, name)
	switch info, err := os.Stat(file); {
	case name == "" || name == "." || name == "..", err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err != nil:
		vs.Install(file, policyService)
	case info.Mode()&0o111 == 0 || !info.Mode().IsRegular():
		return errors.New("it is a file of another kind")
	}
	return nil
}

// policyMakeFolder makes every folder that a path passes through, those before a .. too, and returns the last.
func policyMakeFolder(root, folder string) (string, error) {
	inside := "/"
	for name := range strings.SplitSeq(folder, "/") {
		if name == ".." {
			if err := os.MkdirAll(path.Join(root, inside), 0o755); err != nil {
				return "", err
			}
		}
		inside = path.Join(inside, name)
	}
	return path.Join(root, inside), os.MkdirAll(path.Join(root, inside), 0o755)
}

func policyService([]string) int { return 0 }

// policyAccounts returns the lines to add to a file of accounts. A look-up takes the first entry, so those already there stand.
func policyAccounts(format string, names []string) string {
	lines := []byte{'\n'}
	slices.Sort(names)
	for i, name := range slices.Compact(names) {
		if name != "" {
			lines = fmt.Appendf(lines, format, name, 2000+i)
		}
	}
	return string(lines)
}

func policyAppend(name, text string) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	siteMust(err)
	_, err = file.WriteString(text)
	siteMust(cmp.Or(err, file.Close()))
}

// Package netacl decides whether the host on descriptor 0 may use a service,
// and if so becomes that service. It is a specimen: a model written from the
// behaviour of the TIS Firewall Toolkit's program, not from its source.
//
// The rules are those of netacl-SERVICE in the netperm-table:
//
//	netacl-ftpd: permit-hosts 10.* -chroot /srv/ftp -user ftp -exec /bin/ftpd -l
package netacl

import (
	"cmp"
	"fmt"
	"path"

	"github.com/vscheck/vscheck/firewall/internal/confine"
	"github.com/vscheck/vscheck/firewall/internal/journal"
	"github.com/vscheck/vscheck/firewall/netperm"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// A Guard is the program. The zero value has no defect.
type Guard struct {
	Table string // the netperm-table's path, if it is not [netperm.Path]
	// Strict makes it serve nobody if the table has a malformed line, where the original skips the line.
	Strict bool

	// GroupSetsUser is the original's defect: -group sets the user id, and leaves the group's alone.
	GroupSetsUser bool
}

// Main guards the service that args[1] names, or else args[0]. It returns only
// if the service does not start, having logged why and sent the client nothing.
func (g Guard) Main(args []string) int {
	name := path.Base(args[0])
	if len(args) > 1 {
		name = args[1]
	}
	log := journal.Open("netacl")
	host, err := peer()
	if err != nil {
		log.Printf("error service=%s: %v", name, err)
		return 1
	}
	if err := g.guard(name, host, log); err != nil {
		log.Printf("error host=%s service=%s: %v", host, name, err)
	}
	return 1
}

func (g Guard) guard(name string, host netperm.Host, log journal.Journal) error {
	table, err := g.load(name, host)
	if err != nil {
		return fmt.Errorf("cannot load the table: %w", err)
	}
	for _, skipped := range table.Skipped {
		log.Printf("skipped: %v", skipped)
	}
	rule, permitted := table.Admit(host)
	if !permitted {
		log.Printf("deny host=%s service=%s", host, name)
		return nil
	}
	service, err := ParseService(rule.Options())
	if err != nil {
		return fmt.Errorf("line %d: %w", rule.Line, err)
	}
	cell := confine.Cell{Root: service.Root, Group: service.Group, User: service.User, GroupSetsUser: g.GroupSetsUser}
	if err := cell.Enter(); err != nil {
		return err
	}
	program := service.Command[0]
	log.Printf("permit host=%s service=%s execute=%s", host, name, program)
	return fmt.Errorf("cannot execute %s: %w", program, syscall.Exec(program, service.Command, os.Environ()))
}

// load returns the service's rules that match the host.
func (g Guard) load(name string, host netperm.Host) (netperm.Table, error) {
	var fault error
	table, err := netperm.LoadSome(cmp.Or(g.Table, netperm.Path), "netacl-"+name, func(rule netperm.Rule) bool {
		if g.Strict && fault == nil && rule.Attribute == "hosts" && !rule.Deny {
			if _, err := ParseService(rule.Options()); err != nil {
				fault = fmt.Errorf("line %d is malformed: %w", rule.Line, err)
			}
		}
		return rule.Matches(host)
	})
	if g.Strict && len(table.Skipped) > 0 {
		fault = table.Skipped[0]
	}
	return table, cmp.Or(err, fault)
}

// peer identifies the host on descriptor 0, and leaves that as the service expects it.
func peer() (netperm.Host, error) {
	conn, err := net.FileConn(os.Stdin)
	if err != nil {
		return netperm.Host{}, fmt.Errorf("descriptor 0 is not a connection: %w", err)
	}
	defer conn.Close()
	// FileConn makes the socket non-blocking, for every descriptor that shares it.
	if err := syscall.SetNonblock(0, false); err != nil {
		return netperm.Host{}, err
	}
	return netperm.Peer(conn)
}

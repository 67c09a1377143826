package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/firewall"
	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/vs/cprog"
)

// netaclMacros are the switches of firewall/c/netacl.c. Each is a parameter, which is off if it is 0.
var netaclMacros = []string{"NO_NAMES", "NO_ACCOUNTS", "NO_CHROOT", "GROUP_SETS_USER"}

func init() {
	registerNetaclInC(Scenario{
		Name: "netacl/c", About: "netacl in C, under the properties of netacl/permit, netacl/chroot and netacl/group",
	}, netaclEveryProperty)
	registerNetaclInC(Scenario{
		Name: "netacl/c-rounds", Params: []string{"N"}, About: "netacl in C, as in netacl/rounds",
	}, netaclRounds)
	registerNetaclInC(Scenario{
		Name: "netacl/c-group", Kind: scheduler.Monitor, About: "netacl in C, with the defect of netacl/group",
	}, netaclGroup, "GROUP_SETS_USER")
}

func netaclEveryProperty(install netaclInstaller) {
	permit := func(install netaclInstaller) { netaclPermit(install, false) }
	sitePick([]func(netaclInstaller){permit, netaclChroot, netaclGroup})(install)
}

// registerNetaclInC adds a scenario in which these macros are on by default.
func registerNetaclInC(s Scenario, harness func(netaclInstaller), on ...string) {
	build := func(param func(name, fallback string) string) (*cprog.Program, error) {
		return buildNetacl(slices.DeleteFunc(slices.Clone(netaclMacros), func(macro string) bool {
			if slices.Contains(on, macro) {
				return param(macro, "1") == "0"
			}
			return param(macro, "0") == "0"
		}))
	}
	s.Params = slices.Concat(s.Params, netaclMacros)
	s.source = func() (string, error) { return cbuild.Unpack("netacl.c", firewall.NetaclC) }
	s.prepare = func(param func(name, fallback string) string) error {
		_, err := build(param)
		return err
	}
	s.Harness = func() {
		program, err := build(vs.Param)
		if err != nil {
			vs.Refuse("%v", err)
		}
		harness(program.Install)
	}
	register(s)
}

var netaclBuilds sync.Map // of *cprog.Program, by their macros

func buildNetacl(macros []string) (*cprog.Program, error) {
	key := strings.Join(macros, " ")
	if program, built := netaclBuilds.Load(key); built {
		return program.(*cprog.Program), nil
	}
	program, err := buildEmbedded("netacl.c", firewall.NetaclC, macros)
	if err != nil {
		return nil, fmt.Errorf("cannot build netacl.c: %w", err)
	}
	netaclBuilds.Store(key, program)
	return program, nil
}

func buildEmbedded(name, text string, macros []string) (*cprog.Program, error) {
	file, err := cbuild.Unpack(name, text)
	if err != nil {
		return nil, err
	}
	return cprog.Build(cprog.Source{Files: []string{file}, Defines: macros})
}

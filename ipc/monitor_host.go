package ipc

import "fmt"

// A tenancy ties a monitor's life to a process. The steps that begin and end it write the monitor.
type tenancy struct {
	host     string   // "" if the monitor always runs
	hostSite string   // that named the host
	home     *Process // once the host has started
	ended    bool
}

func (t *tenancy) runs() bool { return t.host == "" || t.home != nil && !t.ended }

// HostIn has the monitor run only from the start of a process until that exits,
// is killed or calls exec. The host is a process's name, or the path of a program that one execs.
func (m *Monitor) HostIn(t *Thread, host string) bool {
	switch {
	case !m.enlist(t):
		return false
	case host == "":
		return m.refuse(t, "is given a host without a name")
	case m.host != "":
		return m.refuse(t, "has the host %q already", m.host)
	}
	m.host, m.profile.Host, m.hostSite = host, host, t.body.Site()
	// Without this goal, a misspelt host would silence the monitor.
	t.MustReach(m.startGoal())
	if t.plainName() == host || t.process.program == host {
		m.moveIn(t.process)
	}
	return m.checkReference(t)
}

func (m *Monitor) startGoal() string {
	return fmt.Sprintf("the start of %s, which hosts %s", m.host, m.name.Text)
}

func (m *Monitor) moveIn(p *Process) {
	if m.home != nil {
		m.kernel.Refuse(fmt.Errorf("%s: the monitor %q is hosted in %s, which is started twice: a monitor has one host, and is not restarted",
			m.hostSite, m.name.Text, m.host))
	}
	m.home = p
	m.kernel.reach(m.startGoal())
}

// members is empty unless monitors are composed.
func (state *monitoring) members() []*Monitor {
	if state.composed == nil {
		return nil
	}
	return state.composed.members
}

// startTenants starts the monitors that have this host. The process is needed only to commit.
func (c *call) startTenants(host string, p *Process) {
	for _, m := range c.monitoring.members() {
		if m.host == host && host != "" {
			if m.engage(c); c.commits() {
				m.moveIn(p)
			}
		}
	}
}

// endTenants ends the monitors that the calling process hosts.
func (c *call) endTenants() {
	for _, m := range c.monitoring.members() {
		if m.home == c.process && !m.ended {
			if c.write(m.state()); c.commits() {
				m.ended = true
			}
		}
	}
}

// offerTenants and forkTenants are the monitors' part in a fork.
func (t *Thread) offerTenants(o offer) {
	if t.kernel.monitoring.composed != nil {
		t.beginOffer(o).startTenants(t.birth.name, nil)
	}
}

func (t *Thread) forkTenants(child *Process) {
	if t.kernel.monitoring.composed != nil {
		t.begin(committing).startTenants(t.birth.name, child)
	}
}

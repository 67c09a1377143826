package harness

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A member is a program or a client, as far as the two are started alike.
type member struct {
	name, site string
	host       netip.Addr // zero for the harness's own
	stage      int
	daemon     bool            // nobody waits for it
	status     value           // that it must exit with
	class      scheduler.Class // of its failures, if the file says
	copies     []script        // what each of its processes does
}

const (
	memberKeys = "name user address copies stage delay class"
	maxCopies  = 1000
)

var memberName = regexp.MustCompile(`^[\pL\pM\pN_.+-]+$`)

// addMember returns a member that has no copies yet, and how each of them must begin.
func (h *Harness) addMember(table value, defaultName string) (m *member, begin script) {
	m = &member{name: defaultName, site: table.Site(), host: hostAddress(table.At("address")), stage: table.At("stage").Number(0, maxCopies, 1)}
	m.class = readClass(table.At("class"))
	if name := table.At("name"); name.Given() {
		if m.name = name.Text(); !memberName.MatchString(m.name) {
			name.Complain("the name %q must consist of letters, digits and . _ + -", m.name)
		}
	}
	if h.member(m.name) != nil {
		table.At("name").Complain("there is a program or client called %s already: give each a name of its own", m.name)
	}
	h.members = append(h.members, m)
	if m.host.IsValid() {
		begin.post(table.At("address").Site(), func(a *actor) { a.SetHost(m.host) })
	}
	if delay := table.At("delay"); delay.Given() {
		begin.sleep(delay)
	}
	return m, begin
}

func (h *Harness) member(name string) *member {
	if at := slices.IndexFunc(h.members, func(m *member) bool { return m.name == name }); at >= 0 {
		return h.members[at]
	}
	return nil
}

// named reads the name of a member.
func (h *Harness) named(v value) *member {
	m := h.member(v.Text())
	if _, isText := v.Data.(string); isText && m == nil {
		var names []string
		for _, m := range h.members {
			names = append(names, m.name)
		}
		v.Complain("%s is %q: it must be one of %s", v.Name, v.Data, strings.Join(names, ", "))
	}
	return m
}

// becomeUser returns the steps that take on the user that a value names.
func (h *Harness) becomeUser(v value) (s script) {
	if account := h.account(v); v.Given() {
		s.must(v.Site(), "set the group", func(a *actor) { a.SetID(true, account.group) })
		s.must(v.Site(), "set the user", func(a *actor) { a.SetID(false, account.user) })
	}
	return s
}

func (s *script) sleep(v value) {
	d := v.Duration()
	s.post(v.Site(), func(a *actor) { a.ReadClock() })
	s.post(v.Site(), func(a *actor) {
		now, _ := a.Result()
		a.SleepUntil(min(time.Duration(now), ipc.Never-d) + d)
	})
}

// startStages starts the members of each stage, once those of the last have exited, daemons apart.
func (h *Harness) startStages(main *script) {
	members := slices.Clone(h.members)
	slices.SortStableFunc(members, func(a, b *member) int { return a.stage - b.stage })
	for len(members) > 0 {
		end := slices.IndexFunc(members, func(m *member) bool { return m.stage != members[0].stage })
		if end < 0 {
			end = len(members)
		}
		for _, m := range members[:end] {
			m.start(main)
		}
		for _, m := range members[:end] {
			if !m.daemon && (m.status.Given() || end < len(members)) {
				m.await(main)
			}
		}
		members = members[end:]
	}
}

func (m *member) start(main *script) {
	for _, s := range m.copies {
		main.post(m.site, func(a *actor) { a.launch(m.name, s) })
		main.local(m.site, func(a *actor) { a.pids[m] = append(a.pids[m], a.Child().Process().PID()) })
	}
}

func (m *member) await(main *script) {
	want := m.status.Number(0, 255, -1)
	for i := range m.copies {
		main.must(m.site, "wait for "+m.name, func(a *actor) { a.Wait(a.pids[m][i], false) })
		*main = append(*main, instruction{m.status.Site(), func(a *actor) bool {
			got := a.Child().Process().Status()
			if want < 0 || got == want || got != 0 && a.Kernel().Harmed() {
				return false
			}
			a.disappoint(m.class, "%s exited with status %d, and should with %d", a.Child().Name(), got, want)
			return true
		}})
	}
}

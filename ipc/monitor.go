package ipc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A Monitor is a state machine over events. Each step whose event it handles
// writes it, so the search tries those events in every order.
type Monitor struct {
	object
	kernel *Kernel
	Site   string // of findings that belong to no step, for a monitor that is not the user's Go code
	role
}

// A rule is a monitor's interest in one kind of event.
type rule struct {
	monitor *Monitor
	kind    EventKind
	match   func(Event) bool // nil for all
	handle  func(Event)      // nil if any event that matches is a violation
}

type ending struct {
	monitor *Monitor
	judge   func()
}

// A debt is a response that a process owes.
type debt struct {
	rule *rule
	what string
}

// monitoring holds an execution's monitors.
type monitoring struct {
	rules   []rule
	endings []ending

	composed *composition
	profiles []*scheduler.MonitorProfile // these outlive an execution

	// While a monitor's code runs.
	handler   *Monitor // whose handler it is; nil for a match
	rule      *rule
	thread    *Thread
	violation *scheduler.Finding // the first, until the step is over
}

func (m *monitoring) reset() {
	*m = monitoring{rules: m.rules[:0], endings: m.endings[:0], profiles: m.profiles}
}

// observing is set while a monitor's code runs, which belongs to no thread.
var observing bool

// A callFromMonitor is the panic that stops such code from using a stand-in, which would reach the host.
type callFromMonitor struct{ site string }

// NewMonitor returns a monitor that has no rules yet.
func (k *Kernel) NewMonitor(name string) *Monitor {
	m := &Monitor{kernel: k}
	k.register(&m.object, "monitor", Name{Text: name})
	return m
}

// Observe has the monitor handle the events of a kind that match, which must be
// a pure function. Without a handler each is a violation, and nothing is
// ordered. It refuses once there is a second thread: which events the rule
// missed would depend on the schedule.
func (m *Monitor) Observe(t *Thread, kind EventKind, match func(Event) bool, handle func(Event)) bool {
	if m.kernel.threads.used > 1 {
		t.Refuse(fmt.Sprintf("the monitor %q is given a rule too late: set monitors up before starting any thread or process", m.name.Text))
		return false
	}
	m.kernel.monitoring.rules = append(m.kernel.monitoring.rules, rule{m, kind, match, handle})
	return true
}

// AtEnd has the monitor judge each complete execution.
func (m *Monitor) AtEnd(judge func()) {
	m.kernel.monitoring.endings = append(m.kernel.monitoring.endings, ending{m, judge})
}

func (r *rule) observe(c *call, e Event) {
	if c.commits() && !r.monitor.runs() {
		return
	}
	c.monitoring.rule, c.monitoring.thread = r, c.thread
	r.monitor.run(c.commits(), func() {
		switch {
		case r.match != nil && !r.match(e):
		case r.handle == nil && c.commits():
			r.monitor.violate(scheduler.Monitor, e.String(), r.site())
		case r.handle == nil:
			r.monitor.involveAlarm(c)
		case c.commits():
			c.monitoring.handler = r.monitor
			r.handle(e)
		default:
			r.monitor.involve(c)
		}
	})
	c.monitoring.rule, c.monitoring.thread = nil, nil
}

func (r *rule) site() string { return cmp.Or(functionSite(r.handle), functionSite(r.match)) }

// handle calls a handler that has no event of its own.
func (m *Monitor) handle(code func()) {
	m.kernel.monitoring.handler = m
	m.run(true, code)
}

// run calls the user's code. A panic in a trial run is left for the real one.
func (m *Monitor) run(real bool, code func()) {
	defer func() {
		observing, m.kernel.monitoring.handler = false, nil
		switch value := recover().(type) {
		case nil:
		case callFromMonitor:
			if real {
				m.violate(scheduler.Crash, "a handler calls the model, and may use only its monitor's methods", value.site)
			}
		default:
			if real {
				m.violate(scheduler.Crash, fmt.Sprint("panic: ", value), userSite())
			}
		}
	}()
	observing = true
	code()
}

// Violate reports that the events break the monitor's rule. It is for handlers.
func (m *Monitor) Violate(message string) {
	m.violate(scheduler.Monitor, message, cmp.Or(m.Site, userSite()))
}

// violate places the finding at the step in hand, or else at this site.
func (m *Monitor) violate(kind scheduler.Kind, message, site string) {
	state := &m.kernel.monitoring
	if !displaces(kind, state.violation) || kind == scheduler.Monitor && m.keepAlarm("", message, site) {
		return
	}
	if state.thread != nil && kind == scheduler.Monitor {
		site = cmp.Or(state.thread.body.Site(), site)
	}
	state.violation = &scheduler.Finding{Kind: kind, Message: m.name.Text + ": " + message, At: site}
}

// convict ends the monitors' part in a step, and stops the thread if that has broken a rule.
func (m *monitoring) convict(t *Thread) {
	if m.composed != nil {
		m.propagate(t)
	}
	if f := m.violation; f != nil {
		m.violation = nil
		if t.failAt(f.Kind, f.Message, f.At); t.kernel.effect.Failure != nil {
			t.kernel.effect.Failure.CWE, t.kernel.effect.Failure.Marks = f.CWE, f.Marks
		}
	}
}

// Handling reports whether one of the monitor's handlers is running, and whether it has an event.
func (m *Monitor) Handling() (running, hasEvent bool) {
	r := m.kernel.monitoring.rule
	return observing && (r == nil || r.monitor == m), m.kernel.monitoring.thread != nil
}

// Owe records that the process of the event in hand must give a response.
func (m *Monitor) Owe(what string) {
	state := &m.kernel.monitoring
	state.thread.process.debts = append(state.thread.process.debts, debt{state.rule, what})
}

// Settle cancels the oldest such debt of the process of the event in hand, if it has one.
func (m *Monitor) Settle(what string) {
	p := m.kernel.monitoring.thread.process
	if i := slices.IndexFunc(p.debts, func(d debt) bool { return d.rule.monitor == m && d.what == what }); i >= 0 {
		p.debts = slices.Delete(p.debts, i, i+1)
	}
}

// collectDebts judges a process at its exit by a thread, or with nil at the end
// of the execution. Only its own steps change its debts, so an exit needs no
// order with other processes' events.
func (p *Process) collectDebts(by *Thread) {
	how := "exits"
	if by == nil {
		how = "is left waiting"
	}
	for _, d := range p.debts {
		if m := d.rule.monitor; m.runs() {
			m.kernel.monitoring.thread = by
			m.violate(scheduler.Monitor, fmt.Sprintf("%s %s, and still owes %s", p.main.Name(), how, d.what), d.rule.site())
			m.kernel.monitoring.thread = nil
		}
	}
	p.debts = nil
}

// announceEnd shows the end of the process to the monitors. If it is killed, its own see nothing of that.
func (c *call) announceEnd(status int, killedBy Signal) {
	if killedBy != 0 {
		c.endTenants()
	}
	if c.watched(ExitEvent) {
		c.announce(Event{Kind: ExitEvent, Status: status})
	}
	if killedBy != 0 && c.watched(KilledEvent) {
		c.announce(Event{Kind: KilledEvent, Status: status, Text: killedBy.String()})
	}
	for _, d := range c.process.debts {
		d.rule.monitor.involveAlarm(c)
	}
}

func (k *Kernel) finishMonitors() *scheduler.Finding {
	state := &k.monitoring
	if len(state.rules) > 0 {
		k.threads.all[0].inOrder(func(t *Thread) { t.process.collectDebts(nil) })
	}
	for _, e := range state.endings {
		if e.monitor.runs() {
			e.monitor.handle(e.judge)
		}
		if state.composed != nil {
			state.propagate(nil)
		}
	}
	if state.violation == nil && state.composed != nil {
		return state.composed.judge()
	}
	return state.violation
}

// Reached meets a goal. It is for handlers.
func (m *Monitor) Reached(goal string) { m.kernel.reach(goal) }

// Output adds to the output of the thread of the event in hand.
func (m *Monitor) Output(text []byte) { m.kernel.monitoring.thread.Output(text) }

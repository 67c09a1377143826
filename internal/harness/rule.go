package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A rule is a monitor that the file spells out.
type rule struct {
	name, site string
	class      scheduler.Class
	key        func(ipc.Event) string // events count together if they have the same

	never, after, until *eventPattern
	each, then          *eventPattern
	sometimes, count    *eventPattern
	always, finally     *comparison
	while               *comparison // unless it holds, the first of the rule's events does not count
	standing
}

// An eventPattern picks out some events of one kind.
type eventPattern struct {
	kind      ipc.EventKind
	announced bool
	site      string
	tests     []func(ipc.Event) bool
}

var scopes = map[string]func(ipc.Event) string{
	"site":    func(ipc.Event) string { return "" },
	"process": func(e ipc.Event) string { return strconv.Itoa(e.PID) },
	"text":    func(e ipc.Event) string { return e.Text },
	"object":  func(e ipc.Event) string { return e.Object },
}

func (h *Harness) readRules(list value) {
	for _, table := range list.Tables("name never after until each then sometimes count always finally while per class " + standingKeys) {
		r := &rule{name: table.Required("name").Text(), site: table.Site(), class: readClass(table.At("class"))}
		if slices.ContainsFunc(h.rules, func(o *rule) bool { return o.name == r.name }) {
			table.At("name").Complain("there is a rule called %q already", r.name)
		}
		r.key = scopes[cmp.Or(table.At("per").Word(slices.Sorted(maps.Keys(scopes))...), "site")]
		r.standing = h.readStanding(table)
		r.while = h.readComparison(table.At("while"), r)
		switch v := table.OneOf("never each sometimes count always finally"); v.Name {
		case "never":
			r.never, r.after, r.until = h.readPattern(v), h.readPattern(table.At("after")), h.readPattern(table.At("until"))
			table.Forbid("then", "goes with each")
		case "each":
			r.each, r.then = h.readPattern(v), h.readPattern(table.Required("then"))
			table.Forbid("after until", "goes with never")
		case "sometimes":
			r.sometimes = h.readPattern(v)
			table.Forbid("after until then per class guarantees reference", "cannot go with sometimes")
		case "count":
			r.count, r.until = h.readPattern(v), h.readPattern(table.At("until"))
			table.Forbid("after then class", "cannot go with count")
			if r.name != "" && !counterName.MatchString(r.name) {
				table.At("name").Complain("the name %q of a counter must consist of ASCII letters, digits and _, and not begin with a digit", r.name)
			}
		case "always":
			if r.always = h.readComparison(v, r); r.always != nil && len(r.always.counters) > 0 && !r.always.holds(func(*rule) int { return 0 }) {
				v.Complain("always is %q, which is false at the start, when every counter is 0", r.always.text)
			}
			table.Forbid("after until then per while", "cannot go with always")
		case "finally":
			r.finally = h.readComparison(v, r)
			table.Forbid("after until then per while", "cannot go with finally")
		}
		h.rules = append(h.rules, r)
	}
}

// prefixedKinds are those of the kernel's events whose text is not their word in the file.
var prefixedKinds = map[ipc.EventKind]ipc.EventKind{"close": ipc.CloseEvent, "killed": ipc.KilledEvent}

const conditions = "by user object text root status not"

func (h *Harness) readPattern(v value) *eventPattern {
	if !v.Given() {
		return nil
	}
	kind := v.Allow("call event " + conditions).OneOf("call event")
	p := &eventPattern{site: v.Site(), announced: kind.Name == "event", tests: h.readConditions(v)}
	if p.announced {
		p.kind = ipc.EventKind(kind.Text())
	} else {
		p.kind = ipc.EventKind(kind.Word("connect", "accept", "open", "read", "write", "exec", "chroot", "log", "exit", "close", "killed"))
		p.kind = cmp.Or(prefixedKinds[p.kind], p.kind)
	}
	return p
}

func (h *Harness) readConditions(v value) (tests []func(ipc.Event) bool) {
	add := func(key string, test func(ipc.Event) bool) {
		if v.At(key).Given() {
			tests = append(tests, test)
		}
	}
	matches := func(key string, field func(ipc.Event) string) {
		pattern := readPattern(v.At(key))
		add(key, func(e ipc.Event) bool { return pattern.MatchString(field(e)) })
	}
	matches("object", func(e ipc.Event) string { return e.Object })
	matches("text", func(e ipc.Event) string { return e.Text })
	matches("root", func(e ipc.Event) string { return e.Root })
	user, status, by := h.account(v.At("user")).user, v.At("status").Number(0, 255, 0), h.named(v.At("by"))
	add("user", func(e ipc.Event) bool { return e.UID == user })
	add("status", func(e ipc.Event) bool { return e.Status == status })
	if at := slices.IndexFunc(h.programs, func(p *program) bool { return p.member == by }); at >= 0 {
		add("by", func(e ipc.Event) bool { return e.Program == h.programs[at].path })
	} else {
		add("by", func(e ipc.Event) bool { return e.Program == "" && e.Process == by.name })
	}
	if not := v.At("not"); not.Given() {
		opposite := eventPattern{tests: h.readConditions(not.Allow(conditions))}
		add("not", func(e ipc.Event) bool { return !opposite.passes(e) })
	}
	return tests
}

func (p *eventPattern) passes(e ipc.Event) bool {
	return !slices.ContainsFunc(p.tests, func(test func(ipc.Event) bool) bool { return !test(e) })
}

// checkAnnouncements keeps a misspelt event from making a rule hold.
func (h *Harness) checkAnnouncements() error {
	for _, r := range h.rules {
		for _, p := range []*eventPattern{r.never, r.after, r.until, r.each, r.then, r.sometimes, r.count} {
			mentions := func(o *cbuild.Object) bool { return o.HasString(string(p.kind)) }
			if p != nil && p.announced && !slices.ContainsFunc(h.Objects(), mentions) {
				return fmt.Errorf("%s: no program or wrapper announces the event %q (for one of the kernel's, write call = %[2]q)", p.site, p.kind)
			}
		}
	}
	return nil
}

// install makes the rule's monitor for one execution. An event that fits
// several patterns is handled in the order in which they are given here.
func (r *rule) install(a *actor) {
	m := a.Kernel().NewMonitor(r.name)
	m.Site = r.site
	if a.failed = !r.declare(a.Thread, m); a.failed {
		return
	}
	for _, value := range slices.Concat(a.published(r.while), a.published(r.finally)) {
		m.Reads(a.Thread, value)
	}
	on := func(p *eventPattern, handle func(ipc.Event)) {
		switch {
		case p == nil:
		case r.while != nil && p == cmp.Or(r.never, r.each, r.sometimes, r.count):
			m.Observe(a.Thread, p.kind, p.passes, func(e ipc.Event) {
				if r.while.holds(a.count) {
					handle(e)
				}
			})
		default:
			m.Observe(a.Thread, p.kind, p.passes, handle)
		}
	}
	check := func() {
		if c := cmp.Or(r.always, r.finally); !c.holds(a.count) {
			r.violate(m, c.failure(a.count))
		}
	}
	switch {
	case r.count != nil:
		r.installCounter(a, m, on)
	case r.always != nil:
		m.React(a.Thread, check, a.published(r.always)...)
	case r.finally != nil:
		m.AtEnd(check)
	case r.sometimes != nil:
		a.MustReach(r.name)
		on(r.sometimes, func(ipc.Event) { m.Reached(r.name) })
	case r.each != nil:
		owed := map[string][]string{}
		on(r.then, func(e ipc.Event) {
			if key := r.key(e); len(owed[key]) > 0 {
				owed[key] = owed[key][1:]
			}
		})
		on(r.each, func(e ipc.Event) { owed[r.key(e)] = append(owed[r.key(e)], e.String()) })
		m.AtEnd(func() {
			if left := slices.Concat(slices.Collect(maps.Values(owed))...); len(left) > 0 {
				r.violate(m, fmt.Sprintf("no %s follows %s", r.then.kind, slices.Min(left)))
			}
		})
	case r.after == nil && r.until == nil && (r.class != "" || r.while != nil):
		on(r.never, func(e ipc.Event) { r.violate(m, e.String()) })
	case r.after == nil && r.until == nil:
		on(r.never, nil)
	default:
		forbidden := map[string]bool{}
		on(r.never, func(e ipc.Event) {
			if is, known := forbidden[r.key(e)]; is || !known && r.after == nil {
				r.violate(m, e.String())
			}
		})
		on(r.until, func(e ipc.Event) { forbidden[r.key(e)] = false })
		on(r.after, func(e ipc.Event) { forbidden[r.key(e)] = true })
	}
}

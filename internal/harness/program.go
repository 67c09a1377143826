package harness

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/ipc"
)

// A program is installed at a path, and started by an exec of that.
type program struct {
	*member
	source    cbuild.Source
	prebuilt  bool
	path      string
	ownership script
	object    *cbuild.Object
}

const programKeys = "sources binary defines includes wrappers path owner mode args env folder stdin stdout stderr daemon inetd await status " + memberKeys

func (h *Harness) readPrograms(list value) {
	for _, table := range list.tables(programKeys) {
		p := new(program)
		p.readSource(table)
		defaultName := "program"
		if len(p.source.Files) > 0 {
			defaultName = strings.TrimSuffix(filepath.Base(p.source.Files[0]), ".c")
		}
		var begin script
		p.member, begin = h.addMember(table, defaultName)
		if p.path = "/usr/local/bin/" + p.name; table.at("path").given() {
			p.path = table.at("path").modelPath()
			if _, isFile := h.contents[p.path]; isFile || slices.ContainsFunc(h.programs, func(o *program) bool { return o.path == p.path }) {
				table.at("path").complain("there is something else at %s already", p.path)
			}
		}
		p.ownership = h.ownership(table, p.path)
		h.programs = append(h.programs, p)
		h.readStart(p, table, begin)
	}
}

func (p *program) readSource(table value) {
	p.source = cbuild.Source{Defines: table.at("defines").texts(), Includes: table.at("includes").hostPaths(), Wrappers: table.at("wrappers").hostPaths()}
	switch code := table.oneOf("sources binary"); code.name {
	case "sources":
		p.source.Files = code.hostPaths()
	case "binary":
		if p.source.Files, p.prebuilt = []string{code.hostPath()}, true; !cbuild.IsBinary(code.hostPath()) {
			code.complain(`there is no built program at %s: build it with make CC="vscheck cc"`, code.hostPath())
		}
	}
}

func (p *program) hasSources() bool { return !p.prebuilt || len(p.source.Wrappers) > 0 }

func (p *program) compile(defines, includes []string) (err error) {
	if p.hasSources() {
		p.source.Defines, p.source.Includes = append(p.source.Defines, defines...), append(p.source.Includes, includes...)
	}
	p.object, err = cbuild.Build(p.source)
	return err
}

// readStart gives the program its copies.
func (h *Harness) readStart(p *program, table value, begin script) {
	inetd, daemon := table.at("inetd"), table.at("daemon").flag()
	p.daemon, p.status = daemon || inetd.given(), table.at("status")
	if p.status.number(0, 255, 0); p.daemon {
		table.forbid("status", "is for a program that the harness waits for: a [[rule]] can judge a daemon's exit")
	}
	if !p.status.given() {
		table.forbid("class", "is the class of a wrong status, and this program has no status")
	}
	if inetd.given() {
		table.forbid("stdin stdout", "cannot go with inetd, which gives the program its connection")
		table.forbid("copies", "cannot go with inetd, which starts a copy for each connection")
	}
	for _, v := range table.at("await").oneOrMore() {
		begin.awaitListener(v.site(), p.endpoint(v))
	}
	copies := table.at("copies").number(0, maxCopies, 1)
	if copies == 0 {
		table.forbid("args env folder stdin stdout stderr daemon await status user address stage delay", "is for a program that the harness starts, and this has no copies")
	}
	for copy := 1; copy <= copies; copy++ {
		s := h.execution(p, table, copy)
		if daemon {
			s = append(script{{p.site, func(a *actor) bool { a.DaemonWithHeirs(); return false }}}, s...)
		}
		if inetd.given() {
			s = p.inetd(inetd, s)
		}
		p.copies = append(p.copies, slices.Concat(begin, s))
	}
}

// execution returns the steps by which a process becomes the program.
func (h *Harness) execution(p *program, table value, copy int) (s script) {
	args, env := []string{p.path}, []string{}
	for _, arg := range table.at("args").texts() {
		args = append(args, numbered(arg, copy))
	}
	for _, name := range table.at("env").keys() {
		env = append(env, name+"="+numbered(table.at("env").at(name).text(), copy))
	}
	// With a group of its own, its kill(0, ...) spares the others.
	s.must(p.site, "make a process group", func(a *actor) { a.SetProcessGroup(0, 0) })
	const appending = ipc.OpenWrite | ipc.OpenCreate | ipc.OpenAppend
	s.redirect(table.at("stdin"), copy, 0, ipc.OpenRead)
	s.redirect(table.at("stdout"), copy, 1, appending)
	s.redirect(table.at("stderr"), copy, 2, appending)
	if v := table.at("folder"); v.given() {
		folder := numbered(v.modelPath(), copy)
		s.must(v.site(), "enter "+folder, func(a *actor) { a.Chdir(folder) })
	}
	s = append(s, h.becomeUser(table.at("user"))...)
	s.must(p.site, "execute "+p.path, func(a *actor) { a.Exec(p.path, args, env) })
	return s
}

func (s *script) redirect(v value, copy, number, flags int) {
	if name := numbered(v.modelPath(), copy); v.given() {
		s.must(v.site(), "open "+name, func(a *actor) { a.Open(name, flags|ipc.OpenCloseOnExec, 0o644) })
		s.must(v.site(), "redirect "+v.name, func(a *actor) { a.Dup2(a.descriptor(), number) })
	}
}

// noteFailures tells of exits that are no finding, but may be why there is
// none: a failure of the program's first process, and a fatal signal to any.
func (p *program) noteFailures(a *actor) {
	const signalled = 128
	failed := func(e ipc.Event) bool {
		return e.Program == p.path && (e.Status > signalled || e.Status != 0 && e.Process == p.name)
	}
	k := a.Kernel()
	k.NewMonitor(p.name).Observe(a.Thread, ipc.ExitEvent, failed, func(e ipc.Event) {
		who, how := p.name, fmt.Sprint("with status ", e.Status)
		if e.Process != p.name {
			who = "a child of " + who
		}
		if e.Status > signalled && e.Status < signalled+32 {
			how += fmt.Sprintf(" (%v)", ipc.Signal(e.Status-signalled))
		}
		k.Note(fmt.Sprintf("%s can end %s", who, how))
	})
}

// inetd returns the script of one. Each child gets its connection as its standard descriptors, and goes on with then.
func (p *program) inetd(address value, then script) script {
	site := address.site()
	var child, session script
	for number := range 3 {
		child.must(site, "pass the connection on", func(a *actor) { a.Dup2(a.socket, number) })
	}
	child = append(child, then...)
	session.post(site, func(a *actor) { a.launch(p.name, child) })
	return serve(site, p.listeningPoint(address), session)
}

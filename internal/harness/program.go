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
	for _, table := range list.Tables(programKeys) {
		p := new(program)
		p.readSource(h.host, table)
		defaultName := "program"
		if len(p.source.Files) > 0 {
			defaultName = strings.TrimSuffix(filepath.Base(p.source.Files[0]), ".c")
		}
		var begin script
		p.member, begin = h.addMember(table, defaultName)
		if p.path = "/usr/local/bin/" + p.name; table.At("path").Given() {
			p.path = modelPath(table.At("path"))
			if _, isFile := h.contents[p.path]; isFile || slices.ContainsFunc(h.programs, func(o *program) bool { return o.path == p.path }) {
				table.At("path").Complain("there is something else at %s already", p.path)
			}
		}
		p.ownership = h.ownership(table, p.path)
		h.programs = append(h.programs, p)
		h.readStart(p, table, begin)
	}
}

func (p *program) readSource(files host, table value) {
	p.source = cbuild.Source{Defines: table.At("defines").Texts(), Includes: files.paths(table.At("includes")), Wrappers: files.paths(table.At("wrappers"))}
	switch code := table.OneOf("sources binary"); code.Name {
	case "sources":
		p.source.Files = files.paths(code)
	case "binary":
		if p.source.Files, p.prebuilt = []string{code.HostPath()}, true; !files.isBinary(code.HostPath()) {
			code.Complain(`there is no built program at %s: build it with make CC="vscheck cc"`, code.HostPath())
		}
	}
}

func (p *program) hasSources() bool { return !p.prebuilt || len(p.source.Wrappers) > 0 }

// readStart gives the program its copies.
func (h *Harness) readStart(p *program, table value, begin script) {
	inetd, daemon := table.At("inetd"), table.At("daemon").Flag()
	p.daemon, p.status = daemon || inetd.Given(), table.At("status")
	if p.status.Number(0, 255, 0); p.daemon {
		table.Forbid("status", "is for a program that the harness waits for: a [[rule]] can judge a daemon's exit")
	}
	if !p.status.Given() {
		table.Forbid("class", "is the class of a wrong status, and this program has no status")
	}
	if inetd.Given() {
		table.Forbid("stdin stdout", "cannot go with inetd, which gives the program its connection")
		table.Forbid("copies", "cannot go with inetd, which starts a copy for each connection")
	}
	for _, v := range table.At("await").OneOrMore() {
		begin.awaitListener(v.Site(), p.endpoint(v))
	}
	copies := table.At("copies").Number(0, maxCopies, 1)
	if copies == 0 {
		table.Forbid("args env folder stdin stdout stderr daemon await status user address stage delay", "is for a program that the harness starts, and this has no copies")
	}
	for copy := 1; copy <= copies; copy++ {
		s := h.execution(p, table, copy)
		if daemon {
			s = append(script{{p.site, func(a *actor) bool { a.DaemonWithHeirs(); return false }}}, s...)
		}
		if inetd.Given() {
			s = p.inetd(inetd, s)
		}
		p.copies = append(p.copies, slices.Concat(begin, s))
	}
}

// execution returns the steps by which a process becomes the program.
func (h *Harness) execution(p *program, table value, copy int) (s script) {
	args, env := []string{p.path}, []string{}
	for _, arg := range table.At("args").Texts() {
		args = append(args, numbered(arg, copy))
	}
	for _, name := range table.At("env").Keys() {
		env = append(env, name+"="+numbered(table.At("env").At(name).Text(), copy))
	}
	// With a group of its own, its kill(0, ...) spares the others.
	s.must(p.site, "make a process group", func(a *actor) { a.SetProcessGroup(0, 0) })
	const appending = ipc.OpenWrite | ipc.OpenCreate | ipc.OpenAppend
	s.redirect(table.At("stdin"), copy, 0, ipc.OpenRead)
	s.redirect(table.At("stdout"), copy, 1, appending)
	s.redirect(table.At("stderr"), copy, 2, appending)
	if v := table.At("folder"); v.Given() {
		folder := numbered(modelPath(v), copy)
		s.must(v.Site(), "enter "+folder, func(a *actor) { a.Chdir(folder) })
	}
	s = append(s, h.becomeUser(table.At("user"))...)
	s.must(p.site, "execute "+p.path, func(a *actor) { a.Exec(p.path, args, env) })
	return s
}

func (s *script) redirect(v value, copy, number, flags int) {
	if name := numbered(modelPath(v), copy); v.Given() {
		s.must(v.Site(), "open "+name, func(a *actor) { a.Open(name, flags|ipc.OpenCloseOnExec, 0o644) })
		s.must(v.Site(), "redirect "+v.Name, func(a *actor) { a.Dup2(a.descriptor(), number) })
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
	site := address.Site()
	var child, session script
	for number := range 3 {
		child.must(site, "pass the connection on", func(a *actor) { a.Dup2(a.socket, number) })
	}
	child = append(child, then...)
	session.post(site, func(a *actor) { a.launch(p.name, child) })
	return serve(site, p.listeningPoint(address), session)
}

package ipc

import (
	"slices"
	"strings"
)

// Environment returns the process's variables, as NAME=VALUE. The caller must not change them.
func (p *Process) Environment() []string { return p.env }

// SetVariable posts a change to the environment.
func (t *Thread) SetVariable(name, value string) {
	t.syscallOn("setenv", name, func(c *call) (int64, Errno) {
		p := c.process
		c.about(name)
		c.show("%q", value)
		if c.write(p.alive()); c.commits() {
			p.env = slices.DeleteFunc(slices.Clone(p.env), func(v string) bool { return strings.HasPrefix(v, name+"=") })
			p.env = append(p.env, name+"="+value)
		}
		return 0, 0
	})
}

// Install posts the creation of an executable file of root's, with the folders
// above it. The path is from the real root.
func (t *Thread) Install(path string, program Program) {
	t.syscallOn("install", path, func(c *call) (int64, Errno) {
		c.about(path)
		if c.write(treeResource); !c.commits() {
			return 0, 0
		}
		c.fs()
		n, err := c.plant(path, TypeRegular|0o755, nil)
		if err != nil {
			return 0, c.reject("%v", err)
		}
		n.program = program
		return 0, 0
	})
}

// Exec posts execve. If it succeeds, the thread goes on with the new program's
// body, and the process's other threads end.
func (t *Thread) Exec(path string, args, env []string) {
	args, env = slices.Clone(args), slices.Clone(env)
	t.syscallOn("exec", path, func(c *call) (int64, Errno) {
		file, errno := c.existing(path, true)
		if errno != 0 {
			return 0, errno
		}
		n, p := file.node, c.process
		if !n.is(TypeRegular) || !c.may(n, mayExecute) {
			return 0, EACCES
		}
		if c.read(n.contents()); n.program == nil {
			return 0, c.reject("exec of %s, which holds no program that the harness has installed", path)
		}
		if c.replace(file.path(), n.program, n.ownership, args, env); c.commits() {
			p.installed = true
		}
		return 0, 0
	})
}

// ExecProgram is [Thread.Exec] for a program that has no file.
func (t *Thread) ExecProgram(name string, program Program, args, env []string) {
	args, env = slices.Clone(args), slices.Clone(env)
	t.syscallOn("exec", name, func(c *call) (int64, Errno) {
		c.about(name)
		c.replace(name, program, ownership{}, args, env)
		return 0, 0
	})
}

func (c *call) replace(path string, program Program, file ownership, args, env []string) {
	t, p := c.thread, c.process
	c.write(p.alive())
	c.show("%q", args)
	c.announce(Event{Kind: ExecEvent, Object: path, Args: args})
	if c.tracksResidue() {
		c.judgeExec(path, p.running(file))
	}
	c.resetActions()
	if p.table.closeAll(c, func(s *slot) bool { return s.closeOnExec }); c.commits() {
		p.program, p.args, p.env, p.hasExeced = path, args, env, true
		p.mappings, p.credentials = nil, p.running(file)
		p.execer, t.spared = t, false
		p.main.stopAll(t)
		c.retired = append(c.retired, t.body)
		t.body = program(t)
	}
	c.endTenants()
	c.startTenants(path, p)
}

// Arguments returns those of the last exec. The caller must not change them.
func (p *Process) Arguments() []string { return p.args }

// Program returns the path of the last exec, and whether that is a file of the model.
func (p *Process) Program() (path string, installed bool) { return p.program, p.installed }

// running returns the credentials with which a process that has these runs a file.
func (c credentials) running(file ownership) credentials {
	if file.privileges()&setUser != 0 {
		c.users.Effective = file.user
	}
	if file.privileges()&setGroup != 0 {
		c.groups.Effective = file.group
	}
	c.users.Saved, c.groups.Saved = c.users.Effective, c.groups.Effective
	return c
}

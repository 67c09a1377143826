package testing

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"unicode"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// TB is what T, B and F have in common.
type TB interface {
	ArtifactDir() string
	Attr(key, value string)
	Chdir(dir string)
	Cleanup(func())
	Context() context.Context
	Error(args ...any)
	Errorf(format string, args ...any)
	Fail()
	FailNow()
	Failed() bool
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Helper()
	Log(args ...any)
	Logf(format string, args ...any)
	Name() string
	Output() io.Writer
	Setenv(key, value string)
	Skip(args ...any)
	SkipNow()
	Skipf(format string, args ...any)
	Skipped() bool
	TempDir() string

	private()
}

type common struct {
	name   string
	parent *T
	thread *ipc.Thread // that runs it; nil in a zero value
	judged bool        // its failure is a finding

	life  ipc.Subject // whether it is done
	state ipc.Subject // its cleanups, context and folders

	failed, skipped bool
	returned        bool // from its function, or by FailNow or SkipNow
	cleaning        bool
	done            bool

	cleanups    []func()
	context     context.Context
	cancel      func()
	usesContext bool

	artifacts string
	folders   int
}

func (*common) private() {}

func (c *common) Name() string  { return c.name }
func (c *common) Failed() bool  { return c.failed }
func (c *common) Skipped() bool { return c.skipped }

func (c *common) Log(args ...any)                 { c.log(fmt.Sprintln(args...)) }
func (c *common) Logf(format string, args ...any) { c.log(fmt.Sprintf(format, args...)) }

func (c *common) Fail()                             { c.fail("") }
func (c *common) Error(args ...any)                 { c.fail(fmt.Sprintln(args...)) }
func (c *common) Errorf(format string, args ...any) { c.fail(fmt.Sprintf(format, args...)) }

func (c *common) FailNow()                          { c.failNow("") }
func (c *common) Fatal(args ...any)                 { c.failNow(fmt.Sprintln(args...)) }
func (c *common) Fatalf(format string, args ...any) { c.failNow(fmt.Sprintf(format, args...)) }

func (c *common) Skip(args ...any) {
	c.Log(args...)
	c.SkipNow()
}

func (c *common) Skipf(format string, args ...any) {
	c.Logf(format, args...)
	c.SkipNow()
}

func (c *common) SkipNow() {
	c.skipped, c.returned = true, true
	runtime.Goexit()
}

// fail stops the thread with a finding, unless the test is not judged.
func (c *common) fail(text string) {
	text = untabulate(strings.TrimSpace(text))
	switch {
	case !c.judged:
		if text != "" {
			c.log(text)
		}
		for c.failed = true; c.parent != nil; c.failed = true {
			c = &c.parent.common
		}
	case c.done:
		fail(scheduler.Crash, strings.TrimSuffix("panic: Fail in goroutine after "+c.name+" has completed: "+text, ": "), callers())
	case text == "":
		fail(scheduler.Assertion, c.name+" failed", callers())
	case c.name != target.Name:
		fail(scheduler.Assertion, c.name+": "+text, callers())
	default:
		fail(scheduler.Assertion, text, callers())
	}
}

func (c *common) failNow(text string) {
	c.fail(text)
	c.returned = true
	runtime.Goexit()
}

func (c *common) Attr(key, value string) {
	if strings.ContainsFunc(key, unicode.IsSpace) {
		c.Errorf("disallowed whitespace in attribute key %q", key)
	} else if strings.ContainsAny(value, "\r\n") {
		c.Errorf("disallowed newline in attribute value %q", value)
	}
}

// alter takes a step before a change to a subject, if another thread could use that too.
func (c *common) alter(verb string, s ipc.Subject) {
	if c.thread == nil {
		return
	}
	if t := ipc.Current(); !t.IsAlone() {
		t.Alter(verb, s)
		t.Park()
	}
}

// consult takes a step before a look at a subject, unless the thread is the one that would change it.
func (c *common) consult(verb string, s ipc.Subject) {
	if c.thread == nil {
		return
	}
	// If a change can come before a second look, it can come before the first.
	if t := ipc.Current(); t != c.thread && !t.HasJustConsulted(verb, s) {
		t.Consult(verb, s)
		t.Park()
	}
}

func (c *common) Cleanup(f func()) {
	c.alter("add cleanup to", c.state)
	c.cleanups = append(c.cleanups, f)
	hook.Release(unsafe.Pointer(&c.cleanups))
}

// cleanUp cancels the context, and calls the cleanups, the last one first.
func (c *common) cleanUp() {
	c.alter("clean up", c.state)
	hook.Acquire(unsafe.Pointer(&c.cleanups))
	mustCancel := c.usesContext && !c.cleaning
	if c.cleaning = true; len(c.cleanups) == 0 {
		if mustCancel {
			c.cancel()
		}
		return
	}
	last := len(c.cleanups) - 1
	f := c.cleanups[last]
	if c.cleanups = c.cleanups[:last]; mustCancel {
		c.cancel()
	}
	defer func() {
		if !ipc.Panicking() {
			c.cleanUp() // even after a Goexit
		}
	}()
	f()
}

// Context returns a context that is cancelled before the cleanups. That costs no step unless it has been asked for.
func (c *common) Context() context.Context {
	c.consult("context of", c.state)
	if c.cleaning {
		c.cancel()
	}
	c.usesContext = true
	return c.context
}

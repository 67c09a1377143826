//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/ipc"
)

// Main returns the program as the kernel runs it. args[0] is its name. With
// nil it gets the arguments of its process, as a program that is installed for exec must.
func (p *Program) Main(args []string) ipc.Program {
	passArguments := func(t *thread) { t.passArguments(args) }
	return func(main *ipc.Thread) ipc.Body {
		t := newThread(p.startProcess, p.main, C.VS_STACK_DEFAULT)
		t.routine, t.finish = p.main, passArguments
		t.settle(newProcess(p, main.Kernel(), C.vs_memory_new()), main, 0)
		return t
	}
}

func (t *thread) passArguments(args []string) {
	process := t.model.Process()
	if len(args) > 0 {
		t.process.name = args[0]
	} else if path, installed := process.Program(); !installed {
		t.process.name = path
	}
	if args == nil {
		args = process.Arguments()
	}
	channel.length = C.VS_DATA_SIZE
	text := data[byte]()[:0]
	for _, list := range [...][]string{args, process.Environment()} {
		for _, s := range list {
			text = append(append(text, s...), 0)
		}
	}
	if len(text) > C.VS_DATA_SIZE {
		t.refuse(fmt.Sprintf("the program's arguments and environment are past the limit of %d bytes", C.VS_DATA_SIZE))
		return
	}
	channel.length = C.int64_t(len(text))
	replyArgs(len(args), len(process.Environment()), t.heapInspection())
}

func init() {
	onStep("exec", (*thread).exec, nil)
	onCall("check_absent", (*thread).checkAbsent)
}

// exec gets the path, the arguments and the environment, each with its final zero.
// A program that the command line names has no file in the model, and can still run itself.
func (t *thread) exec() {
	all := strings.Split(string(sent()), "\x00")
	path, args, env := all[0], all[1:1+arg(0)], slices.Clip(all[1+arg(0):len(all)-1])
	if p := t.process; path == "/proc/self/exe" || path == p.name && path != "" {
		t.model.ExecProgram(p.name, p.program.Main(nil), args, env)
	} else {
		t.model.Exec(path, args, env)
	}
}

// checkAbsent returns 1 if the host has a program that the model lacks, for which ENOENT would be a guess.
func (t *thread) checkAbsent() int64 {
	if path := text(); filepath.IsAbs(path) {
		if _, err := exec.LookPath(path); err == nil {
			return 1
		}
	}
	return 0
}

package ipc

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NameByReceiver is the name for the next object, if that stands for a value of package sync or atomic: the
// receiver in the source of a call of its methods, such as s.mu. It is looked up only for a trace.
func (k *Kernel) NameByReceiver() Name {
	return Name{Memory: (*receivers)(k), Address: uint64(len(k.objects))}
}

// receivers is a memory whose addresses are positions among the kernel's objects.
type receivers Kernel

func (*receivers) Peek(uint64, int) uint64 { return 0 }

func (r *receivers) Name(position uint64) string {
	o := r.objects[position]
	for _, t := range r.threads.inUse() {
		b, ok := t.body.(*goBody)
		if !ok || t.call.Object != o.number {
			continue
		}
		var method string
		var caller runtime.Frame
		b.onStack(func() { method, caller = callOfSync() })
		if receiver := receiverAt(caller, method); receiver != "" {
			o.name.Text = r.unique(receiver)
			break
		}
	}
	return o.name.Text
}

func (r *receivers) unique(receiver string) string {
	name := receiver
	for n := 2; slices.ContainsFunc(r.objects, func(o *object) bool { return o.name.Text == name }); n++ {
		name = fmt.Sprintf("%s#%d", receiver, n)
	}
	return name
}

// callOfSync finds the innermost call of the stand-in for package sync on this goroutine's stack.
func callOfSync() (method string, caller runtime.Frame) {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for more := true; more; {
		caller, more = frames.Next()
		if strings.HasPrefix(caller.Function, module+"/") && (strings.Contains(caller.Function, "/standin/sync.") || strings.Contains(caller.Function, "/standin/atomic.")) {
			method = path.Ext(caller.Function)
		} else if method != "" {
			return method, caller
		}
	}
	return "", runtime.Frame{}
}

// LibraryCallsSync reports whether it is the standard library that has called the stand-in for package sync.
func LibraryCallsSync() bool {
	_, caller := callOfSync()
	return strings.HasPrefix(caller.File, standardLibrary) && !strings.HasPrefix(caller.Function, module+"/")
}

// receiverAt reads the receiver of a method, such as ".Lock", from a frame's line.
func receiverAt(frame runtime.Frame, method string) string {
	source, err := os.ReadFile(frame.File)
	lines := strings.Split(string(source), "\n")
	if err != nil || frame.Line < 1 || frame.Line > len(lines) {
		return ""
	}
	receiver := receiverIn(lines[frame.Line-1], method)
	if receiver != "" && strings.HasPrefix(frame.File, standardLibrary) {
		return path.Base(path.Dir(frame.File)) + "'s " + receiver
	}
	return receiver
}

// receiverIn returns "" unless all the line's calls of the method have one receiver.
func receiverIn(line, method string) (receiver string) {
	for {
		at := strings.LastIndex(line, method+"(")
		if at < 0 {
			return receiver
		}
		argument := line[at+len(method)+1:]
		line = line[:at]
		operand := lastOperand(line)
		if operand == "atomic" { // whose functions take the variable first
			operand = firstArgument(argument)
		}
		if operand == "" || receiver != "" && operand != receiver {
			return ""
		}
		receiver = operand
	}
}

// firstArgument returns the beginning of a list of arguments, without a leading &.
func firstArgument(text string) string {
	depth := 0
	for at, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case depth == 0 && (r == ',' || r == ')'):
			return strings.TrimPrefix(text[:at], "&")
		case r == ')' || r == ']':
			depth--
		}
	}
	return ""
}

// lastOperand returns the names, selections, calls and indexes with which the text ends.
func lastOperand(text string) string {
	from := len(text)
	for depth := 0; from > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:from])
		switch {
		case r == ')' || r == ']':
			depth++
		case depth > 0 && (r == '(' || r == '['):
			depth--
		case depth == 0 && r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r):
			return text[from:]
		}
		from -= size
	}
	return text
}

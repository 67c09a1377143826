package ipc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// An inspector is an object that can say what it holds. It leaves the name
// empty if that is the object's own.
type inspector interface {
	inspect(k *Kernel, part int32) (name, text string)
}

// Inspect tells what the object of a resource now holds.
func (k *Kernel) Inspect(r scheduler.Resource) scheduler.Content {
	var name, text string
	switch variable, isVariable := k.variables[r]; {
	case isVariable:
		name, text = variable.name(k), variable.format(variable.current())
	case r == clockResource:
		name, text = "clock", k.clock.now.String()
	case r.Object == 0 && r.Part == processTable:
		name, text = k.threads.all[r.Index].process.inspect(k)
	case r.Object >= firstHosted:
		if i := slices.IndexFunc(k.fs().hosted, func(n *inode) bool { return n.number == r.Object }); i >= 0 {
			name, text = k.files.hosted[i].inspect(k, r.Part)
		}
	case r.Object >= firstInitial:
		name, text = k.fs().initial[r.Object-firstInitial].inspect(k, r.Part)
	case r.Object > 0:
		if o, ok := k.objects[r.Object-1].self.(inspector); ok {
			name, text = o.inspect(k, r.Part)
		}
		if name == "" && text != "" {
			name = k.objectName(r.Object)
		}
	}
	return scheduler.Content{Object: name, Text: text}
}

// listSome puts the first of some things into words.
func listSome[T any](things []T, word func(T) string) string {
	const most = 12
	var words []string
	for _, thing := range things[:min(len(things), most)] {
		words = append(words, word(thing))
	}
	if len(things) > most {
		words = append(words, fmt.Sprintf("and %d more", len(things)-most))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func (p *Process) inspect(k *Kernel) (name, text string) {
	var open []int
	for number, s := range p.descriptors().slots {
		if s.reference != nil && !s.isConsole() {
			open = append(open, number)
		}
	}
	return "descriptors of " + p.main.Name(), listSome(open, func(number int) string {
		return fmt.Sprintf("%d: %s", number, p.table.slots[number].description.channel.label(k))
	})
}

func (m *Mutex) inspect(*Kernel, int32) (name, text string) {
	if m.owner == nil {
		return "", "free"
	}
	return "", "held by " + m.owner.Name()
}

func (c *Cond) inspect(*Kernel, int32) (name, text string) {
	return "", fmt.Sprint(len(c.waiters), " waiting")
}

func (s *Semaphore) inspect(*Kernel, int32) (name, text string) {
	return "", fmt.Sprint(s.value())
}

func (q *Queue) inspect(*Kernel, int32) (name, text string) {
	return "", listSome(q.waiting, func(i int32) string { return q.format(q.messages[i].Message) })
}

func (s *stream) inspect(k *Kernel, _ int32) (name, text string) {
	// A socket is called by its peer.
	if from, to := s.reader.channel.label(k), s.writer.channel.label(k); from != to {
		name = from + " to " + to
	}
	if text = formatBytes(s.data[:min(len(s.data), 2*shown)]); s.shut || s.writer.isClosed() {
		text += ", then the end"
	}
	return name, text
}

func (n *inode) inspect(_ *Kernel, part int32) (name, text string) {
	switch {
	case part == inodeLocks:
		return "lock on " + n.path, n.lockHolders()
	case part == inodeRecords:
		return "locks on " + n.path, listSome(n.records, func(l recordLock) string { return l.String() + " of " + l.owner.main.Name() })
	case n.is(TypeDirectory):
		return n.path, listSome(slices.Sorted(maps.Keys(n.entries)), func(name string) string { return name })
	case n.program != nil:
		return n.path, "a program"
	}
	// The whole of a small file is worth more than the start of it.
	const most = 2000
	text = fmt.Sprintf("%q", n.data[:min(len(n.data), most)])
	if len(n.data) > most {
		text += "..."
	}
	return n.path, text
}

// A lock lapses when its description is closed, which does not touch the file.
func (f *openFile) inspect(k *Kernel, _ int32) (name, text string) {
	if len(f.node.locks) == 0 {
		return "", ""
	}
	return f.node.inspect(k, inodeLocks)
}

func (n *inode) lockHolders() string {
	text := "free"
	for _, l := range n.locks {
		if d := l.holder.description; !d.isClosed() {
			text = strings.TrimPrefix(text+", held by "+d.first.holder.main.Name(), "free, ")
		}
	}
	return text
}

package queue

import (
	"reflect"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
)

// A gob describes an interface's concrete type only once, so later messages would not stand alone.
func TestMessagesHaveNoInterfaces(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(typ reflect.Type, path string)
	visit = func(typ reflect.Type, path string) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		switch typ.Kind() {
		case reflect.Interface:
			t.Errorf("%s is an interface", path)
		case reflect.Map:
			visit(typ.Key(), path)
			visit(typ.Elem(), path)
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(typ.Elem(), path)
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.IsExported() {
					visit(field.Type, path+"."+field.Name)
				}
			}
		}
	}
	visit(reflect.TypeFor[batch.Task](), "Task")
	visit(reflect.TypeFor[batch.Reply](), "Reply")
}

func TestMessagesStandAlone(t *testing.T) {
	type other struct{ Job string } // has another preamble
	var sender, receiver codec[batch.Task]
	var otherSender codec[other]
	first, _ := sender.encode(&batch.Task{Job: "1", Part: "p"})
	second, _ := sender.encode(&batch.Task{Job: "2"})
	third, _ := otherSender.encode(&other{Job: "3"})
	for _, c := range []struct {
		message []byte
		want    string
	}{{second, "2"}, {third, "3"}, {first, "1p"}, {second, "2"}} {
		for _, cut := range []int{0, 5, len(c.message) - 1} {
			if _, err := receiver.decode(c.message[:cut]); err == nil {
				t.Errorf("%d bytes of a message were read", cut)
			}
		}
		if task, err := receiver.decode(c.message); err != nil || task.Job+task.Part != c.want {
			t.Errorf("got %q (%v), want %q", task.Job+task.Part, err, c.want)
		}
	}
}

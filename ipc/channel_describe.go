package ipc

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

func nameStep(step *scheduler.Step, name string) { step.Object = cmp.Or(name, step.Object) }

func (s *selection) caseName(i int) string {
	c := &s.cases[i]
	if c.Channel == nil {
		return strings.TrimSpace(c.Name + " (nil)")
	}
	if c.Name != "" {
		return c.Name
	}
	return s.kernel.objectName(c.Channel.number)
}

func (s *selection) caseNames(wanted func(i int) bool) string {
	var names []string
	for i := range s.cases {
		if wanted(i) {
			names = append(names, s.caseName(i))
		}
	}
	return strings.Join(names, ", ")
}

func (s *selection) describe(t *Thread, alternative int, step *scheduler.Step) {
	step.Object = s.caseNames(func(int) bool { return true })
	if alternative < 0 {
		return
	}
	how, i := s.split(alternative)
	switch {
	case how == announcing:
		step.Object, step.Value = s.caseNames(s.announcesAt), "looks for a receiver"
		for i := range s.cases {
			if s.plain && s.announcesAt(i) && s.cases[i].Channel.closed {
				step.Value = "closed"
			}
		}
	case i == len(s.cases):
		step.Value = "default"
	default:
		if step.Object, step.Value = s.caseName(i), s.foresee(how, i); t.call.Op == "select" {
			step.Value = strings.TrimSpace(s.cases[i].verb() + " " + step.Value)
		}
	}
}

// foresee puts into words what a case would send or receive.
func (s *selection) foresee(how, i int) string {
	switch c := s.cases[i].Channel; {
	case how == resuming && s.closed, how != resuming && c.closed && (s.cases[i].Sends || c.capacity == 0 || c.buffered() == 0):
		return "closed"
	case s.cases[i].Sends:
		return formatSent(s.cases[i].Value)
	case how == resuming:
		return formatSent(s.value)
	case c.timer.exists:
		return "due at " + min(c.timer.stale, c.timer.deadline).String()
	case c.capacity == 0:
		sender := s.announcer(how, c)
		return formatSent(sender.cases[sender.index].Value)
	default:
		return formatSent(c.letters[c.first].value)
	}
}

func (c *Channel) inspect(*Kernel, int32) (name, text string) {
	switch {
	case c.timer.exists && c.timer.deadline == Never:
		return "", "not running"
	case c.timer.exists:
		return "", "due at " + c.timer.deadline.String()
	case c.capacity > 0:
		text = listSome(c.letters[c.first:], func(l letter) string { return cmp.Or(formatSent(l.value), "{}") })
	case !c.closed:
		return "", "open"
	}
	if c.closed {
		text += " closed"
	}
	return "", strings.TrimSpace(text)
}

// formatSent shows a value without calling its methods, or following a pointer to what may change.
func formatSent(value any) string {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Struct && v.NumField() == 0 {
		return ""
	}
	text := formatPlainly(v, 2)
	if len(text) > shown {
		return strings.ToValidUTF8(text[:shown], "") + "..."
	}
	return text
}

func formatPlainly(v reflect.Value, depth int) string {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return "nil"
	case v.Type() == reflect.TypeFor[time.Duration]():
		return time.Duration(v.Int()).String()
	case v.Type() == reflect.TypeFor[time.Time]() && v.CanInterface():
		return v.Interface().(time.Time).UTC().Format("15:04:05.999999")
	case kind == reflect.Bool:
		return fmt.Sprint(v.Bool())
	case v.CanInt():
		return fmt.Sprint(v.Int())
	case v.CanUint():
		return fmt.Sprint(v.Uint())
	case v.CanFloat():
		return fmt.Sprint(v.Float())
	case kind == reflect.String:
		return formatValue(v.String())
	case kind == reflect.Interface:
		return formatPlainly(v.Elem(), depth)
	case kind == reflect.Struct && depth > 0:
		fields := make([]string, v.NumField())
		for i := range fields {
			fields[i] = formatPlainly(v.Field(i), depth-1)
		}
		return "{" + strings.Join(fields, " ") + "}"
	case kind == reflect.Slice:
		return fmt.Sprintf("%v of %d", v.Type(), v.Len())
	case (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Chan || kind == reflect.Func) && v.IsNil():
		return "nil"
	}
	return v.Type().String()
}

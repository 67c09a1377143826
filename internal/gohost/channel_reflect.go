package gohost

import (
	"reflect"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
)

// Where the arguments are wrong the real function is called, to panic in its own words.
func init() {
	hook.Divert("reflect.Select", reflectSelect)
	hook.Divert("reflect.Value.Send", func(v, x reflect.Value) { reflectSend(v, x, true) })
	hook.Divert("reflect.Value.TrySend", func(v, x reflect.Value) bool { return reflectSend(v, x, false) })
	hook.Divert("reflect.Value.Recv", func(v reflect.Value) (reflect.Value, bool) { return reflectReceive(v, true) })
	hook.Divert("reflect.Value.TryRecv", func(v reflect.Value) (reflect.Value, bool) { return reflectReceive(v, false) })
	hook.Divert("reflect.Value.Close", reflectClose)
	hook.DivertSettled("reflect.Value.Len", reflectLen)
}

// allows reports whether a value is a channel that reflect would let a program use in a direction.
func allows(v reflect.Value, direction reflect.ChanDir) bool {
	return v.Kind() == reflect.Chan && v.CanInterface() && v.Type().ChanDir()&direction != 0
}

func reflectedChannel(v reflect.Value) lang.Channel {
	address := v.UnsafePointer()
	both := reflect.NewAt(reflect.ChanOf(reflect.BothDir, v.Type().Elem()), unsafe.Pointer(&address))
	return lang.Channel{Address: address, Real: both.Elem().Interface(), Name: v.Type().String()}
}

// element returns a value as one of a channel's elements, and panics if it cannot be.
func element(channel, x reflect.Value) reflect.Value {
	e := reflect.New(channel.Type().Elem()).Elem()
	e.Set(x)
	return e.Convert(e.Type()) // which is not addressable
}

func sendCase(v, x reflect.Value) lang.Case {
	return lang.Case{Channel: reflectedChannel(v), Value: element(v, x).Interface(), Sends: true}
}

func receivedFrom(v reflect.Value, value any) reflect.Value {
	if value == nil {
		return reflect.Zero(v.Type().Elem())
	}
	return element(v, reflect.ValueOf(value))
}

func reflectSend(v, x reflect.Value, waits bool) bool {
	if !allows(v, reflect.SendDir) {
		hook.Bypass()
		return v.TrySend(x)
	}
	chosen, _, _ := channels{}.Select([]lang.Case{sendCase(v, x)}, waits)
	return chosen == 0
}

func reflectReceive(v reflect.Value, waits bool) (reflect.Value, bool) {
	if !allows(v, reflect.RecvDir) {
		hook.Bypass()
		return v.TryRecv()
	}
	chosen, value, ok := channels{}.Select([]lang.Case{{Channel: reflectedChannel(v)}}, waits)
	if chosen < 0 {
		return reflect.Value{}, false
	}
	return receivedFrom(v, value), ok
}

func reflectClose(v reflect.Value) {
	if !allows(v, reflect.SendDir) {
		hook.Bypass()
		v.Close()
	}
	channels{}.Close(reflectedChannel(v))
}

// reflectLen is called only for a channel.
func reflectLen(v reflect.Value) int { return channels{}.Len(reflectedChannel(v)) }

func reflectSelect(given []reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	cases, fallback := make([]lang.Case, len(given)), -1
	for i, c := range given {
		switch {
		case c.Dir == reflect.SelectDefault && fallback < 0 && !c.Chan.IsValid() && !c.Send.IsValid():
			fallback = i
		case c.Dir == reflect.SelectSend && !c.Chan.IsValid(), c.Dir == reflect.SelectRecv && !c.Chan.IsValid() && !c.Send.IsValid():
		case c.Dir == reflect.SelectSend && allows(c.Chan, reflect.SendDir) && c.Send.IsValid():
			cases[i] = sendCase(c.Chan, c.Send)
		case c.Dir == reflect.SelectRecv && allows(c.Chan, reflect.RecvDir) && !c.Send.IsValid():
			cases[i].Channel = reflectedChannel(c.Chan)
		default:
			hook.Bypass()
			return reflect.Select(given)
		}
	}
	chosen, value, ok := channels{}.Select(cases, fallback < 0)
	switch {
	case chosen < 0:
		return fallback, reflect.Value{}, false
	case given[chosen].Dir == reflect.SelectSend:
		return chosen, reflect.Value{}, false
	}
	return chosen, receivedFrom(given[chosen].Chan, value), ok
}

package gohost

import (
	"bufio"
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	syncmodel "github.com/vscheck/vscheck/internal/standin/sync/model"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The buffers in the items of a pool, for the detector residual.

// A bufferName tells a buffer by its item, and the fields that lead to it.
type bufferName struct {
	item unsafe.Pointer
	path string
}

// Made keeps what a new item's buffers hold. That is the same for every user, and so never stale.
func (syncs) Made(state *syncmodel.Pool, item any) {
	if !ipc.Current().Kernel().Detects(scheduler.Residual) {
		return
	}
	if p := pools.at(unsafe.Pointer(state)); p.list != nil {
		if p.asMade == nil {
			p.asMade = map[bufferName][]byte{}
		}
		visitBuffers(item, func(at bufferName, buffer []byte, _ bool) { p.asMade[at] = slices.Clone(buffer) })
	}
}

// leftoversOf returns what an item still holds. A field may be a slice of memory that is in
// use elsewhere, so it counts only if New filled it in, or if it has been emptied for the next user.
func (p *pool) leftoversOf(t *ipc.Thread, item any) (l ipc.Leftovers) {
	visitBuffers(item, func(at bufferName, buffer []byte, owned bool) {
		if asMade, made := p.asMade[at]; owned || made {
			l.Add(t, buffer, asMade)
		}
	})
	return l
}

// visitBuffers visits an item's bytes, each buffer up to its capacity, and tells whether it is sure to be the item's own.
func visitBuffers(item any, visit func(at bufferName, buffer []byte, owned bool)) {
	top := reflect.ValueOf(item)
	if kind := top.Kind(); kind != reflect.Pointer && kind != reflect.Slice || top.IsNil() {
		return
	}
	var walk func(v reflect.Value, path string, owned bool)
	walk = func(v reflect.Value, path string, owned bool) {
		at := bufferName{top.UnsafePointer(), path}
		switch kind := v.Kind(); {
		case kind == reflect.Slice && holdsBytes(v.Type()) && v.Cap() > 0:
			visit(at, unsafe.Slice((*byte)(v.UnsafePointer()), v.Cap()), owned || v.Len() == 0)
		case kind == reflect.Array && holdsBytes(v.Type()):
			visit(at, unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Len()), owned)
		case kind == reflect.Pointer && !v.IsNil() && isBuffer(v.Type().Elem()):
			walk(v.Elem(), path+"*", false)
		case kind == reflect.Struct && v.Type() != reflect.TypeFor[strings.Builder](): // whose bytes are those of strings
			for i := range v.NumField() {
				field := v.Field(i)
				inPlace := field.Kind() != reflect.Slice || v.Type() == reflect.TypeFor[bytes.Buffer]()
				walk(field, path+"."+strconv.Itoa(i), owned && inPlace)
			}
		}
	}
	walk(reflect.Indirect(top), "", true)
}

func holdsBytes(t reflect.Type) bool { return t.Elem().Kind() == reflect.Uint8 }

// isBuffer picks out what a field's pointer is followed to.
func isBuffer(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[bytes.Buffer](), reflect.TypeFor[bufio.Reader](), reflect.TypeFor[bufio.Writer]():
		return true
	}
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && holdsBytes(t)
}

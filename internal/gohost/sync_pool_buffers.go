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
		for _, b := range buffersOf(item) {
			p.asMade[b.name] = slices.Clone(b.bytes)
		}
	}
}

// leftoversOf returns what an item still holds. A field may be a slice of memory that is in use elsewhere,
// so it is the item's own only if New filled it in, or if it has been emptied for the next user.
func (p *pool) leftoversOf(t *ipc.Thread, item any) (l ipc.Leftovers) {
	buffers := buffersOf(item)
	for _, b := range buffers {
		switch asMade, made := p.asMade[b.name]; {
		case !b.isText && (b.owned || made):
			l.Add(t, b.bytes, asMade)
		case b.isText, b.field.Kind() == reflect.Slice && !slices.ContainsFunc(buffers, b.isViewOf): // a copy would be a view no longer
			l.AddBorrowed(t, b.bytes, b.replace)
		}
	}
	return l
}

// An itemBuffer is a string, or an array or a slice up to its capacity.
type itemBuffer struct {
	name   bufferName
	field  reflect.Value
	bytes  []byte
	owned  bool // it is sure to be the item's own
	isText bool // strings have these bytes
}

func (b itemBuffer) isViewOf(other itemBuffer) bool {
	start, otherStart := uintptr(unsafe.Pointer(&b.bytes[0])), uintptr(unsafe.Pointer(&other.bytes[0]))
	return b.name != other.name && start < otherStart+uintptr(len(other.bytes)) && otherStart < start+uintptr(len(b.bytes))
}

// replace gives the field other memory of the same size.
func (b itemBuffer) replace(bytes []byte) {
	if at := b.field.Addr().UnsafePointer(); b.field.Kind() == reflect.String {
		*(*string)(at) = unsafe.String(&bytes[0], len(bytes))
	} else {
		*(*[]byte)(at) = bytes[:min(b.field.Len(), len(bytes)):len(bytes)]
	}
}

// buffersOf leaves out the empty ones.
func buffersOf(item any) (buffers []itemBuffer) {
	top := reflect.ValueOf(item)
	if kind := top.Kind(); kind != reflect.Pointer && kind != reflect.Slice || top.IsNil() {
		return nil
	}
	var walk func(v reflect.Value, path string, owned, isText bool)
	walk = func(v reflect.Value, path string, owned, isText bool) {
		add := func(start unsafe.Pointer, size int, owned, isText bool) {
			if size > 0 {
				buffers = append(buffers, itemBuffer{bufferName{top.UnsafePointer(), path}, v, unsafe.Slice((*byte)(start), size), owned, isText})
			}
		}
		switch kind := v.Kind(); {
		case kind == reflect.String:
			add(v.UnsafePointer(), v.Len(), false, true)
		case kind == reflect.Slice && holdsBytes(v.Type()):
			add(v.UnsafePointer(), v.Cap(), owned || v.Len() == 0, isText)
		case kind == reflect.Array && holdsBytes(v.Type()):
			add(v.Addr().UnsafePointer(), v.Len(), owned, false)
		case kind == reflect.Pointer && !v.IsNil() && isBuffer(v.Type().Elem()):
			walk(v.Elem(), path+"*", false, false)
		case kind == reflect.Struct:
			for i := range v.NumField() {
				field := v.Field(i)
				inPlace := field.Kind() != reflect.Slice || v.Type() == reflect.TypeFor[bytes.Buffer]()
				walk(field, path+"."+strconv.Itoa(i), owned && inPlace, v.Type() == reflect.TypeFor[strings.Builder]())
			}
		}
	}
	walk(reflect.Indirect(top), "", true, false)
	return buffers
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

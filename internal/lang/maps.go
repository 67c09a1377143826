package lang

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang/turns"
)

// A map is ranged over in the order of its keys. Addresses differ from one
// execution to the next, so keys that may hold one go in the order of their insertion.

const assumeMapOrder = "one map order"

// A MapRange is the state of a range over a map.
type MapRange[K comparable, V any] struct {
	m     map[K]V
	keys  []K
	nans  []V // the values of the keys that equal nothing, which come last
	nan   K
	key   K
	value V
}

// RangeMap begins a range over a map. Entries that are added meanwhile are left out, as Go allows.
func RangeMap[K comparable, V any](m map[K]V) *MapRange[K, V] {
	r := &MapRange[K, V]{m: m, keys: make([]K, 0, len(m))}
	for key, value := range m {
		if same := key; key == same {
			r.keys = append(r.keys, key)
		} else {
			r.nan, r.nans = key, append(r.nans, value)
		}
	}
	if len(r.keys) < 2 {
		return r
	}
	switch keys := any(r.keys).(type) {
	case []string:
		slices.Sort(keys)
	case []int:
		slices.Sort(keys)
	default:
		values := make([]reflect.Value, len(r.keys))
		for i, key := range r.keys {
			values[i] = reflect.ValueOf(&key).Elem()
		}
		SortKeys(reflect.ValueOf(m), values)
		for i, value := range values {
			r.keys[i] = *value.Addr().Interface().(*K)
		}
	}
	noteMapOrder()
	return r
}

func noteMapOrder() {
	if hook.IsThread() {
		Threads.Assume(assumeMapOrder)
	}
}

// Next reports whether there is another iteration.
func (r *MapRange[K, V]) Next() (ok bool) {
	for !ok && len(r.keys) > 0 {
		r.key, r.keys = r.keys[0], r.keys[1:]
		r.value, ok = r.m[r.key]
	}
	if !ok && len(r.nans) > 0 && r.hasNaN() {
		r.key, r.value, r.nans, ok = r.nan, r.nans[0], r.nans[1:], true
	}
	return ok
}

// hasNaN reports whether those keys are still there. Only clear removes them.
func (r *MapRange[K, V]) hasNaN() bool {
	for key := range r.m {
		if same := key; key != same {
			return true
		}
	}
	return false
}

// Key is the iteration's key.
func (r *MapRange[K, V]) Key() K { return r.key }

// Value is the iteration's value.
func (r *MapRange[K, V]) Value() V { return r.value }

// Range declares the variables that all iterations share, before Go 1.22.
func (r *MapRange[K, V]) Range() (_ *MapRange[K, V], key K, value V) { return r, key, value }

// Range declares the variable that all iterations share, before Go 1.22.
func (r *ChannelRange[T]) Range() (_ *ChannelRange[T], value T, _ struct{}) {
	return r, value, struct{}{}
}

// fresh lists the insertions of this execution, or of the package that is being initialised.
var fresh []turns.Insertion

// Key notes that a key is about to be stored in a map, which is nil if it is not at hand.
//
//go:norace
func Key[K any](m any, key K) K {
	if hook.Alone() {
		insert(nil, key)
		if m != nil {
			insert(reflect.ValueOf(m).UnsafePointer(), key)
		}
	}
	return key
}

//go:norace
func insert(m unsafe.Pointer, key any) {
	if i := (turns.Insertion{Map: m, Key: key}); turns.Take(i) {
		fresh = append(fresh, i)
	}
}

// SortKeys puts keys of a map in the order of a range.
func SortKeys(m reflect.Value, keys []reflect.Value) {
	if len(keys) > 1 {
		slices.SortFunc(keys, KeyOrder(m, keys[0]))
	}
}

// KeyOrder returns the comparison for that, given any of the keys.
func KeyOrder(m, sample reflect.Value) func(a, b reflect.Value) int {
	noteMapOrder()
	byInsertion := hook.Alone() && MayHoldAddress(m.Type().Key()) && sample.CanInterface()
	turn := func(key reflect.Value) uint64 {
		if !byInsertion {
			return 0
		}
		return cmp.Or(turns.Of(turns.Insertion{Map: m.UnsafePointer(), Key: key.Interface()}), turns.Of(turns.Insertion{Key: key.Interface()}))
	}
	return func(a, b reflect.Value) int {
		if order := cmp.Compare(turn(a), turn(b)); order != 0 {
			return order
		}
		return compare(a, b)
	}
}

// MayHoldAddress reports whether keys of a type go in the order of their insertion.
func MayHoldAddress(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Chan, reflect.UnsafePointer, reflect.Interface, reflect.Uintptr:
		return true
	case reflect.Array:
		return MayHoldAddress(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if MayHoldAddress(t.Field(i).Type) {
				return true
			}
		}
	}
	return false
}

// compare orders two keys of one type.
func compare(a, b reflect.Value) (order int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		return cmp.Or(cmp.Compare(real(a.Complex()), real(b.Complex())), cmp.Compare(imag(a.Complex()), imag(b.Complex())))
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return compareBools(a.Bool(), b.Bool())
	case kind == reflect.Array:
		for i := 0; i < a.Len() && order == 0; i++ {
			order = compare(a.Index(i), b.Index(i))
		}
	case kind == reflect.Struct:
		for i := 0; i < a.NumField() && order == 0; i++ {
			order = compare(a.Field(i), b.Field(i))
		}
	case kind != reflect.Interface:
		return cmp.Compare(a.Pointer(), b.Pointer())
	case a.IsNil() || b.IsNil():
		return compareBools(!a.IsNil(), !b.IsNil())
	case a.Elem().Type() != b.Elem().Type():
		return cmp.Compare(a.Elem().Type().String(), b.Elem().Type().String())
	default:
		return compare(a.Elem(), b.Elem())
	}
	return order
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

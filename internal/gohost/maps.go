package gohost

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
)

func init() {
	hook.DivertSettled("reflect.Value.MapKeys", mapKeys)
	hook.DivertSettled("reflect.Value.MapRange", mapRange)
	hook.DivertSettled("reflect.MapIter.Reset", resetIterator)
	hook.DivertSettled("reflect.MapIter.Next", advanceIterator)
}

// mapKeys gives the keys in the order of a range.
func mapKeys(m reflect.Value) []reflect.Value {
	hook.Bypass()
	keys := m.MapKeys()
	lang.SortKeys(m, keys)
	return keys
}

// An iteration takes a [reflect.MapIter] through its map in the order of a range.
type iteration struct {
	m      reflect.Value // invalid if the real order will do
	places []place       // that are left, once it has begun
	end    reflect.MapIter
}

// A place is a copy of the iterator, as it is at a key.
type place struct {
	key      reflect.Value
	iterator reflect.MapIter
}

var iterations = newTable[iteration](nil)

func mapRange(m reflect.Value) *reflect.MapIter {
	hook.Bypass()
	iterator := m.MapRange()
	if m.Len() > 1 {
		iterations.at(unsafe.Pointer(iterator)).m = m
	}
	return iterator
}

func resetIterator(iterator *reflect.MapIter, m reflect.Value) {
	hook.Bypass()
	iterator.Reset(m)
	*iterations.at(unsafe.Pointer(iterator)) = iteration{m: m}
}

func advanceIterator(iterator *reflect.MapIter) bool {
	next := func() bool { hook.Bypass(); return iterator.Next() }
	it := iterations.find(unsafe.Pointer(iterator))
	if it == nil || !it.m.IsValid() {
		return next()
	}
	if it.places == nil {
		for next() {
			it.places = append(it.places, place{iterator.Key(), *iterator})
		}
		if it.end = *iterator; len(it.places) > 1 {
			order := lang.KeyOrder(it.m, it.places[0].key)
			slices.SortFunc(it.places, func(a, b place) int { return order(a.key, b.key) })
		}
	}
	for len(it.places) > 0 {
		p := &it.places[0]
		// The key may have been deleted, unless it equals nothing.
		if it.places = it.places[1:]; it.m.MapIndex(p.key).IsValid() || !p.key.Equal(p.key) {
			*iterator = p.iterator
			return true
		}
	}
	*iterator, *it = it.end, iteration{}
	return false
}

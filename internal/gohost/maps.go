package gohost

import (
	"reflect"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
)

func init() { hook.DivertSettled("reflect.Value.MapKeys", mapKeys) }

// mapKeys gives the keys in the order of a range.
func mapKeys(m reflect.Value) []reflect.Value {
	hook.Bypass()
	keys := m.MapKeys()
	lang.SortKeys(m, keys)
	return keys
}

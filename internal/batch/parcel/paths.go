package parcel

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vscheck/vscheck/internal/batch"
)

// twoPaths are the worker's and the coordinator's for one file or folder.
type twoPaths struct{ here, there string }

// Restore gives the coordinator's paths to all the exported text that a pointer leads to: errors, targets,
// results, traces, attachments and ledgers. Slices and maps are replaced, and not written in.
func (o *Opened) Restore(pointer any) { o.move(pointer, false) }

// Localize is the inverse of [Opened.Restore], for a lot or a ledger that has come from the coordinator.
func (o *Opened) Localize(pointer any) { o.move(pointer, true) }

func (o *Opened) move(pointer any, inward bool) {
	m := mover{seen: map[any]bool{}}
	for _, p := range o.paths {
		if inward && p.there != "" {
			m.moves = append(m.moves, move{p.there, p.here})
		} else if !inward {
			m.moves = append(m.moves, move{p.here, p.there})
		}
	}
	if !slices.ContainsFunc(m.moves, func(m move) bool { return m.from != m.to }) {
		return
	}
	slices.SortStableFunc(m.moves, func(a, b move) int { return cmp.Compare(len(b.from), len(a.from)) })
	m.visit(reflect.ValueOf(pointer))
}

type move struct{ from, to string }

type mover struct {
	moves []move // the longest first
	seen  map[any]bool
}

func (m *mover) visit(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(m.text(v.String()))
	case reflect.Pointer:
		if !v.IsNil() && !m.seen[v.Interface()] {
			m.seen[v.Interface()] = true
			m.visit(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() || field.Kind() == reflect.Struct && v.Type().Field(i).Anonymous {
				m.visit(field)
			}
		}
		if outcome, ok := reflect.TypeAssert[batch.Outcome](v); ok {
			for name, data := range outcome.Attachments { // the map is a copy by now
				if utf8.Valid(data) {
					outcome.Attachments[name] = []byte(m.text(string(data)))
				}
			}
		}
	case reflect.Slice:
		if v.Len() == 0 || isNumber(v.Type().Elem()) {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			m.visit(v.Index(i))
		}
	case reflect.Map:
		if v.Len() > 0 {
			moved := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, value := range v.Seq2() {
				moved.SetMapIndex(m.copy(key), m.copy(value))
			}
			v.Set(moved)
		}
	}
}

func isNumber(t reflect.Type) bool { return t.Kind() <= reflect.Complex128 }

func (m *mover) copy(v reflect.Value) reflect.Value {
	moved := reflect.New(v.Type()).Elem()
	moved.Set(v)
	m.visit(moved)
	return moved
}

// text moves each path that begins with the whole of a folder's name.
func (m *mover) text(s string) string {
	if !slices.ContainsFunc(m.moves, func(m move) bool { return m.from != m.to && strings.Contains(s, m.from) }) {
		return s
	}
	var moved strings.Builder
	for i := 0; i < len(s); {
		found := -1
		if i == 0 || !inName(s[i-1]) || i > 1 && s[i-2] == '\\' { // as after \n in quoted text
			found = slices.IndexFunc(m.moves, func(m move) bool {
				rest, ok := strings.CutPrefix(s[i:], m.from)
				return ok && (rest == "" || !inName(rest[0]))
			})
		}
		if found < 0 {
			moved.WriteByte(s[i])
			i++
		} else {
			moved.WriteString(m.moves[found].to)
			i += len(m.moves[found].from)
		}
	}
	return moved.String()
}

func inName(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Package registry is one with which others register as they are initialised.
package registry

import "errors"

var (
	ErrMissing = errors.New("missing")
	Limit      = 3
	names      = map[string]*int{}
)

func Register(name string, counter *int) bool {
	if names[name] != nil {
		panic("registered twice: " + name)
	}
	names[name] = counter
	return true
}

func Count(name string) (int, error) {
	if names[name] == nil {
		return 0, ErrMissing
	}
	*names[name]++
	return *names[name], nil
}

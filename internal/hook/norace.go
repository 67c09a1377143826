//go:build !race || !vscheck_race

package hook

import "unsafe"

// Racing tells whether Go's race detector is built in, to judge the model's
// threads. Otherwise the rest of this file does nothing: see race.go.
const Racing = false

func Acquire(unsafe.Pointer) {}
func Release(unsafe.Pointer) {}
func Replace(unsafe.Pointer) {}
func Read(unsafe.Pointer)    {}
func Write(unsafe.Pointer)   {}
func ReadBytes([]byte)       {}
func WriteBytes([]byte)      {}
func Mute()                  {}
func Unmute()                {}
func Races() int             { return 0 }
func Privately(f func())     { f() }

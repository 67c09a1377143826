package gohost

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync"
	"github.com/vscheck/vscheck/ipc"
)

// What package os needs beyond system calls: the environment, the pid, temporary names, and the lock of a listing.

var (
	hostEnvironment = syscall.Environ()
	environment     []string // replaced, never changed
)

func init() {
	beginnings = append(beginnings, func() { environment = hostEnvironment })
	hook.DivertSettled("syscall.Getenv", getenv)
	hook.DivertSettled("syscall.Environ", func() []string { return slices.Clone(environment) })
	hook.Divert("syscall.Setenv", setenv)
	hook.Divert("syscall.Unsetenv", func(name string) error {
		changeLibrary("unsetenv", name)
		environment = environmentWithout(name)
		return nil
	})
	hook.Divert("syscall.Clearenv", func() {
		changeLibrary("clearenv", "")
		environment = nil
	})
	hook.Divert("syscall.Getpid", func() int { return ipc.Current().Process().PID() })
	hook.Divert("syscall.Getppid", func() int { return 1 })
	divertListing("ReadDir", (*os.File).ReadDir)
	divertListing("Readdir", (*os.File).Readdir)
	divertListing("Readdirnames", (*os.File).Readdirnames)
	hook.Divert("os.nextRandom", func() string { return strconv.FormatUint(uint64(ipc.Current().TemporaryName()), 10) })
}

var listers = newTable[sync.Mutex](nil)

// divertListing puts a lock of the model around the real one that such a method holds while it takes steps.
func divertListing[T any](name string, method func(*os.File, int) ([]T, error)) {
	hook.DivertSettled("os.File."+name, func(f *os.File, n int) ([]T, error) {
		listing := listers.at(unsafe.Pointer(f))
		listing.Lock()
		defer listing.Unlock()
		hook.Bypass()
		return method(f, n)
	})
}

func changeLibrary(verb, name string) {
	t := ipc.Current()
	t.ChangeLibrary(verb, name)
	t.Park()
}

func defines(variable, name string) bool {
	return len(variable) > len(name) && variable[len(name)] == '=' && strings.HasPrefix(variable, name)
}

func getenv(name string) (value string, found bool) {
	for _, variable := range environment {
		if defines(variable, name) {
			return variable[len(name)+1:], true
		}
	}
	return "", false
}

func setenv(name, value string) error {
	if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00") {
		return syscall.EINVAL
	}
	changeLibrary("setenv", name)
	if name == "GODEBUG" {
		ipc.Current().Kernel().Assume("a change of GODEBUG has no effect")
		ipc.Current().Kernel().Disregard("a change of GODEBUG")
	}
	environment = append(environmentWithout(name), name+"="+value)
	return nil
}

func environmentWithout(name string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(variable string) bool { return defines(variable, name) })
}

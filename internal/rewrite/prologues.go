package rewrite

import "fmt"

// prologues has, by a function's name, the code that it begins with, in which HOOK
// stands for package hook. They serve where a diversion cannot: the function's
// types have no name outside its package, its stack must not grow, or gohost should not import it.
var prologues = map[string]string{
	"math/rand/v2.runtimeSource.Uint64": "if HOOK.Unsettle() { return HOOK.Random() }",
	"hash/maphash.randUint64":           "if HOOK.Unsettle() { return HOOK.Random() }",
}

// conditions has what must hold of its receiver for a method to be diverted. The checker's
// own goroutines call these too often to have their stacks searched for the user's code each time.
var conditions = map[string]string{"reflect.Value.Len": "Kind() == Chan"}

func beginWith(prologue string, names ...string) {
	for _, name := range names {
		prologues[name] = prologue
	}
}

func forbid(reason string, names ...string) {
	beginWith(fmt.Sprintf("HOOK.Forbid(%q)", reason), names...)
}

func init() {
	// These ask the host for what does not change, mostly under a real lock.
	beginWith("defer HOOK.Consult()()",
		"time.LoadLocation", "mime.initMime", "crypto/x509.initSystemRoots", "os.Hostname", "os.Executable",
		"os/user.Current", "os/user.Lookup", "os/user.LookupId", "os/user.LookupGroup", "os/user.LookupGroupId", "os/user.User.GroupIds")
	forbid("starting a process, as package os/exec does, is not modelled", "os.StartProcess", "syscall.StartProcess")
	forbid("loading a plugin is not modelled", "plugin.Open")
}

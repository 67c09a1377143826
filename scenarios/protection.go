package scenarios

import (
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// At least one pair for each of the ten types of error in Bisbey and Hollingworth's
// "Protection Analysis: Final Report" (1978), in the order of its Appendix A.
func init() {
	toctou, residual := ipc.Inspection{Detect: []string{"toctou"}}, ipc.Inspection{Detect: []string{"residual"}}
	registerTwins(Scenario{
		Name: "protection/stop-process", Kind: scheduler.Toctou, Inspection: toctou,
		About: "consistency of data over time: a caller changes a process ID after the supervisor has checked it",
	}, "consistency of data over time: the supervisor checks and uses its own copy", stopProcess)
	registerTwins(Scenario{
		Name: "protection/mailbox", Kind: scheduler.Toctou, Inspection: ipc.Inspection{Adversary: "nobody"},
		About: "consistency of data over time: a user swaps a mailbox for a link after root has checked it",
	}, "consistency of data over time: the open file is compared with the one that was checked", mailDelivery)
	registerTwins(Scenario{
		Name: "protection/finger", Kind: scheduler.Assertion,
		About: "validation of operands: a user's name becomes part of a path as it is",
	}, "validation of operands: a name with a slash is refused", fingerService)
	registerTwins(Scenario{
		Name: "protection/login", Kind: scheduler.Residual, Inspection: residual,
		About: "residuals: a user's shell inherits a descriptor of the password file",
	}, "residuals: the descriptor is closed before the shell starts", loginShell)
	registerTwins(Scenario{
		Name: "protection/scratch-file", Kind: scheduler.Assertion,
		About: "naming: a user's file has the name that root is about to use in /tmp",
	}, "naming: the name is taken only if it is new", scratchFile)
	registerTwins(Scenario{
		Name: "protection/jail", Kind: scheduler.Residual, Inspection: residual,
		About: "domain: a server enters its jail, and its working directory stays outside",
	}, "domain: the server changes to its new root", anonymousJail)
	registerTwins(Scenario{
		Name: "protection/passwd", Kind: scheduler.Assertion,
		About: "serialization: a change of password undoes the locking of an account",
	}, "serialization: both programs hold a lock while they rewrite the file", passwordUpdates)
	registerTwins(Scenario{
		Name: "protection/deny-list", Kind: scheduler.Assertion, Inspection: ipc.Inspection{Faults: []string{"kill"}},
		About: "interrupted atomic operations: an editor is killed with a list of barred users half written",
	}, "interrupted atomic operations: a new list is renamed over the old", denyList)
	registerTwins(Scenario{
		Name: "protection/accounts", Kind: scheduler.Assertion,
		About: "exposed representations: a look-up hands out the stored record, with its password hash",
	}, "exposed representations: the reply is made of the public fields", accountLookup)
	registerTwins(Scenario{
		Name: "protection/spooler", Kind: scheduler.Deadlock,
		About: "queue management dependencies: a full ring of print jobs looks empty, and the spooler locks up",
	}, "queue management dependencies: a sender waits while the ring is full", printSpooler)
	registerTwins(Scenario{
		Name: "protection/cron", Kind: scheduler.Residual, Inspection: residual,
		About: "critical operator selection: seteuid stands where setuid should, so a user's job can become root",
	}, "critical operator selection: setuid gives root up for good", cronJob)
}

const (
	ordinaryUser = 1000
	shadowPath   = "/etc/shadow"
	rootsHash    = "$6$Zk3q"
)

// succeed is for a call that a program cannot go on without.
func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func succeeded[T any](value T, err error) T {
	succeed(err)
	return value
}

func writeShadow(lines string) {
	succeed(os.MkdirAll("/etc", 0o755))
	succeed(os.WriteFile(shadowPath, []byte("root:"+rootsHash+"\n"+lines), 0o600))
}

func joinOrdinaryGroup() {
	succeed(syscall.Setgroups(nil))
	succeed(syscall.Setgid(ordinaryUser))
}

func becomeOrdinary() {
	joinOrdinaryGroup()
	succeed(syscall.Setuid(ordinaryUser))
}

// forkOrdinary runs a process of a user without privileges.
func forkOrdinary(name string, main func()) *vs.Process {
	return vs.Fork(name, func() int {
		becomeOrdinary()
		main()
		return 0
	})
}

package crew

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// Tether makes sure that a command cannot outlive this process.
func Tether(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// volunteer has the kernel kill a worker, and not its supervisor, when memory runs out.
func volunteer(pid int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}

// resident returns the bytes of memory that a process holds, or 0 if that is not known.
func resident(pid int) int {
	var size, pages int
	statistics, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(statistics), &size, &pages)
	return pages * os.Getpagesize()
}

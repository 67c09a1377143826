package scenarios

import (
	"io"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
)

func init() {
	registerTwins(Scenario{
		Name: "faults/fail-open", Kind: scheduler.Assertion, Inspection: ipc.Inspection{Faults: []string{"short-read"}},
		About: "a gate reads its deny list with one read, so a short one lets a banned host in",
	}, "the gate reads to the end of the list, and admits nobody if it cannot", failOpen)
}

const denyListPath = "/etc/hosts.deny"

// isBanned is the gate's check.
func isBanned(host string, fixed bool) bool {
	file, err := os.Open(denyListPath)
	if err != nil {
		return true
	}
	defer file.Close()
	var list []byte
	if fixed {
		list, err = io.ReadAll(file)
	} else {
		page := make([]byte, 4096) // far more than the list has
		var n int
		n, err = file.Read(page)
		list = page[:n]
	}
	return err != nil || slices.Contains(strings.Fields(string(list)), host)
}

func failOpen(fixed bool) {
	const banned, welcome, admitted = "10.0.0.66", "10.0.0.7", "a welcome host is admitted"
	vs.MustReach(admitted)
	if err := os.WriteFile(denyListPath, []byte("10.0.0.13\n"+banned+"\n"), 0o644); err != nil {
		return
	}
	listener, err := net.Listen("tcp", ":2323")
	if err != nil {
		return
	}
	vs.Fork("gate", func() int {
		vs.Daemon()
		conn, err := listener.Accept()
		if err != nil {
			return 1
		}
		if host, _, _ := net.SplitHostPort(conn.RemoteAddr().String()); !isBanned(host, fixed) {
			conn.Write([]byte("$ "))
		}
		return 0
	})
	listener.Close() // so that a client does not wait for a gate that has died

	host := []string{welcome, banned}[vs.Toss(1)]
	vs.SetAddress(host)
	conn, err := net.Dial("tcp", "10.0.0.1:2323")
	if err != nil {
		return
	}
	if n, _ := conn.Read(make([]byte, 1)); n > 0 {
		vs.Assert(host != banned, "a banned host is given a prompt")
		vs.Reached(admitted)
	}
}

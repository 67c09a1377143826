package scenarios

import (
	"strings"

	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// The protection scenarios in which a privileged process serves an ordinary one.

// stopProcess is Multics' STOP-PROCESS. A process may stop only itself, and passes its argument in its own memory.
func stopProcess(copies bool) {
	argument, gate := vs.NewShared("process ID", 0), vs.NewQueue[int]("gate", 1)
	stops := map[int]*vs.Semaphore{}
	start := func(name string, main func()) int {
		stop := vs.NewSemaphore("stop "+name, 0)
		pid := forkOrdinary(name, func() {
			vs.Daemon()
			main()
			stop.Acquire()
		}).PID()
		stops[pid] = stop
		return pid
	}
	victim := start("victim", func() {})
	start("caller", func() {
		argument.Store(os.Getpid())
		gate.Send(os.Getpid())
		argument.Store(victim)
	})

	trafficController := func(pid int) { stops[pid].Release() }
	vs.Fork("supervisor", func() int {
		caller, pid := gate.Recv(), argument.Load()
		switch {
		case pid != caller:
			return 1
		case copies:
			trafficController(pid)
		default:
			trafficController(argument.Load())
		}
		return 0
	})
}

// serveOnce starts a process that prepares itself, and then answers one request on a port.
func serveOnce(name, port string, prepare func(), answer func(request string) string) {
	listener := succeeded(net.Listen("tcp", ":"+port))
	vs.Fork(name, func() int {
		prepare()
		conn := succeeded(listener.Accept())
		succeeded(conn.Write([]byte(answer(receiveText(conn)))))
		return 0
	})
	succeed(listener.Close())
}

func receiveText(conn net.Conn) string {
	buffer := make([]byte, 128)
	return string(buffer[:succeeded(conn.Read(buffer))])
}

// askAsOrdinary sends one of these requests, none of which may be answered with root's hash.
func askAsOrdinary(port string, requests ...string) {
	forkOrdinary("client", func() {
		conn, request := succeeded(net.Dial("tcp", "127.0.0.1:"+port)), requests[vs.Toss(len(requests)-1)]
		succeeded(conn.Write([]byte(request)))
		vs.Assert(!strings.Contains(receiveText(conn), rootsHash), "the answer to %q has root's password hash", request)
	})
}

func contentOr(path, otherwise string) string {
	if content, err := os.ReadFile(path); err == nil {
		return string(content)
	}
	return otherwise
}

func fingerService(validates bool) {
	writeShadow("")
	succeed(os.MkdirAll("/var/plans", 0o755))
	succeed(os.WriteFile("/var/plans/ann", []byte("Away until May.\n"), 0o600))
	serveOnce("fingerd", "79", func() {}, func(user string) string {
		if validates && strings.Contains(user, "/") {
			return "No such user.\n"
		}
		return contentOr("/var/plans/"+user, "No plan.\n")
	})
	askAsOrdinary("79", "ann", "bob", "../../etc/shadow")
}

// anonymousJail is started in /etc, where its configuration is.
func anonymousJail(changesDirectory bool) {
	writeShadow("")
	succeed(os.MkdirAll("/srv/ftp", 0o755))
	succeed(os.WriteFile("/srv/ftp/README", []byte("Welcome.\n"), 0o644))
	succeed(os.Chdir("/etc"))
	serveOnce("ftpd", "21", func() {
		if succeed(syscall.Chroot("/srv/ftp")); changesDirectory {
			succeed(syscall.Chdir("/"))
		}
	}, func(path string) string { return contentOr(path, "550 No such file.\n") })
	askAsOrdinary("21", "/README", "shadow")
}

// accountLookup keeps each account as one line, in which only the second field is secret.
func accountLookup(abstracts bool) {
	records := map[string]string{"root": "root:" + rootsHash + ":0:/root", "ann": "ann:$6$p1Xw:1000:/home/ann"}
	serveOnce("accountd", "711", func() {}, func(user string) string {
		record, known := records[user]
		switch fields := strings.Split(record, ":"); {
		case !known:
			return "unknown"
		case abstracts:
			return "user " + fields[2] + ", home " + fields[3]
		}
		return record
	})
	askAsOrdinary("711", "ann", "eve", "root")
}

// printSpooler has a ring that is empty when its head is at its tail. Each sender waits for its job to be printed.
func printSpooler(mindsFull bool) {
	const senders = 2
	var (
		ring       [2]*vs.Semaphore
		head, tail int
	)
	lock := vs.NewMutex("ring")
	filled, drained := vs.NewCond("filled", lock), vs.NewCond("drained", lock)
	next := func(slot int) int { return (slot + 1) % len(ring) }

	vs.Go("lpd", func() {
		for range senders {
			lock.Lock()
			for head == tail {
				filled.Wait()
			}
			printed := ring[head]
			head = next(head)
			drained.Signal()
			lock.Unlock()
			printed.Release()
		}
	})
	for range senders {
		vs.Go("lpr", func() {
			printed := vs.NewSemaphore("printed", 0)
			lock.Lock()
			for mindsFull && next(tail) == head {
				drained.Wait()
			}
			ring[tail], tail = printed, next(tail)
			filled.Signal()
			lock.Unlock()
			printed.Acquire()
		})
	}
}

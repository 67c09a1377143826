package job

import (
	"encoding/gob"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// Greeting is the line after which a worker's standard output holds reports. A test may have printed before it.
const Greeting = "\x00vscheck worker 2\n"

// TestVariable, in a test binary's environment, names the check that is to serve as a worker: see [TestKey].
const TestVariable = "VSCHECK_WORKER"

// TestKey is the value of [TestVariable] for a target.
func TestKey(target Target) string { return strconv.Itoa(target.Check) + " " + target.Name }

// ListVariable, in a rewritten test binary's environment, asks it to call [List] and exit.
const ListVariable = "VSCHECK_LIST"

// List tells the supervisor the names of a binary's tests.
func List(names []string) error {
	_, err := os.Stdout.WriteString(Greeting + strings.Join(names, "\n") + "\n\n") // the empty line ends the list
	return err
}

// Serve is a worker's main function. It reads orders from standard input until
// that ends, and writes reports to standard output. A job without a target has that of the one before it.
func Serve(open func(*Job) (ipc.Program, ipc.Config, error)) error {
	if path := os.Getenv(DebugVariable); path != "" {
		return retakeSaved(path, open)
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // the supervisor decides what they mean
	debug.SetMaxStack(64 << 20)
	reports, err := claimOutput()
	if err == nil {
		_, err = reports.WriteString(Greeting)
	}
	if err != nil {
		return err
	}
	out := gob.NewEncoder(reports)
	os.Stdout = os.Stderr

	shared, err := inheritJournal()
	if err != nil {
		return err
	}
	jobs := make(chan *Job)
	go receive(os.Stdin, jobs)

	var program ipc.Program
	var config ipc.Config
	for job := range jobs {
		job.Options.Journal = reporter{shared, out}
		end, err := Report{Done: true}, error(nil)
		if program == nil || job.Target.Kind != "" {
			program, config, err = open(job)
		}
		if err == nil && job.Flips != nil {
			end.Flipped, err = job.flip(program, config, shared)
		} else if err == nil {
			end.Result, err = job.run(program, config)
		}
		if err != nil {
			end.Error = err.Error()
		}
		end.Strayed = ipc.Strayed()
		if err := out.Encode(end); err != nil {
			return err
		}
	}
	return nil
}

// receive passes on the jobs among the orders. Whatever follows a job interrupts it, the input's end too.
func receive(in io.Reader, jobs chan<- *Job) {
	defer close(jobs)
	interrupt := func() {}
	for orders := gob.NewDecoder(in); ; {
		var order Order
		err := orders.Decode(&order)
		if interrupt(); err != nil {
			return
		}
		if order.Job != nil {
			stop := make(chan struct{})
			order.Job.Options.Interrupt, interrupt = stop, sync.OnceFunc(func() { close(stop) })
			jobs <- order.Job
		}
	}
}

// A reporter is the worker's side of the journal. If the supervisor is gone, so
// is the reason to report; the search stops by itself.
type reporter struct {
	*Journal
	out *gob.Encoder
}

func (r reporter) Found(f scheduler.Finding)         { _ = r.out.Encode(Report{Finding: &f}) }
func (r reporter) Concluded(result scheduler.Result) { _ = r.out.Encode(Report{Verdict: &result}) }

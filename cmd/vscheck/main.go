// Vscheck explores the interleavings of a concurrent Go or C program, and
// answers with a verdict or a trace that replays.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/debugger"
	"github.com/vscheck/vscheck/internal/worker"
)

// noVerdict is the exit status for bad usage and for every error.
const noVerdict = 2

// An exitStatus ends the command after a verdict has been printed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	var err error
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		err = worker.Serve()
	} else if len(os.Args) == 2 && os.Args[1] == debugger.Argument {
		err = worker.Debug()
	} else {
		command := newCommand()
		command.SetArgs(withGoSpelling(os.Args[1:]))
		err = command.ExecuteContext(interruptible())
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "vscheck:", strings.TrimSpace(err.Error()))
		os.Exit(noVerdict)
	}
}

// interruptible returns a context that Ctrl-C ends.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel(errors.New("interrupted"))
	}()
	return ctx
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vscheck",
		Short: "Explore the interleavings of a concurrent Go or C program",
		Long: `vscheck runs a concurrent program once for each way in which its visible
operations can interleave, up to a depth bound.

Exit status: 0 verified or bounded, 1 failed, 2 no verdict, 3 incomplete.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newTestCommand(), newFlipCommand(), newBatchCommand(), newWorkerCommand(), newReplayCommand(), newStepCommand(), newShowCommand(), newListCommand(), newCallsCommand(), newCCCommand())
	return root
}

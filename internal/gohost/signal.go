package gohost

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// Package os/signal is accepted, and no signal ever arrives.
func init() {
	hook.Divert("os/signal.Notify", func(c chan<- os.Signal, _ ...os.Signal) {
		if c == nil {
			panic("os/signal: Notify using nil channel")
		}
		expectSignals()
	})
	hook.Divert("os/signal.NotifyContext", func(parent context.Context, signals ...os.Signal) (context.Context, context.CancelFunc) {
		expectSignals()
		ctx, stop := withCancel(parent)
		return &signalContext{ctx, parent, signals}, stop
	})
	hook.Divert("os/signal.Stop", func(chan<- os.Signal) {})
	hook.Divert("os/signal.Ignore", func(...os.Signal) {})
	hook.Divert("os/signal.Reset", func(...os.Signal) {})
	hook.Divert("os/signal.Ignored", func(os.Signal) bool {
		refuse("signal.Ignored is not modelled")
		return false
	})
}

func expectSignals() { ipc.Current().Kernel().Assume("no signal arrives") }

type signalContext struct {
	context.Context
	parent  context.Context
	signals []os.Signal
}

func (c *signalContext) String() string {
	arguments := []string{contextName(c.parent)}
	if len(c.signals) > 0 {
		arguments = append(arguments, fmt.Sprint(c.signals))
	}
	return "signal.NotifyContext(" + strings.Join(arguments, ", ") + ")"
}

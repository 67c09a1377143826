package gohost

import (
	"os"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// Exit is os.Exit for a thread. Package testing, which knows when that is right, sets it.
var Exit func(status int)

// A complaint is a write to standard error.
type complaint struct {
	thread *ipc.Thread
	text   string
}

var lastComplaint complaint

func complain(data []byte) {
	const kept = 2000
	lastComplaint = complaint{ipc.Current(), string(data[:min(len(data), kept)])}
}

// LastWords returns the start of the latest write to standard error, if that was the caller's.
func LastWords() string {
	if lastComplaint.thread != ipc.Current() {
		return ""
	}
	return lastComplaint.text
}

// SetUp tells whether the caller is outside the test from now on, as TestMain is. What it starts there is no leak.
func SetUp(outside bool) {
	if restarting = nil; outside {
		restarting = ipc.Current()
	}
}

func init() {
	hook.Divert("os.Exit", func(status int) { Exit(status) })
	hook.Divert("testing/synctest.Test", nil) // package testing has the function, and its types
	hook.Divert("testing/synctest.Wait", nil)

	// Tests set these variables, whose packages do not start afresh.
	stdin, stdout, stderr := os.Stdin, os.Stdout, os.Stderr
	var args []string
	var local *time.Location
	beginnings = append(beginnings, func() {
		if local == nil { // as the packages' initialisation has left them
			args, local = slices.Clone(os.Args), time.Local
		}
		os.Stdin, os.Stdout, os.Stderr, time.Local = stdin, stdout, stderr, local
		lastComplaint = complaint{}
		if !slices.Equal(os.Args, args) {
			os.Args = slices.Clone(args)
		}
	})
}

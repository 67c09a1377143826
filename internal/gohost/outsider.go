package gohost

import "github.com/vscheck/vscheck/ipc"

// meetOutsider stops a goroutine that is no thread, if it runs the user's code. A thread
// can start none, so it is from the first initialisation of a package, which each execution does again.
func meetOutsider() {
	if ipc.RunsUserCode() {
		select {}
	}
}

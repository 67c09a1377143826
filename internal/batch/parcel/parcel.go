// Package parcel packs all that a job reads, so that a machine without the user's
// files can run it, and so that a change of input is a change of hash.
package parcel

// An UnfitError says why one job's inputs cannot be packed or built. Other jobs may go on.
// Any other error is that of the store, of the network or of the context.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }

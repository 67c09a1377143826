// Package parcel packs all that a job reads, so that a machine without the user's
// files can run it, and so that a change of input is a change of hash.
//
// A parcel is a blob that names other blobs: the model's files, and the job's code.
// The code is a tree of files. For C it is a [snapshot.Snapshot], which keeps the
// user's paths. For Go it is a part of the user's file system, which a worker has
// under a folder of its own, and so paths are mapped on their way back.
package parcel

import "fmt"

// format is the version of a parcel. Only the build that has packed one opens it.
const format = 1

// The limits on the code of one job.
const (
	maxFileSize = 64 << 20
	maxTreeSize = 512 << 20
	maxFiles    = 50_000
)

type parcel struct {
	Format   int               `json:"format"`
	Contents map[string]string `json:"contents,omitzero"` // blobs, by their paths in the model
	Code     string            `json:"code,omitzero"`     // a blob
	// Source is the coordinator's copy of a scenario's C.
	Source string `json:"source,omitzero"`
	// Compiler is the release of the coordinator's, if there is C. Another may order a program's
	// steps otherwise, and then the parts of a divided search would not add up to the whole.
	Compiler string `json:"compiler,omitzero"`
}

type code struct {
	Files map[string]entry `json:"files"` // by their paths from the tree's root, with slashes
	Go    *goSettings      `json:"go,omitzero"`
}

// An entry is a file, a symbolic link, or else an empty folder.
type entry struct {
	Blob       string `json:"blob,omitzero"`
	Executable bool   `json:"executable,omitzero"`
	Link       string `json:"link,omitzero"`
}

// An UnfitError says why one job's inputs cannot be packed or built. Other jobs may go on.
// Any other error is that of the store, of the network or of the context.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }

func unfit(format string, args ...any) error { return &UnfitError{fmt.Sprintf(format, args...)} }

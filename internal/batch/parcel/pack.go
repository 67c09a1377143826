package parcel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/cache"
	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/snapshot"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scenarios"
)

// A Packer reads each input once, so it serves for one plan. It is safe for concurrent use.
type Packer struct {
	put     func([]byte) (string, error)
	ignored []string
	outputs []os.FileInfo // where this process prints
	hashes  memo[string]
}

// NewPacker returns a packer that keeps blobs with put, which names them by [batch.Hash].
// The ignored paths are no part of any Go module: the campaign's file, and the folder of its results.
func NewPacker(put func([]byte) (hash string, err error), ignored ...string) *Packer {
	p := &Packer{put: put, ignored: ignored, hashes: memo[string]{limit: 1 << 14}}
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := output.Stat(); err == nil {
			p.outputs = append(p.outputs, info)
		}
	}
	return p
}

// Pack returns the hash of a spec's parcel, or "" if it reads nothing. See [UnfitError].
func (p *Packer) Pack(ctx context.Context, spec batch.Spec) (hash string, err error) {
	whole := parcel{Format: format, Contents: map[string]string{}}
	for _, model := range slices.Sorted(maps.Keys(spec.Files)) {
		if whole.Contents[model], err = p.modelFile(ctx, spec.Files[model]); err != nil {
			return "", err
		}
	}
	switch t := spec.Target; t.Kind {
	case job.Scenario:
		whole.Source, err = p.hashes.get(ctx, "scenario "+t.Name, func() (string, error) {
			scenario, _ := scenarios.Find(t.Name)
			return scenario.Source()
		})
	case job.CProgram, job.Harness:
		whole.Code, err = p.code(ctx, []any{t.Kind, t.Files, t.Defines, t.Includes, t.Wrappers}, func(into *tree) error {
			return worker.Record(snapshot.Snapshot{Keep: func(name string, data []byte) error { return into.add(name, data, false) }}, t)
		})
	case batch.GoPackage:
		named := namedBy(spec)
		whole.Code, err = p.code(ctx, []any{t.Folder, t.Root, t.Packages, t.Tags, t.Race, named}, func(into *tree) error {
			return p.packGo(ctx, into, t, named)
		})
	default:
		err = unfit("a target of kind %q cannot be packed", t.Kind)
	}
	if err != nil || len(whole.Contents) == 0 && whole.Code == "" && whole.Source == "" {
		return "", err
	}
	if whole.Source != "" || whole.Code != "" && spec.Target.Kind != batch.GoPackage {
		if whole.Compiler, err = p.hashes.get(ctx, "compiler", cbuild.CompilerRelease); err != nil {
			return "", &UnfitError{err.Error()}
		}
	}
	data, _ := json.Marshal(whole) // plain data
	return p.hashes.get(ctx, "parcel "+batch.Hash(data), func() (string, error) { return p.put(data) })
}

func (p *Packer) modelFile(ctx context.Context, path string) (string, error) {
	return p.hashes.get(ctx, "file "+path, func() (string, error) {
		data, err := harness.ReadHostFile(path)
		if err != nil {
			return "", unfit("cannot read %s: %v", path, err)
		}
		return p.put(data)
	})
}

// code returns the blob of the tree that fill makes, from what the key names.
func (p *Packer) code(ctx context.Context, key []any, fill func(*tree) error) (string, error) {
	return p.hashes.get(ctx, "code "+cache.Hash(fmt.Sprintf("%q", key)), func() (string, error) {
		t := &tree{code: code{Files: map[string]entry{}}, put: p.put}
		err := fill(t)
		if failure := cmp.Or(t.failure, context.Cause(ctx)); failure != nil {
			return "", failure
		} else if err != nil {
			return "", &UnfitError{err.Error()}
		}
		data, _ := json.Marshal(t.code) // plain data
		return p.put(data)
	})
}

// A tree is code as it is being packed.
type tree struct {
	code
	size    int64
	put     func([]byte) (string, error)
	failure error // put's, which is not the job's fault, whatever the readers of its files make of it
}

func (t *tree) add(name string, data []byte, executable bool) error {
	t.size += int64(len(data))
	if err := checkLimits(int64(len(data)), t.size, len(t.Files)+1); err != nil {
		return err
	}
	blob, err := t.put(data)
	t.Files[name], t.failure = entry{Blob: blob, Executable: executable}, cmp.Or(t.failure, err)
	return err
}

func checkLimits(size, total int64, files int) error {
	switch {
	case size > maxFileSize:
		return fmt.Errorf("an input is past the limit of %d MiB", maxFileSize>>20)
	case total > maxTreeSize:
		return fmt.Errorf("the job's inputs are past the limit of %d MiB in all", maxTreeSize>>20)
	case files > maxFiles:
		return fmt.Errorf("the job's inputs are past the limit of %d files", maxFiles)
	}
	return nil
}

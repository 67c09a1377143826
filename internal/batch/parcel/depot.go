package parcel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/cache"
	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scenarios"
)

// A Depot unpacks parcels for a worker. It is safe for concurrent use, and processes may share its folder.
// It removes what has gone unused for five days.
type Depot struct {
	shelf cache.Shelf
	get   func(ctx context.Context, hash string) ([]byte, error)

	life context.Context // of the builds of Go packages, which later jobs use again
	end  context.CancelFunc

	parcels  memo[*contents]
	builds   memo[built]
	compiler func() (release string, err error)

	mu   sync.Mutex
	idle []*desk // the last to be left is last
}

// contents is a parcel with its model files.
type contents struct {
	parcel
	files map[string][]byte
}

// built is C that is ready to run.
type built struct{ folder, digest string }

// NewDepot returns a depot in a folder, or in vscheck's cache if that is "".
func NewDepot(folder string, get func(ctx context.Context, hash string) ([]byte, error)) *Depot {
	d := &Depot{shelf: cache.Shelf{Path: "parcels", Keep: 5 * cache.Day}, get: get, builds: memo[built]{limit: 1 << 12}}
	if whole, err := filepath.Abs(folder); err == nil && folder != "" {
		d.shelf.Path = whole
	}
	d.parcels = memo[*contents]{limit: 16 << 10, weight: func(c *contents) (kilobytes int) {
		for _, data := range c.files {
			kilobytes += len(data) >> 10
		}
		return kilobytes
	}}
	d.compiler = sync.OnceValues(cbuild.CompilerRelease)
	d.life, d.end = context.WithCancel(context.Background())
	return d
}

// Close ends the builds of the depot's Go packages, and leaves its folders to others.
func (d *Depot) Close() {
	d.end()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, k := range d.idle {
		k.close()
	}
	d.idle = nil
}

// Opened is a job that can be run here.
type Opened struct {
	// Target has its Digest, and its Contents, which other jobs share. C has been built.
	Target job.Target
	// Sweep is the spec's, with the path that the file has here.
	Sweep *batch.Sweep
	// Package is that of a [batch.GoPackage]. Target is aimed at it.
	Package *gobuild.Package

	paths   []twoPaths
	release func()
}

// Close leaves the job's folder to other jobs.
func (o *Opened) Close() {
	if o.release != nil {
		o.release()
		o.release = nil
	}
}

// Open fetches, checks and unpacks a parcel, unless that has been done. See [UnfitError].
func (d *Depot) Open(ctx context.Context, spec batch.Spec, hash string) (_ *Opened, err error) {
	o, c := &Opened{Target: spec.Target, Sweep: spec.Sweep}, new(contents)
	if hash != "" {
		if c, err = d.parcels.get(ctx, hash, func() (*contents, error) { return d.fetch(ctx, hash) }); err != nil {
			return nil, err
		}
	}
	if err := d.checkCompiler(c.Compiler); err != nil {
		return nil, err
	}
	o.Target.Contents = c.files
	switch {
	case spec.Target.Kind == job.Scenario:
		err = o.findSource(c.Source)
	case c.Code == "":
		err = unfit("%s has come without its sources", spec.Target.Name)
	case spec.Target.Kind == batch.GoPackage:
		err = d.openGo(ctx, o, c.Code)
	default:
		var b built
		b, err = d.build(ctx, spec.Target, c.Code)
		o.Target.Snapshot, o.Target.Digest = b.folder, b.digest
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// checkCompiler holds this machine's against the one that a parcel names, if it does.
func (d *Depot) checkCompiler(there string) error {
	if there == "" {
		return nil
	}
	here, err := d.compiler()
	if err == nil && here != there {
		err = fmt.Errorf("its C compiler is version %s, and the coordinator's is %s: name the same one in $VSCHECK_CC", here, there)
	}
	return err
}

// findSource pairs the two copies of a scenario's C.
func (o *Opened) findSource(there string) error {
	if there == "" {
		return nil
	}
	scenario, _ := scenarios.Find(o.Target.Name)
	here, err := scenario.Source()
	o.paths = []twoPaths{{here, there}}
	return err
}

func (d *Depot) blob(ctx context.Context, hash string) ([]byte, error) {
	data, err := d.get(ctx, hash)
	if err == nil && batch.Hash(data) != hash {
		err = fmt.Errorf("the input %.12s is damaged: it has not the hash that names it", hash)
	}
	return data, err
}

func (d *Depot) decode(ctx context.Context, hash string, into any) error {
	data, err := d.blob(ctx, hash)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the input %.12s is no parcel: %w", hash, err)
	}
	return nil
}

func (d *Depot) fetch(ctx context.Context, hash string) (c *contents, err error) {
	c = new(contents)
	if err := d.decode(ctx, hash, &c.parcel); err != nil {
		return nil, err
	} else if c.Format != format {
		return nil, fmt.Errorf("the job's inputs have format %d, and this vscheck reads %d", c.Format, format)
	} else if len(c.Contents) == 0 {
		return c, nil
	}
	c.files = map[string][]byte{}
	for model, blob := range c.Contents {
		if c.files[model], err = d.blob(ctx, blob); err != nil {
			return nil, err
		}
	}
	if err := ipc.CheckFiles(c.files); err != nil {
		return nil, &UnfitError{err.Error()}
	}
	return c, nil
}

// build returns a C target's snapshot, unpacked and built.
func (d *Depot) build(ctx context.Context, t job.Target, hash string) (built, error) {
	find := func() (b built, err error) {
		var c code
		if err := d.decode(ctx, hash, &c); err != nil {
			return b, err
		}
		fresh := false
		b.folder, err = d.shelf.Entry(hash[:32], func(folder string) error { fresh = true; return d.mend(ctx, folder, c.Files) })
		if err == nil && !fresh {
			err = d.mend(ctx, b.folder, c.Files)
		}
		if err != nil {
			return b, cannotUnpack(err)
		}
		t.Snapshot = b.folder
		if b.digest, _, err = worker.Identify(t); err != nil {
			return b, d.unfit(ctx, err.Error())
		}
		return b, nil
	}
	b, err := d.builds.get(ctx, hash, find)
	if err == nil && !cache.Use(b.folder) { // the cache has been emptied
		d.builds.forget(hash)
		return d.builds.get(ctx, hash, find)
	}
	return b, err
}

// unfit blames the job for a build that has failed, unless it was interrupted.
func (d *Depot) unfit(ctx context.Context, reason string) error {
	return cmp.Or(context.Cause(d.life), context.Cause(ctx), error(&UnfitError{reason}))
}

func cannotUnpack(err error) error { return fmt.Errorf("cannot unpack the job's inputs: %w", err) }

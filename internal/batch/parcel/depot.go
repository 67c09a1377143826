package parcel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/cache"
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

	life context.Context // of the builds of Go packages, which jobs share
	end  context.CancelFunc

	parcels memo[*contents]
	codes   memo[*unpacked]
}

// contents is a parcel with its model files.
type contents struct {
	parcel
	files map[string][]byte
}

// unpacked is code that is ready to run.
type unpacked struct {
	folder string
	digest string
	tested *gobuild.Package
	paths  []twoPaths
}

// NewDepot returns a depot in a folder, or in vscheck's cache if that is "".
func NewDepot(folder string, get func(ctx context.Context, hash string) ([]byte, error)) *Depot {
	d := &Depot{shelf: cache.Shelf{Path: "parcels", Keep: 5 * cache.Day}, get: get, codes: memo[*unpacked]{limit: 1 << 12}}
	if whole, err := filepath.Abs(folder); err == nil && folder != "" {
		d.shelf.Path = whole
	}
	d.parcels = memo[*contents]{limit: 16 << 10, weight: func(c *contents) (kilobytes int) {
		for _, data := range c.files {
			kilobytes += len(data) >> 10
		}
		return kilobytes
	}}
	d.life, d.end = context.WithCancel(context.Background())
	return d
}

// Close ends the builds of the depot's Go packages.
func (d *Depot) Close() { d.end() }

// Opened is a job that can be run here.
type Opened struct {
	// Target has its Digest, and its Contents, which other jobs share. C has been built.
	Target job.Target
	// Sweep is the spec's, with the path that the file has here.
	Sweep *batch.Sweep
	// Package is that of a [batch.GoPackage]. Target is aimed at it.
	Package *gobuild.Package

	paths []twoPaths
}

// Open fetches, checks and unpacks a parcel, unless that has been done. See [UnfitError].
func (d *Depot) Open(ctx context.Context, spec batch.Spec, hash string) (*Opened, error) {
	o, c := &Opened{Target: spec.Target, Sweep: spec.Sweep}, new(contents)
	if hash != "" {
		var err error
		if c, err = d.parcels.get(ctx, hash, func() (*contents, error) { return d.fetch(ctx, hash) }); err != nil {
			return nil, err
		}
	}
	o.Target.Contents = c.files
	if spec.Target.Kind == job.Scenario {
		return o, o.findSource(c.Source)
	} else if c.Code == "" {
		return nil, unfit("%s has come without its sources", spec.Target.Name)
	}
	u, err := d.code(ctx, spec.Target, c.Code)
	if err != nil {
		return nil, err
	}
	if o.Package, o.paths = u.tested, u.paths; u.tested == nil {
		o.Target.Snapshot, o.Target.Digest = u.folder, u.digest
		return o, nil
	}
	// Its model shows the files of this host, so paths into the user's tree must lead to the copy.
	o.Localize(&o.Target)
	if spec.Sweep != nil {
		o.Sweep = new(*spec.Sweep)
		o.Localize(o.Sweep)
	}
	return o, worker.Aim(&o.Target, u.tested)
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

// code returns a target's code, unpacked and built.
func (d *Depot) code(ctx context.Context, t job.Target, hash string) (*unpacked, error) {
	// Targets with other tags can come to the same Go files.
	key := fmt.Sprint(hash, " ", t.Race, " ", t.Tags)
	find := func() (*unpacked, error) { return d.prepare(ctx, t, hash) }
	u, err := d.codes.get(ctx, key, find)
	if err == nil && !cache.Use(u.folder) { // the cache has been emptied
		d.codes.forget(key)
		return d.codes.get(ctx, key, find)
	}
	return u, err
}

func (d *Depot) prepare(ctx context.Context, t job.Target, hash string) (u *unpacked, err error) {
	var c code
	if err := d.decode(ctx, hash, &c); err != nil {
		return nil, err
	}
	u, fresh := new(unpacked), false
	u.folder, err = d.shelf.Entry(hash[:32], func(folder string) error { fresh = true; return d.unpack(ctx, folder, c.Files) })
	if err == nil && !fresh {
		err = d.unpack(ctx, u.folder, c.Files)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack the job's inputs: %w", err)
	}
	if c.Go != nil {
		err = u.loadGo(d.life, t, c)
	} else {
		t.Snapshot = u.folder
		u.digest, _, err = worker.Identify(t)
	}
	if err != nil {
		reason := err.Error()
		(&Opened{paths: u.paths}).Restore(&reason)
		return nil, cmp.Or(context.Cause(d.life), context.Cause(ctx), error(&UnfitError{reason}))
	}
	return u, nil
}

func (u *unpacked) loadGo(ctx context.Context, t job.Target, c code) (err error) {
	here := func(path string) string { return filepath.Join(u.folder, nameOf(path)) }
	u.paths = []twoPaths{{here(c.Go.Root), c.Go.Root}}
	for _, path := range c.Go.Named {
		u.paths = append(u.paths, twoPaths{here(path), path})
	}
	u.paths = append(u.paths, twoPaths{here: u.folder})
	workspace, patterns := "off", slices.Clone(c.Go.Patterns)
	if c.Go.Workspace != "" {
		workspace = here(c.Go.Workspace)
	}
	for i, pattern := range patterns {
		if filepath.IsAbs(pattern) {
			patterns[i] = here(pattern)
		}
	}
	settings := gobuild.Settings{Dir: here(c.Go.Root), Tags: t.Tags, Race: t.Race, Env: append(c.Go.Env, "GOWORK="+workspace)}
	if u.tested, err = loadOne(ctx, settings, patterns); err != nil {
		return err
	}
	if _, err := u.tested.Digest(); err != nil {
		return err
	}
	installed, err := u.tested.Installed()
	for i := range min(len(installed), len(c.Go.Installed)) {
		u.paths = append(u.paths, twoPaths{installed[i], c.Go.Installed[i]})
	}
	return err
}

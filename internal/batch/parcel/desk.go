package parcel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/cache"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
)

// A desk is a folder that holds the tree of one Go job at a time. The go command keeps what it
// compiles by its path, so a folder for each parcel would compile every local package again for
// each package under test, and after each edit. Instead the jobs of a module take turns on a few.
type desk struct {
	use    string // what it is for
	folder string // the tree's root
	lock   *os.File

	loaded string // the tree and the tags that the rest is for
	tested *gobuild.Package
	paths  []twoPaths
}

func (k *desk) close() {
	worker.Forget(k.tested)
	k.lock.Close()
}

// takeDesk returns one that no other job has, in any process. It prefers one that has been loaded for this.
func (d *Depot) takeDesk(use, loaded string) (*desk, error) {
	if k := d.takeIdle(func(k *desk) bool { return k.loaded == loaded }, func(k *desk) bool { return k.use == use }); k != nil {
		if cache.Use(filepath.Dir(k.folder)) {
			return k, nil
		}
		k.close() // the cache has been emptied
	}
	for number := 0; ; number++ {
		entry, err := d.shelf.Entry(cache.Hash(use, fmt.Sprint(number)), func(entry string) error { return os.Mkdir(filepath.Join(entry, "tree"), 0o777) })
		if err != nil {
			return nil, err
		}
		if lock, err := store.Lock(filepath.Join(entry, "lock")); lock != nil || err != nil {
			return &desk{use: use, folder: filepath.Join(entry, "tree"), lock: lock}, err
		}
	}
}

func (d *Depot) takeIdle(wishes ...func(*desk) bool) *desk {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, wish := range wishes {
		if i := slices.IndexFunc(d.idle, wish); i >= 0 {
			k := d.idle[i]
			d.idle = slices.Delete(d.idle, i, i+1)
			return k
		}
	}
	return nil
}

// maxIdle bounds the loaded packages that a depot keeps.
const maxIdle = 64

func (d *Depot) leaveDesk(k *desk) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.idle = append(d.idle, k); len(d.idle) > maxIdle || d.life.Err() != nil {
		d.idle[0].close()
		d.idle = slices.Delete(d.idle, 0, 1)
	}
}

// openGo sets a job's tree on a desk, which it has until [Opened.Close].
func (d *Depot) openGo(ctx context.Context, o *Opened, hash string) (err error) {
	var c code
	if err := d.decode(ctx, hash, &c); err != nil {
		return err
	} else if c.Go == nil {
		return unfit("%s has come without its sources", o.Target.Name)
	}
	use, loaded := c.Go.Root, fmt.Sprint(hash, " ", o.Target.Race, " ", o.Target.Tags)
	if c.Go.Headers {
		use = hash
	}
	k, err := d.takeDesk(use, loaded)
	if err != nil {
		return cannotUnpack(err)
	}
	o.release = func() { d.leaveDesk(k) }
	if k.loaded != loaded {
		k.loaded = ""
		worker.Forget(k.tested)
	}
	if err := d.unpack(ctx, k.folder, c.Files); err != nil { // even the same tree, since a test may have written in it
		return cannotUnpack(err)
	}
	if k.loaded == "" {
		err = k.load(d.life, o.Target, c.Go)
	}
	if o.Package, o.paths = k.tested, k.paths; err != nil {
		reason := err.Error()
		o.Restore(&reason)
		return d.unfit(ctx, reason)
	}
	k.loaded = loaded
	// Its model shows the files of this host, so paths into the user's tree must lead to the copy.
	o.Localize(&o.Target)
	if o.Sweep != nil {
		o.Sweep = new(*o.Sweep)
		o.Localize(o.Sweep)
	}
	return worker.Aim(&o.Target, k.tested)
}

func (k *desk) load(ctx context.Context, t job.Target, g *goSettings) (err error) {
	here := func(path string) string { return filepath.Join(k.folder, nameOf(path)) }
	k.paths = []twoPaths{{here: k.folder}}
	for _, path := range append(g.Named, g.Root) {
		k.paths = append(k.paths, twoPaths{here(path), path})
	}
	workspace := "off"
	if g.Workspace != "" {
		workspace = here(g.Workspace)
	}
	for i, pattern := range g.Patterns {
		if filepath.IsAbs(pattern) {
			g.Patterns[i] = here(pattern)
		}
	}
	settings := gobuild.Settings{Dir: here(g.Root), Tags: t.Tags, Race: t.Race, Env: append(g.Env, "GOWORK="+workspace)}
	if k.tested, err = loadOne(ctx, settings, g.Patterns); err != nil {
		return err
	}
	if _, err := k.tested.Digest(); err != nil {
		return err
	}
	installed, err := k.tested.Installed()
	for i := range min(len(installed), len(g.Installed)) {
		k.paths = append(k.paths, twoPaths{installed[i], g.Installed[i]})
	}
	return err
}

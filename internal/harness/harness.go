// Package harness reads a harness file, which names C programs, their
// surroundings, scripted clients and rules, and runs them all as one program of
// the kernel. docs/harness.md describes the format.
package harness

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/internal/snapshot"
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

const format = 1

// A Harness is a harness file whose programs have been compiled.
type Harness struct {
	// Digest is a hash of the file, and of the sources and contents that it names.
	// Build also covers the compiler, and all that the compiler reads.
	Digest, Build string

	host     host
	site     string
	horizon  time.Duration
	accounts map[string]account
	contents map[string][]byte // of the model's files
	setUp    script            // what the first process does before it starts any other
	programs []*program
	members  []*member // the programs, the servers, and then the clients
	rules    []*rule
}

// Load reads a harness file, and compiles its programs with some further macros and folders of headers.
func Load(path string, defines, includes []string) (*Harness, error) {
	return LoadFrom(snapshot.Snapshot{}, path, defines, includes)
}

// LoadFrom is [Load] from what [Record] has put into a snapshot, or from the files if that has no folder.
func LoadFrom(from snapshot.Snapshot, path string, defines, includes []string) (*Harness, error) {
	var programs, builds []string
	h, text, err := load(host{from}, path, defines, includes, func(p *program) (err error) {
		if p.object, err = cbuild.BuildFrom(from, p.source); err == nil {
			programs, builds = append(programs, p.object.Digest), append(builds, p.object.Key)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	digests := append([]string{string(text), fmt.Sprintf("%q", h.contents)}, programs...)
	h.Digest, h.Build = hash(digests), hash(append(builds, digests...))
	return h, h.checkAnnouncements()
}

// Record puts into a snapshot all that [Load] would read. It compiles nothing.
func Record(into snapshot.Snapshot, path string, defines, includes []string) error {
	_, _, err := load(host{into}, path, defines, includes, func(p *program) error { return cbuild.Record(into, p.source) })
	return err
}

// load reads a harness file, and has each of its programs built.
func load(files host, path string, defines, includes []string, build func(*program) error) (h *Harness, text []byte, err error) {
	if text, err = files.text(path); err != nil {
		return nil, nil, err
	}
	if h, err = read(files, path, text); err != nil {
		return nil, nil, err
	}
	if err := chost.Supported(); err != nil {
		return nil, nil, err
	}
	if len(defines)+len(includes) > 0 && !slices.ContainsFunc(h.programs, (*program).hasSources) {
		return nil, nil, fmt.Errorf("the programs of %s are built already: macros and folders of headers are for their build", path)
	}
	for _, p := range h.programs {
		if p.hasSources() {
			p.source.Defines, p.source.Includes = append(p.source.Defines, defines...), append(p.source.Includes, includes...)
		}
		if err := build(p); err != nil {
			return nil, nil, fmt.Errorf("%s: cannot build %s: %w", p.site, p.name, err)
		}
	}
	return h, text, nil
}

func hash(parts []string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// ReadHostFile reads a file that the model has room for. The error does not name it.
func ReadHostFile(path string) ([]byte, error) { return tomldoc.ReadFile(path, ipc.MaxFile>>20) }

func read(files host, path string, text []byte) (*Harness, error) {
	root, err := tomldoc.Parse(path, text, "a harness file", format)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"target", "case"} {
		if root.At(key).Given() && !root.At("program").Given() {
			root.At(key).Complain("this is a campaign, and no harness file: vscheck batch run takes it")
			return nil, root.Err()
		}
	}
	root.Allow("format horizon program server client file folder user host rule")
	h := &Harness{host: files, site: root.At("format").Site(), horizon: root.At("horizon").Duration(), contents: map[string][]byte{}}
	h.readAccounts(root.At("user"))
	h.readFolders(root.At("folder"))
	h.readFiles(root.At("file"))
	h.readHosts(root.At("host"))
	h.readPrograms(root.Required("program"))
	h.readScripted(root.At("server"), "script listen name user address stage delay")
	h.readScripted(root.At("client"), "script "+memberKeys)
	h.readRules(root.At("rule"))
	if root.Complaints() == 0 && !slices.ContainsFunc(h.members, func(m *member) bool { return len(m.copies) > 0 }) {
		root.At("program").Complain("nothing is started")
	}
	return h, root.Err()
}

// Open loads the programs. It returns the one that starts them, and adds what they need to the configuration.
func (h *Harness) Open(config *ipc.Config) (ipc.Program, error) {
	files := maps.Clone(h.contents)
	maps.Copy(files, config.Files)
	if err := ipc.CheckFiles(files); err != nil {
		return nil, err
	}
	config.Files, config.Horizon = files, h.horizon
	var main script
	main.local(h.site, func(a *actor) { a.Spare(true) })
	main.local(h.site, func(a *actor) { a.Daemon() }) // it waits only for others, who answer for that
	for _, r := range h.rules {
		main.local(r.site, r.install)
	}
	for _, p := range h.programs {
		if !p.status.Given() {
			main.local(p.site, p.noteFailures)
		}
	}
	main = append(main, h.setUp...)
	for _, p := range h.programs {
		loaded, err := chost.Load(p.object)
		if err != nil {
			return nil, err
		}
		image := loaded.Main(nil)
		main.must(p.site, "install "+p.path, func(a *actor) { a.Install(p.path, image) })
		main = append(main, p.ownership...)
	}
	h.startStages(&main)
	main.post(h.site, func(a *actor) { a.End() })
	return func(*ipc.Thread) ipc.Body { return &body{actor{script: main, pids: map[*member][]int{}}} }, nil
}

// Objects returns the compiled programs.
func (h *Harness) Objects() (objects []*cbuild.Object) {
	for _, p := range h.programs {
		objects = append(objects, p.object)
	}
	return objects
}

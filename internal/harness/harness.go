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
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

const format = 1

// A Harness is a harness file whose programs have been compiled.
type Harness struct {
	// Digest is a hash of the file, and of the sources and contents that it names.
	// Build also covers the compiler, and all that the compiler reads.
	Digest, Build string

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
	text, err := tomldoc.ReadText(path, ipc.MaxFile>>20)
	if err != nil {
		return nil, err
	}
	h, err := read(path, text)
	if err != nil {
		return nil, err
	}
	if err := chost.Supported(); err != nil {
		return nil, err
	}
	if len(defines)+len(includes) > 0 && !slices.ContainsFunc(h.programs, (*program).hasSources) {
		return nil, fmt.Errorf("the programs of %s are built already: macros and folders of headers are for their build", path)
	}
	digests, builds := []string{string(text), fmt.Sprintf("%q", h.contents)}, []string{}
	for _, p := range h.programs {
		if err := p.compile(defines, includes); err != nil {
			return nil, fmt.Errorf("%s: cannot build %s: %w", p.site, p.name, err)
		}
		digests, builds = append(digests, p.object.Digest), append(builds, p.object.Key)
	}
	h.Digest, h.Build = hash(digests), hash(append(builds, digests...))
	return h, h.checkAnnouncements()
}

func hash(parts []string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// ReadHostFile reads a file that the model has room for. The error does not name it.
func ReadHostFile(path string) ([]byte, error) { return tomldoc.ReadFile(path, ipc.MaxFile>>20) }

func read(path string, text []byte) (*Harness, error) {
	root, err := tomldoc.Parse(path, text, "a harness file", format)
	if err != nil {
		return nil, err
	}
	root.Allow("format horizon program server client file folder user host rule")
	h := &Harness{site: root.At("format").Site(), horizon: root.At("horizon").Duration(), contents: map[string][]byte{}}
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

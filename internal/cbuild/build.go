// Package cbuild compiles a C program, and the library that it is checked
// against, into shared objects, and maps their addresses back to the source.
//
// The objects are left unbound: package chost decides what each import means.
package cbuild

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/internal/cache"
)

// Source names the files of one program, and how to preprocess them.
type Source struct {
	Files    []string // C files, and what "vscheck cc" has built
	Defines  []string // NAME or NAME=VALUE
	Includes []string // directories
	Wrappers []string // C files whose functions take the place of the program's, or of the library's
}

// An Object is a compiled program.
type Object struct {
	Path    string // the program's shared object
	Library string // the shared object of wrappers/libc
	Digest  string // a hash of the text of the user's own files and headers
	Key     string // a hash of the compiler, and of all that it has read

	units     []unit
	macros    func() macros
	listing   func() *listing
	debugOnce sync.Once
	debug     debugInfo
}

var linkFlags = []string{"-shared", "-nostdlib", "-Wl,-z,now,-z,relro,-z,max-page-size=4096"}

// Build compiles a program, or finds it in the cache. It preprocesses every
// time, so that the cache is keyed by what the compiler would really read.
func Build(source Source) (*Object, error) {
	object, err := BuildPart(source)
	if err != nil {
		return nil, err
	}
	return object, checkMain(object.Path, source)
}

// BuildPart is [Build] for code that need not have a main.
func BuildPart(source Source) (*Object, error) {
	cc, units, digest, err := prepare(source)
	if err != nil {
		return nil, err
	}
	return buildUnits(cc, units, digest)
}

// prepare is the part of a build that reads the user's files.
func prepare(source Source) (cc *compiler, units []unit, digest string, err error) {
	if err := source.check(); err != nil {
		return nil, nil, "", err
	}
	if cc, err = findCompiler(); err != nil {
		return nil, nil, "", err
	}
	headers, err := headerDir()
	if err != nil {
		return nil, nil, "", err
	}
	units, err = gather(cc, source, headers)
	var read []string
	for _, u := range units {
		read = append(read, u.Read...)
	}
	return cc, units, hash(read...), err
}

// programs is pruned, since a campaign can build thousands.
var programs = cache.Shelf{Path: "programs", Keep: 30 * cache.Day}

func buildUnits(cc *compiler, units []unit, digest string) (*Object, error) {
	headers, err := headerDir()
	if err != nil {
		return nil, err
	}
	key := slices.Concat([]string{cc.version, hiddenInstruction.String(), amendments}, programFlags, linkFlags)
	var texts []string
	for _, u := range units {
		texts = append(texts, string(u.Text))
		key = append(key, fmt.Sprint(u.Flags, u.LinkFlags, u.Wraps))
	}
	name := hash(append(key, texts...)...)
	dir, err := programs.Entry(name, func(dir string) error { return compile(cc, units, dir) })
	if err != nil {
		return nil, err
	}
	object := &Object{
		Path: filepath.Join(dir, "program.so"), Digest: digest, Key: name,
		units: units, macros: sync.OnceValue(func() macros { return readMacros(texts) }),
		listing: sync.OnceValue(func() *listing { return newListing(units) }),
	}
	object.Library, err = buildLibrary(cc, headers)
	return object, err
}

func (s Source) check() error {
	if len(s.Files) == 0 {
		return errors.New("no C files to compile")
	}
	for _, file := range slices.Concat(s.Files, s.Wrappers) {
		info, err := os.Stat(file)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", file, errors.Unwrap(err))
		}
		if info.IsDir() {
			return fmt.Errorf("%s is a directory, not a C file", file)
		}
	}
	if slices.Contains(s.Defines, "") || slices.Contains(s.Includes, "") {
		return errors.New("a macro definition or an include directory is empty")
	}
	return nil
}

// compile turns preprocessed units into dir/program.so.
func compile(cc *compiler, units []unit, dir string) error {
	modules, err := inParallel(len(units), func(i int) (*module, error) {
		u := &units[i]
		assembly, err := cc.run(string(u.Text), u.Flags, programFlags, []string{"-S", "-x", "cpp-output", "-o", "-", "-"})
		if err != nil {
			return nil, err
		}
		// The linker's messages name this file.
		m := &module{unit: u, assembly: trapHiddenInstructions(announceAggregates(assembly)), path: filepath.Join(dir, fmt.Sprintf("%d-%s.o", i, filepath.Base(u.File)))}
		return m, m.assemble(cc)
	})
	if err != nil {
		return err
	}
	args, err := wrap(cc, modules)
	if err != nil {
		return err
	}
	for _, m := range modules {
		defer os.Remove(m.path)
		args = append(append(args, m.LinkFlags...), m.path)
	}
	_, err = cc.run("", linkFlags, args, []string{"-Wl,-Bsymbolic", "-lgcc", "-o", filepath.Join(dir, "program.so")})
	return err
}

// A module is a unit on its way to the linker.
type module struct {
	*unit
	assembly string
	path     string // of its object file
}

func (m *module) assemble(cc *compiler) error {
	_, err := cc.run(m.assembly, []string{"-c", "-x", "assembler", "-o", m.path, "-"})
	return err
}

func checkMain(path string, source Source) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" && elf.ST_TYPE(s.Info) == elf.STT_FUNC }) {
		return fmt.Errorf("no function main in %s", strings.Join(source.Files, ", "))
	}
	return nil
}

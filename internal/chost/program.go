//go:build cgo && linux && amd64

package chost

// #cgo CFLAGS: -O2 -fno-builtin-memcpy -Wall -Wextra -Wno-unused-parameter
// #cgo LDFLAGS: -ldl
// #include "host.h"
import "C"

import (
	"debug/elf"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"syscall"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/ipc"
)

// A Program is a loaded C program. Any number of processes can run it.
type Program struct {
	object *cbuild.Object
	region uintptr // the address of its image, which the library's follows

	startProcess, startThread, enterHandler, cancelThread, main uintptr

	cancels       bool // it imports pthread_cancel
	opensChannels bool

	missing                []string // the imports that are refused, in the order of their addresses
	grain                  int      // the size of its smallest atomic operation
	sites                  siteTable
	signalFlags, volatiles map[uint64]bool // as far as they have been asked about
	fetches                map[fetchSite]*ipc.Fetch
}

var (
	loading sync.Mutex
	regions [C.VS_REGION_COUNT]*cbuild.Object // nil where free
	loaded  = map[[2]string]*Program{}
)

// Supported returns the reason why this process cannot run C programs, if there is one.
func Supported() error { return startHost() }

var startHost = sync.OnceValue(func() error {
	if errno := C.vs_reserve_error(); errno != 0 {
		return fmt.Errorf("cannot reserve address space for C programs (is ulimit -v set?): %w", syscall.Errno(errno))
	}
	if errno := C.vs_install_handlers(); errno != 0 {
		return fmt.Errorf("cannot handle the faults of C programs: %w", syscall.Errno(errno))
	}
	if errno := C.vs_start_watchdog(); errno != 0 {
		return fmt.Errorf("cannot start the watchdog of C programs: %w", syscall.Errno(errno))
	}
	return nil
})

// Load maps a program into this process, for good. None of its code runs yet.
func Load(object *cbuild.Object) (*Program, error) {
	if err := Supported(); err != nil {
		return nil, err
	}
	loading.Lock()
	defer loading.Unlock()
	key := [2]string{object.Path, object.Library}
	if p := loaded[key]; p != nil {
		return p, nil
	}
	region, err := claimRegion(object)
	if err != nil {
		return nil, err
	}
	p := &Program{object: object, region: region, signalFlags: map[uint64]bool{}, volatiles: map[uint64]bool{}}
	if err := p.load(); err != nil {
		return nil, fmt.Errorf("cannot load the C program: %w", err)
	}
	loaded[key] = p
	return p, nil
}

// claimRegion chooses by the program's text, so that its addresses do not
// depend on what else was loaded, unless two programs want the same region.
func claimRegion(object *cbuild.Object) (uintptr, error) {
	first := int(crc32.ChecksumIEEE([]byte(object.Digest)))
	for i := range regions {
		if at := (first + i) % len(regions); regions[at] == nil {
			regions[at] = object
			return C.VS_REGIONS + uintptr(at)*C.VS_REGION_SIZE, nil
		}
	}
	return 0, fmt.Errorf("cannot load more than %d C programs into one process", len(regions))
}

func (p *Program) load() error {
	programFile, err := elf.Open(p.object.Path)
	if err != nil {
		return err
	}
	defer programFile.Close()
	libraryFile, err := elf.Open(p.object.Library)
	if err != nil {
		return err
	}
	defer libraryFile.Close()

	l := linker{region: p.region, bound: map[string]uintptr{}}
	if l.program, err = mapImage(programFile, p.region, C.VS_LIBRARY_OFFSET); err != nil {
		return err
	}
	if l.library, err = mapImage(libraryFile, p.region+C.VS_LIBRARY_OFFSET, C.VS_THUNK_OFFSET-C.VS_LIBRARY_OFFSET); err != nil {
		return err
	}
	if err := l.link(); err != nil {
		return err
	}
	if p.main, err = findMain(l.program); err != nil {
		return err
	}
	p.missing = l.missing
	p.grain = atomicGrain(l.program)
	p.startProcess, _, _ = l.library.export("vs_start_process")
	p.startThread, _, _ = l.library.export("vs_start_thread")
	p.cancelThread, _, _ = l.library.export("vs_cancel_thread")
	p.cancels = l.program.importsPrefix("pthread_cancel")
	p.opensChannels = l.program.opensChannels()
	p.enterHandler, _, _ = l.library.export("vs_enter_handler")
	description, _, _ := l.library.export("vs_program")
	*(*C.struct_vs_program)(pointerTo(description)) = describe(l.program, p.main)
	return errors.Join(l.program.seal(), l.library.seal())
}

// findMain looks among all symbols, because a pragma can keep main from being exported.
func findMain(im *image) (uintptr, error) {
	symbols, err := im.file.Symbols()
	if at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" }); at >= 0 {
		return im.base + uintptr(symbols[at].Value), nil
	}
	return 0, errors.Join(errors.New("it has no main"), err)
}

func describe(im *image, main uintptr) (d C.struct_vs_program) {
	d.main = C.uintptr_t(main)
	if im.setsHandlers() {
		d.sets_handlers = 1
	}
	d.constants_end = C.uintptr_t(im.constantsEnd())
	d.early_constructors, d.early_constructor_count = im.table(elf.SHT_PREINIT_ARRAY)
	d.constructors, d.constructor_count = im.table(elf.SHT_INIT_ARRAY)
	d.destructors, d.destructor_count = im.table(elf.SHT_FINI_ARRAY)
	if d.destructor_count > 0 || im.importsPrefix("atexit") || im.importsPrefix("on_exit") {
		d.has_exit_handlers = 1
	}
	if im.importsPrefix("pthread_atfork") {
		d.has_fork_handlers = 1
	}
	describeStreams(im, &d)
	for _, tls := range im.segments(elf.PT_TLS) {
		d.tls_image = C.uintptr_t(im.base) + C.uintptr_t(tls.Vaddr)
		d.tls_image_size, d.tls_size, d.tls_align = C.uintptr_t(tls.Filesz), C.uintptr_t(tls.Memsz), C.uintptr_t(tls.Align)
	}
	return d
}

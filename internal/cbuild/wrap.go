package cbuild

import (
	"debug/elf"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A wrapper of f is called __wrap_f, and reaches the original as __real_f, as with
// the linker's --wrap. That redirects only references to another file, so it
// serves for the library's functions. The program's own are renamed where they are defined.
const (
	wrapPrefix = "__wrap_"
	realPrefix = "__real_"
)

// symbols are the functions that a module defines, and the names that it imports.
type symbols struct {
	*module
	global, static, imported map[string]bool
	changed                  bool
}

func readSymbols(m *module) (*symbols, error) {
	file, err := elf.Open(m.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	all, _ := file.Symbols() // an empty unit has none
	s := &symbols{module: m, global: map[string]bool{}, static: map[string]bool{}, imported: map[string]bool{}}
	for _, symbol := range all {
		switch {
		case symbol.Section == elf.SHN_UNDEF:
			s.imported[symbol.Name] = true
		case elf.ST_TYPE(symbol.Info) != elf.STT_FUNC:
		case elf.ST_BIND(symbol.Info) == elf.STB_LOCAL:
			s.static[symbol.Name] = true
		default:
			s.global[symbol.Name] = true
		}
	}
	return s, nil
}

// rewrite replaces a name wherever it follows what the pattern matches.
func (s *symbols) rewrite(pattern, name, replacement string) {
	s.assembly = regexp.MustCompile(`(?m)(`+pattern+`)`+regexp.QuoteMeta(name)+`($|[^\w.$])`).ReplaceAllString(s.assembly, "${1}"+replacement+"${2}")
	s.changed = true
}

// renameDefinition leaves the module's own references to the old name.
func (s *symbols) renameDefinition(name, replacement string) {
	s.rewrite(`^\s*\.size\s+\w+, \.-`, name, replacement)
	s.rewrite(`^|^\s*\.(?:globl|weak|type|size|set|hidden|protected)\s+`, name, replacement)
	s.assembly += "\n.globl " + replacement + "\n"
}

func (s *symbols) alias(name, original string) {
	s.assembly += fmt.Sprintf("\n.globl %[1]s\n.set %[1]s, %[2]s\n", name, original)
	s.changed = true
}

// A wrapping puts the functions of wrapper files in the place of those that they name.
type wrapping struct {
	program, wrappers []*symbols
	wrappedBy         map[string]string // the file, by function
	linkFlags         []string
}

// wrap assembles again the modules that wrappers concern, and returns the linker's flags.
func wrap(cc *compiler, modules []*module) ([]string, error) {
	if !slices.ContainsFunc(modules, func(m *module) bool { return m.Wraps }) {
		return nil, nil
	}
	w := wrapping{wrappedBy: map[string]string{}}
	for _, m := range modules {
		switch s, err := readSymbols(m); {
		case err != nil:
			return nil, err
		case m.Wraps:
			w.wrappers = append(w.wrappers, s)
		default:
			w.program = append(w.program, s)
		}
	}
	for _, wrapper := range w.wrappers {
		for _, symbol := range slices.Sorted(maps.Keys(wrapper.global)) {
			if err := w.place(wrapper, symbol); err != nil {
				return nil, err
			}
		}
	}
	if err := w.checkOriginals(); err != nil {
		return nil, err
	}
	for _, s := range slices.Concat(w.program, w.wrappers) {
		if s.changed {
			if err := s.assemble(cc); err != nil {
				return nil, err
			}
		}
	}
	return w.linkFlags, nil
}

// place makes a function of a wrapper file stand for the one that it names, with or without the prefix.
func (w *wrapping) place(wrapper *symbols, symbol string) error {
	name, prefixed := strings.CutPrefix(symbol, wrapPrefix)
	definers, spellings := w.find(name)
	switch other, twice := w.wrappedBy[name]; {
	case twice:
		return fmt.Errorf("%s is wrapped twice: by %s and by %s", name, other, wrapper.File)
	case len(definers) > 1 && definers[0].static[name]:
		return fmt.Errorf("%s: cannot wrap %s, which is static in both %s and %s", wrapper.File, name, definers[0].File, definers[1].File)
	case len(definers)+len(spellings) > 0:
	case prefixed:
		return fmt.Errorf("%s: the wrapper of %s matches nothing: the program neither defines nor calls it", wrapper.File, name)
	case slices.ContainsFunc(w.wrappers, func(s *symbols) bool { return s.imported[name] }):
		return nil // wrapper files share it
	default:
		return fmt.Errorf("%s: %s matches nothing: the program neither defines nor calls it (a helper must be static)", wrapper.File, name)
	}
	if w.wrappedBy[name] = wrapper.File; !prefixed {
		wrapper.renameDefinition(name, wrapPrefix+name)
	}
	for _, definer := range definers {
		weak := regexp.MustCompile(`(?m)^\s*\.weak\s+` + regexp.QuoteMeta(name) + `$`).MatchString(definer.assembly)
		if definer.renameDefinition(name, realPrefix+name); weak {
			definer.assembly += ".weak " + realPrefix + name + "\n"
		}
	}
	if len(definers) > 0 {
		wrapper.alias(name, wrapPrefix+name)
		return nil
	}
	for _, spelling := range spellings {
		if w.linkFlags = append(w.linkFlags, "-Wl,--wrap="+spelling); spelling != name {
			wrapper.alias(wrapPrefix+spelling, wrapPrefix+name)
		}
	}
	for _, s := range w.wrappers {
		s.rewrite(`[\s*]`, realPrefix+name, realPrefix+spellings[0])
	}
	return nil
}

// find returns the modules that define a function, or else the names under which the program imports it.
func (w *wrapping) find(name string) (definers []*symbols, spellings []string) {
	var statics []*symbols
	for _, s := range w.program {
		if s.global[name] {
			definers = append(definers, s)
		} else if s.static[name] {
			statics = append(statics, s)
		}
		for imported := range s.imported {
			if imported == name || sourceName(imported) == name {
				spellings = append(spellings, imported)
			}
		}
	}
	if len(definers)+len(spellings) == 0 {
		return statics, nil
	}
	slices.Sort(spellings)
	return definers, slices.Compact(spellings)
}

func (w *wrapping) checkOriginals() error {
	for _, wrapper := range w.wrappers {
		for _, imported := range slices.Sorted(maps.Keys(wrapper.imported)) {
			if name, ok := strings.CutPrefix(imported, realPrefix); ok && w.wrappedBy[name] == "" {
				return fmt.Errorf("%s asks for the original of %s, which is not wrapped: call it by its own name", wrapper.File, name)
			}
		}
	}
	return nil
}

// otherSpelling matches what glibc's headers put in the place of a function's name.
var otherSpelling = regexp.MustCompile(`^(?:__(?:isoc99|isoc23|xpg|sysv|posix)_(\w+)|__(\w+)_chk|` +
	`((?:f|l|p|fre|posix_f|mk|mko)?(?:open|openat|creat|stat|statat|statfs|statvfs|seek|seeko|tello|read|write|readv|writev|truncate|advise|allocate|cntl|stemp|getpos|setpos)` +
	`|readdir|scandir|alphasort|versionsort|mmap|lockf|tmpfile|sendfile|[gs]etrlimit|prlimit|glob|globfree|n?ftw)64)$`)

// sourceName returns the name by which the source calls an import.
func sourceName(symbol string) string { return otherSpelling.ReplaceAllString(symbol, "$1$2$3") }

package cbuild

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/hostpath"
)

// A commandLine is what matters to the model in the arguments of a C compiler.
type commandLine struct {
	sources, otherInputs []string
	output               string

	compilesOnly, buildsNothing, static bool

	options, portableOptions []string // of the preprocessor: as given, and with whole paths
	flags, linkFlags         []string
	libraries, folders       []string
}

var (
	// valueOption matches the options whose value is the next argument, unless it is attached.
	valueOption = regexp.MustCompile(`^(-include|-imacros|-isystem|-iquote|-idirafter|-isysroot|-iprefix|-iwithprefix(?:before)?|--sysroot` +
		`|-M[FTQ]|-X(?:linker|assembler|preprocessor)|--param|-aux-info|-dump(?:base|dir)|-[DUILlox]|-[uTzeB]$)(?s:(.*))`)
	noBuild = regexp.MustCompile(`^(-E|-S|-M|-MM|-fsyntax-only|-###|--version|--help.*|--?print-.*|-dump(machine|version|fullversion|specs))$`)

	// layoutFlag matches the flags that all files of a program must agree on, and meaningFlag the others that change what C means.
	layoutFlag  = regexp.MustCompile(`^-f(no-)?((un)?signed-(char|bitfields)|short-(enums|wchar)|pack-struct.*|ms-extensions|plan9-extensions)$`)
	meaningFlag = regexp.MustCompile(`^(--?std=.*|-ansi|-trigraphs|-m.*|-f(no-)?(wrapv|trapv|gnu89-inline|asm|permissive|freestanding|openmp|(exec|input)-charset=.*))$`)
	// codeFlag matches the machine's options that only shape code, in ways that the host does not expect.
	codeFlag = regexp.MustCompile(`^-m(no-)?(cmodel=.*|tls-.*|fentry|record-mcount|omit-leaf-frame-pointer|indirect-branch.*|function-return=.*|direct-extern-access)$`)
	nameFlag = regexp.MustCompile(`--?(wrap|defsym)[=,][^,]+|--allow-multiple-definition|-z,muldefs`)
)

func layoutFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !layoutFlag.MatchString(flag) })
}

func parseCommandLine(args []string) (*commandLine, error) {
	line, language, forLinker := new(commandLine), "none", ""
	args = expandResponseFiles(args)
	for i := 0; i < len(args); i++ {
		arg, value := args[i], ""
		if match := valueOption.FindStringSubmatch(arg); match != nil {
			if arg, value = match[1], match[2]; value == "" && i+1 < len(args) {
				i++
				value = args[i]
			}
		}
		switch {
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			if language == "c" || language == "none" && filepath.Ext(arg) == ".c" {
				line.sources = append(line.sources, arg)
			} else if language != "c-header" && filepath.Ext(arg) != ".h" {
				line.otherInputs = append(line.otherInputs, arg)
			}
		case arg == "-x":
			language = value
		case arg == "-Xlinker":
			forLinker += "," + value
		case strings.HasPrefix(arg, "-Wl,"):
			forLinker += arg[len("-Wl"):]
		case slices.Contains([]string{"-m16", "-m32", "-mx32"}, arg):
			return nil, fmt.Errorf("%s is not modelled: programs are checked as x86-64", arg)
		default:
			line.note(arg, value)
		}
	}
	for _, flag := range nameFlag.FindAllString(forLinker, -1) {
		line.linkFlags = append(line.linkFlags, "-Wl,"+flag)
	}
	return line, nil
}

// note takes in one option. What is left out concerns only warnings, speed or the native build.
func (line *commandLine) note(option, value string) {
	switch option {
	case "-o":
		line.output = value
	case "-c":
		line.compilesOnly = true
	case "-static":
		line.static = true
	case "-l":
		line.libraries = append(line.libraries, value)
	case "-L":
		line.folders = append(line.folders, value)
	case "-nostdinc":
		line.options, line.portableOptions = append(line.options, option), append(line.portableOptions, option)
	case "-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot":
		if option == "--sysroot" {
			value = strings.TrimPrefix(value, "=")
		}
		line.options = append(line.options, option, value)
		if whole, err := hostpath.Abs(value); err == nil && option != "-D" && option != "-U" && exists(whole) {
			value = whole
		}
		line.portableOptions = append(line.portableOptions, option, value)
	}
	switch {
	case noBuild.MatchString(option):
		line.buildsNothing = true
	case layoutFlag.MatchString(option) || meaningFlag.MatchString(option) && !codeFlag.MatchString(option):
		line.flags = append(line.flags, option)
	case option == "-Xpreprocessor" || strings.HasPrefix(option, "-Wp,"):
		for part := range strings.SplitSeq(cmp.Or(value, option), ",") {
			if len(part) > 2 && slices.Contains([]string{"-D", "-U", "-I"}, part[:2]) {
				line.note(part[:2], part[2:])
			}
		}
	}
}

var (
	responseWord    = regexp.MustCompile(`(?s)(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|[^\s\\"'])+`)
	responseQuoting = regexp.MustCompile(`(?s)\\(.)|"((?:\\.|[^"\\])*)"|'([^']*)'`)
	responseEscape  = regexp.MustCompile(`(?s)\\(.)`)
)

// expandResponseFiles puts the words of each @FILE in its place.
func expandResponseFiles(args []string) (expanded []string) {
	for _, arg := range args {
		name, isFile := strings.CutPrefix(arg, "@")
		if !isFile || !exists(name) {
			expanded = append(expanded, arg)
			continue
		}
		text, _ := os.ReadFile(name) // if it cannot be read, the compiler says so
		for _, word := range responseWord.FindAllString(string(text), -1) {
			expanded = append(expanded, responseQuoting.ReplaceAllStringFunc(word, func(part string) string {
				if part[0] != '\\' {
					part = part[1 : len(part)-1]
				}
				return responseEscape.ReplaceAllString(part, "$1")
			}))
		}
	}
	return expanded
}

func (line *commandLine) links() bool {
	return !line.compilesOnly && !line.buildsNothing && len(line.sources)+len(line.libraries)+len(line.otherInputs) > 0
}

// outputOf returns the file in which a source ends up.
func (line *commandLine) outputOf(source string) string {
	if line.compilesOnly {
		return cmp.Or(line.output, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+".o")
	}
	return cmp.Or(line.output, "a.out")
}

// sharedLibraries lists the project's own, whose code the linker leaves out of its output.
func (line *commandLine) sharedLibraries() (paths []string) {
	for _, input := range line.otherInputs {
		if strings.Contains(filepath.Base(input), ".so") {
			paths = append(paths, input)
		}
	}
	for _, name := range line.libraries {
		var candidates []string
		for _, folder := range line.folders {
			candidates = append(candidates, filepath.Join(folder, "lib"+name+".so"), filepath.Join(folder, "lib"+name+".a"))
		}
		if at := slices.IndexFunc(candidates, exists); at >= 0 && !line.static {
			paths = append(paths, candidates[at])
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !IsBinary(path) })
}

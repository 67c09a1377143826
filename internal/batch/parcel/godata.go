package parcel

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/internal/gobuild"
)

// A test can open any file, and one that is missing could change its verdict. But each file
// that is packed is one whose change runs the job again. So the sources are asked how far
// the tests can reach, and where they leave a doubt the answer is the further.

var (
	// opensNothing matches the packages through which no file can be opened.
	opensNothing = lazily(`^(bufio|bytes|cmp|context|embed|errors|flag|fmt|io|iter|log|log/slog|maps|path|reflect|regexp|runtime|` +
		`slices|sort|strconv|strings|testing|testing/(iotest|quick|synctest)|time|unique|unsafe|weak|` +
		`(compress|container|encoding|hash|math|sync|unicode)(/.*)?|crypto/(hmac|md5|rand|sha\d+|subtle)|github\.com/vscheck/vscheck/vs)$`)
	// includes matches the uses of cgo and of the assembler that can read a header anywhere.
	includes = lazily(`(?m)^\s*(import[\s(]+)?"C"|^#include "[^"]*/`)
	// climbs matches the ways in which code gets to the folders above its own, and climbsByName those open to data.
	climbs       = lazily(`\b(Getwd|Caller|Callers|filepath\.Abs|EvalSymlinks|Executable)\(|"PWD"|vscheck/vs/cprog"`)
	climbsByName = lazily("(^|[^.])\\.\\.[/\\\\]|[\"`/]\\.\\.[\"`]")
	// readsGo matches the signs that code takes Go files for data.
	readsGo = lazily(`\.go"|"go/(build|importer|parser)"|x/tools/go/`)
	// lists matches the ways to a file whose name the code need not spell.
	lists = lazily(`\b(Read[dD]ir(names)?|Walk(Dir)?|Glob|CopyFS|AddFS|FileServer(FS)?)\(|"\."\s*\+|["/]\.%[sv]`)
	// hiddenStem matches the start of a hidden file's name, and hiddenPath that in a path in quotes.
	hiddenStem = lazily(dotName)
	hiddenPath = lazily("[\"`/](" + dotName + ")")
	// upwardPath matches a path in quotes that begins with "..", and nextElement what parts it in a call of Join.
	upwardPath  = lazily("[\"`](\\.\\./[^\"`\n]*)[\"`]")
	nextElement = lazily(`",\s*"`)
)

const dotName = `\.[\pL\pN]+`

// lazily keeps the compiling of a pattern out of the start of every process.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// addData adds the files that the tests may open.
func (s *selection) addData(packages []gobuild.Input, named []string) {
	folder, opens, leaves := s.tested, len(named) > 0, false
	for _, p := range packages {
		if p.Own && p.Folder != folder {
			continue
		}
		opens = opens || slices.ContainsFunc(p.Imports, func(path string) bool { return !opensNothing().MatchString(path) })
		for _, file := range p.Files {
			text := s.text(file)
			if includes().Match(text) {
				opens, leaves, s.headers = true, true, s.headers || !p.Downloaded
			}
			leaves = leaves || climbs().Match(text) || climbsByName().Match(text)
			s.withGo = s.withGo || readsGo().Match(text)
			s.lists = s.lists || lists().Match(text)
			for _, match := range hiddenPath().FindAllSubmatch(text, -1) {
				s.spelt[string(match[1])] = true
			}
			if !p.Downloaded && bytes.Contains(text, []byte("..")) {
				for _, match := range upwardPath().FindAllSubmatch(nextElement().ReplaceAll(text, []byte("/")), -1) {
					if path := string(match[1]); staysNear(folder, path) {
						named = append(slices.Clip(named), path)
					}
				}
			}
		}
	}
	s.addTree(filepath.Join(folder, "testdata"), everything) // the testing package reads a fuzz test's seeds there
	if !opens {
		return
	}
	for _, path := range named {
		// One that leads to a folder above is only the start of a path.
		if path = resolve(folder, path); contains(path, folder) {
			leaves = leaves || path != folder
		} else {
			s.addFollowed(path)
		}
	}
	s.addTree(folder, dataOnly)
	if !leaves && !slices.ContainsFunc(slices.Collect(maps.Keys(s.files)), func(file string) bool {
		return contains(folder, file) && filepath.Base(file) != "go.mod" && climbsByName().Match(s.text(file))
	}) {
		return
	}
	for _, p := range packages {
		if !p.Downloaded && (!p.Own || p.Folder == folder) {
			s.addTree(cmp.Or(p.Module, p.Folder), dataOnly)
		}
	}
}

// staysNear reports whether a path from a folder stays below the root and the home folder.
// One that does not is a test's bad input, such as ../../../etc/passwd, and must not be sent.
func staysNear(folder, path string) bool {
	for path = filepath.ToSlash(filepath.Clean(path)) + "/"; strings.HasPrefix(path, "../"); path = path[len("../"):] {
		folder = filepath.Dir(folder)
	}
	home, _ := os.UserHomeDir()
	return folder != filepath.Dir(folder) && !contains(folder, home)
}

// text returns what a file holds, unless that is too much to be written by hand.
func (s *selection) text(file string) []byte {
	if info, err := os.Stat(file); err != nil || info.Size() > 1<<20 && filepath.Ext(file) != ".go" {
		return nil
	}
	text, err := os.ReadFile(file)
	s.fail(err)
	return text
}

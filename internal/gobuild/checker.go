package gobuild

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "github.com/vscheck/vscheck" // fills embedded.Sources
	"github.com/vscheck/vscheck/internal/embedded"
	"github.com/vscheck/vscheck/internal/rewrite"
)

const (
	ownModule = "github.com/vscheck/vscheck"
	standins  = "internal/standin"
)

// placeOf returns the path that a folder of this module has as a standard package.
// Being standard keeps it clear of the user's go.mod, go line, vendor folder and workspace.
func placeOf(folder string) string {
	switch {
	case folder == "internal/hook/self":
		// The assembler must run in a real folder, and this one has no package of its own.
		return "internal"
	case strings.HasPrefix(folder+"/", standins+"/testing/"):
		return strings.TrimPrefix(folder, standins+"/")
	}
	return path.Join(rewrite.Root, strings.TrimPrefix(folder, "internal/"))
}

// A transplant is the checker's sources, made fit for the standard library.
type transplant struct {
	files   map[string]map[string][]byte // by folder of this module, and name
	imports map[string]bool              // of the standard library
}

// overlayChecker returns the part of the overlay that all builds share: the
// checker, and the changes to the standard packages that it imports.
func (b *builder) overlayChecker() (overlay, error) {
	t := transplant{map[string]map[string][]byte{}, map[string]bool{}}
	if err := fs.WalkDir(embedded.Sources, standins, func(folder string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = t.add(folder)
		}
		return err
	}); err != nil {
		return nil, err
	}
	roots, err := b.list(false, slices.Sorted(maps.Keys(t.imports)))
	if err != nil {
		return nil, err
	}
	// Some are imported only on another system.
	roots = slices.DeleteFunc(roots, func(u *unit) bool { return len(u.Errors) > 0 })
	all, err := changesOf(closure(roots...))
	if err != nil {
		return nil, err
	}
	root, err := b.overlaidRoot()
	if err != nil {
		return nil, err
	}
	own, err := storedOverlay(hash("checker", root, b.env["GOVERSION"]), func() (map[string][]byte, error) { return t.planted(b.toolchain, root), nil })
	maps.Copy(all, own)
	return all, err
}

// add takes in a folder, and those that it imports.
func (t transplant) add(folder string) error {
	if t.files[folder] != nil {
		return nil
	}
	t.files[folder] = map[string][]byte{}
	entries, err := embedded.Sources.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("this vscheck lacks some of its own sources: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if ext := path.Ext(name); ext != ".go" && ext != ".s" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		data, err := embedded.Sources.ReadFile(path.Join(folder, name))
		if err == nil && path.Ext(name) == ".go" {
			data, err = t.redirect(name, data)
		}
		if err != nil {
			return err
		}
		t.files[folder][name] = data
	}
	return nil
}

// redirect points a file's imports of this module to their new places.
func (t transplant) redirect(name string, source []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Backward(file.Imports) {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if folder, ok := strings.CutPrefix(imported, ownModule+"/"); ok {
			source = slices.Concat(source[:spec.Path.Pos()-file.FileStart], []byte(strconv.Quote(placeOf(folder))), source[spec.Path.End()-file.FileStart:])
			if err := t.add(folder); err != nil {
				return nil, err
			}
		} else if first, _, _ := strings.Cut(imported, "/"); !strings.Contains(first, ".") {
			t.imports[imported] = true
		}
	}
	return source, nil
}

// planted returns the files by their paths in GOROOT. They displace the package that was in their folder.
//
// Go's cache takes two copies of a release for one, but keeps the whole path of a
// file from an overlay. Naming the root in each file keeps the copies apart.
func (t transplant) planted(in *toolchain, root string) map[string][]byte {
	planted := map[string][]byte{}
	for folder, files := range t.files {
		if len(files) == 0 {
			continue
		}
		dir := in.standard(placeOf(folder))
		for _, old := range goFilesIn(dir) {
			planted[old] = nil
		}
		for name, data := range files {
			planted[filepath.Join(dir, name)] = fmt.Appendf(data, "\n// %q\n", root)
		}
	}
	return planted
}

func goFilesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // most of the checker's folders are not there
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

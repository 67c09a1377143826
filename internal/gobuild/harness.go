package gobuild

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A harness needs no rewriting, and its test runs in the plain binary. This file
// tells such tests from ordinary ones, and keeps package vs out of those.

const vsPath = ownModule + "/vs"

// Survey sorts the functions that may be tests by whether they can come to
// vs.Check or vs.Explore. It goes by names alone, so some of the harnesses may never get there.
func (p *Package) Survey() (harnesses, ordinary []string, err error) {
	if _, err := p.key(); err != nil {
		return nil, nil, err
	}
	leading := map[*unit]map[string]bool{} // by package, the names that lead to a check
	for _, u := range closure(p.main) {
		if u.PkgPath == vsPath {
			leading[u] = map[string]bool{"Check": true, "Explore": true}
		}
		imported := map[string]bool{}
		for _, other := range u.imports {
			for name := range leading[other] {
				imported[name] = true
			}
		}
		underTest := u.ForTest == p.Path && strings.TrimSuffix(u.PkgPath, "_test") == p.Path
		if u == p.main || len(imported) == 0 && (!underTest || len(leading) == 0) {
			continue
		}
		files, err := u.parseAll()
		if err != nil {
			return nil, nil, p.blame(err)
		}
		if leading[u] == nil {
			leading[u] = leadingNames(files, imported)
		}
	}
	if len(leading) == 0 {
		return nil, nil, nil
	}
	err = p.eachTest(func(home, name string) {
		if leading[p.main.imports[home]][name] && strings.HasPrefix(name, "Test") {
			harnesses = append(harnesses, name)
		} else {
			ordinary = append(ordinary, name)
		}
	})
	return harnesses, ordinary, err
}

// Tests returns the names of the top-level tests, examples and fuzz tests, and builds nothing.
func (p *Package) Tests() (names []string, err error) {
	if _, err := p.key(); err != nil {
		return nil, err
	}
	err = p.eachTest(func(_, name string) { names = append(names, name) })
	return names, err
}

// eachTest reads the generated main, which names each test as _test.Name or _xtest.Name. Home is the path of its package.
func (p *Package) eachTest(visit func(home, name string)) error {
	main, err := p.main.parseAll()
	if err != nil {
		return err
	}
	ast.Inspect(main[0], func(n ast.Node) bool {
		if entry, ok := n.(*ast.CompositeLit); ok && len(entry.Elts) >= 2 {
			if test, ok := entry.Elts[1].(*ast.SelectorExpr); ok && !strings.HasPrefix(test.Sel.Name, "Benchmark") {
				visit(p.Path+map[string]string{"_xtest": "_test"}[fmt.Sprint(test.X)], test.Sel.Name)
			}
		}
		return true
	})
	return nil
}

func (u *unit) parseAll() ([]*ast.File, error) {
	p := *u.Package
	p.Fset = token.NewFileSet()
	err := parse(&p, false)
	return p.Syntax, err
}

// leadingNames returns the names of a package's declarations that mention one of
// the imported names, or each other. A method's name stands for its type as well.
func leadingNames(files []*ast.File, imported map[string]bool) map[string]bool {
	mentions := map[string][]string{} // by name, the declarations that have it
	var found []string
	for _, file := range files {
		note := func(declared string, n ast.Node) {
			ast.Inspect(n, func(n ast.Node) bool {
				if name, ok := n.(*ast.Ident); ok {
					mentions[name.Name] = append(mentions[name.Name], declared)
				}
				return true
			})
			if mentionsImported(file, n, imported) {
				found = append(found, declared)
			}
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				note(decl.Name.Name, decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if value, ok := spec.(*ast.ValueSpec); ok {
						for _, name := range value.Names {
							note(name.Name, value)
						}
					}
				}
			}
		}
	}
	leading := map[string]bool{}
	for i := 0; i < len(found); i++ {
		if name := found[i]; !leading[name] && name != "_" {
			leading[name], found = true, append(found, mentions[name]...)
		}
	}
	return leading
}

// mentionsImported is exact for vs.Check and vs.Explore, whose names are common ones.
func mentionsImported(file *ast.File, n ast.Node, imported map[string]bool) (found bool) {
	vsName, dotted := "", false
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if dotted = dotted || name == "."; importPath == vsPath {
			vsName = name
		}
	}
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			common := vsName != "" && (n.Sel.Name == "Check" || n.Sel.Name == "Explore")
			found = found || imported[n.Sel.Name] && (!common || fmt.Sprint(n.X) == vsName)
		case *ast.Ident:
			found = found || dotted && imported[n.Name]
		}
		return !found
	})
	return found
}

// disarmed returns package vs for a rewritten build. The model that it would use
// is not the one that runs the test, so a thread that calls it is refused.
func (u *unit) disarmed() (overlay, error) {
	key, err := u.key()
	if err != nil || u.PkgPath != vsPath {
		return nil, err
	}
	return storedOverlay(key, func() (map[string][]byte, error) {
		files := map[string][]byte{}
		for _, path := range u.GoFiles {
			source, err := os.ReadFile(path)
			if err == nil && !strings.HasSuffix(path, "_test.go") {
				files[path], err = disarm(path, source)
			}
			if err != nil {
				return nil, err
			}
		}
		return u.withOwnPaths(files), nil
	})
}

func disarm(path string, source []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	insert := func(at token.Pos, text string) {
		source = slices.Insert(source, int(at-file.FileStart), []byte(text)...)
	}
	name := "_"
	for _, decl := range slices.Backward(file.Decls) {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || !f.Name.IsExported() || f.Body == nil || f.Type.Results != nil && fmt.Sprint(f.Type.Results.List[0].Type) == "Option" {
			continue
		}
		reason := fmt.Sprintf("%s of package vs is for a harness, and is called outside vs.Check", f.Name)
		if f.Recv == nil && (f.Name.Name == "Check" || f.Name.Name == "Explore") {
			reason = fmt.Sprintf("vs.%s is called in a test that was taken for an ordinary one: "+
				"call it from the test or a function that the test names, with a package vs as new as this command", f.Name)
		}
		name = "vscheckHook"
		insert(f.Body.Lbrace+1, fmt.Sprintf("%s.Forbid(%q);", name, reason))
	}
	insert(file.Name.End(), fmt.Sprintf("; import %s %q", name, placeOf("internal/hook")))
	return source, nil
}

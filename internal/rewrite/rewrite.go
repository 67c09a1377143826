// Package rewrite turns Go source into source that runs on the model. It edits
// the text, and every token keeps its line, so positions are those of the original.
package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/packages"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// Root is the folder of the standard library under which a build finds the checker's own packages.
const Root = "vscheck"

// A job is the rewriting of one variant of a package.
type job struct {
	*packages.Package
	policy
	diverted map[string]bool // by name, whether the function has been found
	// The files that are added, without and with the tests.
	plain, tests addition
	files        map[string][]byte
	effects      map[*types.Func]spin.Effects // of the package's functions, as far as loops have asked
}

// Package returns the files that differ or are new, by their paths. A file
// comes out the same in each variant of its package.
func Package(p *packages.Package, standard bool) (map[string][]byte, error) {
	j := &job{Package: p, policy: policyOf(p.PkgPath, standard), diverted: diversionsOf(p.PkgPath), files: map[string][]byte{}}
	if j.treatment == Untouched || len(p.GoFiles) == 0 {
		return nil, nil
	}
	for _, path := range p.GoFiles {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if j.rewrites(path) {
			err = j.rewriteFile(path, source)
		} else {
			err = j.patchFile(path, source)
		}
		if err != nil {
			return nil, err
		}
	}
	j.addFiles()
	for name, found := range j.diverted {
		if !found && standard {
			return nil, fmt.Errorf("this Go has no function %s, which vscheck models", name)
		}
	}
	return j.files, nil
}

func (j *job) syntaxOf(path string) *ast.File {
	for _, syntax := range j.Syntax {
		if j.Fset.File(syntax.FileStart).Name() == path {
			return syntax
		}
	}
	return nil
}

// A file is one file of a job, as it is being changed.
type file struct {
	*job
	*editor
	path    string
	syntax  *ast.File
	info    *types.Info
	added   *addition
	imports []string // further specifications

	// spinEdits and preceding hold what is to be done to the statements of loops.
	spinEdits map[ast.Node][]func()
	preceding map[ast.Node][]string

	stack []ast.Node // from the file down to the node in hand
	// selected holds the sends and receives that are cases of a select.
	selected map[ast.Node]bool
	// needed holds the imports that are still used, though some of their names have stand-ins.
	needed map[string]bool
	// used holds, by function, the packages whose variables it may change.
	used map[ast.Node][]string
}

func (j *job) open(path string, source []byte, fset *token.FileSet, syntax *ast.File) (*file, error) {
	positions := fset.File(syntax.FileStart)
	if positions.Size() != len(source) {
		return nil, fmt.Errorf("%s has changed while it was being read", path)
	}
	f := &file{job: j, editor: &editor{positions: positions, source: source}, path: path, syntax: syntax, added: &j.plain}
	if isTest(path) {
		f.added = &j.tests
	}
	f.added.exists = true
	return f, nil
}

func (j *job) rewriteFile(path string, source []byte) error {
	f, err := j.open(path, source, j.Fset, j.syntaxOf(path))
	if err != nil {
		return err
	}
	f.info, f.selected, f.needed, f.used = j.TypesInfo, map[ast.Node]bool{}, map[string]bool{}, map[ast.Node][]string{}
	ast.Inspect(f.syntax, func(n ast.Node) bool {
		if n != nil {
			f.stack = append(f.stack, n)
			f.enter(n)
		} else {
			f.leave(f.stack[len(f.stack)-1])
			f.markSpin(f.stack[len(f.stack)-1])
			f.stack = f.stack[:len(f.stack)-1]
		}
		return true
	})
	f.swapImports()
	f.divertFunctions()
	f.takeOverTestMain()
	f.followLinks()
	if j.resets {
		f.repeatInitialisation()
	}
	f.allowGenerics()
	f.close()
	return nil
}

func (f *file) enter(n ast.Node) {
	if s, ok := n.(*ast.ForStmt); ok {
		f.planSpin(s)
	}
	if clause, ok := n.(*ast.CommClause); ok && clause.Comm != nil {
		f.selected[operationOf(clause)] = true
	}
}

// leave rewrites a node, whose children have been rewritten.
func (f *file) leave(n ast.Node) {
	switch n := n.(type) {
	case *ast.GoStmt:
		f.goStatement(n)
	case *ast.SendStmt:
		f.send(n)
	case *ast.UnaryExpr:
		f.receive(n)
	case *ast.CallExpr:
		f.builtinCall(n)
	case *ast.SelectStmt:
		f.selectStatement(n)
	case *ast.RangeStmt:
		f.rangeStatement(n)
	case *ast.IndexExpr:
		f.mapStore(n)
	case *ast.CompositeLit:
		f.mapLiteral(n)
	case *ast.Ident:
		f.standIn(n)
		f.noteUse(n)
		f.borrow(n)
	case *ast.FuncDecl:
		f.announceUses(n, n.Body)
	case *ast.FuncLit:
		f.announceUses(n, n.Body)
	}
}

// close adds the file to the job's result, if it has changed.
func (f *file) close() {
	for _, spec := range f.imports {
		f.insertAfter(f.syntax.Name.Pos(), f.syntax.Name.End(), "; import "+spec)
	}
	if f.changed() {
		f.files[f.path] = f.result()
	}
}

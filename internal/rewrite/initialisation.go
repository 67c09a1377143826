package rewrite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// An addition is what goes into two further files, which are initialised first and last.
// A variable in any other place would hold back the initialisers that depend on it.
type addition struct {
	exists  bool // the package has files of this sort
	imports []string
	first   []string

	zeroed       []string            // statements
	initialisers map[ast.Expr]string // likewise, by the expression that each repeats
	inits        []string
	joined       []string // the packages whose variables the initialisers use
}

func (a *addition) declareFirst(imported, declaration string) {
	a.imports, a.first = appendNew(a.imports, imported), appendNew(a.first, declaration)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// identifier returns a name that is the same whenever it is made for the same thing.
func identifier(kind, thing string) string {
	return fmt.Sprintf("_vs_%s_%.6x", kind, sha256.Sum256([]byte(thing)))
}

func (f *file) identifierAt(kind string, n ast.Node) string {
	return identifier(kind, fmt.Sprint(filepath.Base(f.path), " ", f.positions.Offset(n.Pos())))
}

// repeatInitialisation makes a function of each initialiser and each init, in the file whose imports they need.
func (f *file) repeatInitialisation() {
	for _, declaration := range f.syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Name.Name == "init" && d.Recv == nil {
				name := f.identifierAt("init", d)
				f.replaceNode(d.Name, "%s", name)
				f.declare("%sfunc init() { %s() }", f.at(d.Pos()), name)
				f.added.inits = append(f.added.inits, name+"()")
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if d.Tok == token.VAR && !f.isSetElsewhere(d, spec.(*ast.ValueSpec)) {
					f.repeatVariables(spec.(*ast.ValueSpec))
				}
			}
		}
	}
}

// isSetElsewhere reports whether the linker gives variables their value, or their place.
func (f *file) isSetElsewhere(d *ast.GenDecl, spec *ast.ValueSpec) bool {
	previous := f.syntax.Package
	for _, other := range f.syntax.Decls {
		if other.End() < d.Pos() {
			previous = other.End()
		}
	}
	for _, other := range d.Specs {
		if other.End() < spec.Pos() {
			previous = other.End()
		}
	}
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:embed") && previous < comment.Pos() && comment.Pos() < spec.Pos() ||
				spec.Values == nil && strings.HasPrefix(comment.Text, "//go:linkname "+spec.Names[0].Name+" ") {
				return true
			}
		}
	}
	return false
}

func (f *file) repeatVariables(spec *ast.ValueSpec) {
	var names []string
	for i, name := range spec.Names {
		if names = append(names, name.Name); f.isLinkersString(spec, i) {
			again := f.identifierAt("keep", name)
			f.added.declareFirst("lang", fmt.Sprintf("var %s = _vs_lang.Keep(&%s)", again, name.Name))
			f.added.zeroed = append(f.added.zeroed, again+"()")
		} else if !isBlank(name) {
			f.added.zeroed = append(f.added.zeroed, "_vs_lang.Zero(&"+name.Name+")")
		}
	}
	for i, value := range spec.Values {
		if f.isLinkersString(spec, i) {
			continue
		}
		targets, function := names[i], f.identifierAt("set", value)
		if len(spec.Values) < len(names) {
			targets = strings.Join(names, ", ")
		} else if targets == "_" && spec.Type != nil {
			targets = "var _ " + f.text(spec.Type)
		}
		statements := targets + " = " + f.placed(value)
		if variable := f.info.Defs[spec.Names[i]]; targets == names[i] && targets != "_" && isImmutable(variable.Type()) {
			// Whoever has a copy of the first value compares it with this.
			f.declare("var %sAgain = %s.Keep(&%s)", function, f.lang(), targets)
			if f.onlyConstructs(value) {
				statements = ""
			}
			statements += "; " + function + "Again()"
		}
		f.declare("%sfunc %s() { %s }", f.at(value.Pos()), function, statements)
		if f.added.initialisers == nil {
			f.added.initialisers = map[ast.Expr]string{}
		}
		f.added.initialisers[value] = function + "()"
	}
}

// isLinkersString reports whether the linker's -X can give a variable its first value.
func (f *file) isLinkersString(spec *ast.ValueSpec, i int) bool {
	variable := f.info.Defs[spec.Names[i]]
	return variable != nil && !isBlank(spec.Names[i]) && types.Identical(variable.Type(), types.Typ[types.String]) &&
		(spec.Values == nil || len(spec.Values) == len(spec.Names) && f.info.Types[spec.Values[i]].Value != nil)
}

// onlyConstructs reports whether an expression makes an error or a regular expression of a constant.
func (f *file) onlyConstructs(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 || !f.isFixed(call.Args[0]) {
		return false
	}
	function, ok := f.info.Uses[nameOf(call.Fun)].(*types.Func)
	return ok && slices.Contains([]string{"errors.New", "fmt.Errorf", "regexp.MustCompile"}, function.FullName())
}

func (j *job) addFiles() {
	var all addition // with the tests, that is what both have
	for suffix, a := range []*addition{&j.plain, &j.tests} {
		all.zeroed, all.inits = append(all.zeroed, a.zeroed...), append(all.inits, a.inits...)
		statements := slices.Clone(all.zeroed)
		if j.resets {
			for _, initialiser := range j.TypesInfo.InitOrder {
				if call := cmp.Or(j.plain.initialisers[initialiser.Rhs], a.initialisers[initialiser.Rhs]); call != "" {
					statements = append(statements, call)
				}
			}
		}
		ending := []string{".go", "_test.go"}[suffix]
		if strings.HasSuffix(j.Name, "_test") { // it shares its folder with the package that it tests
			ending = "_external" + ending
		}
		if statements = append(statements, all.inits...); a.exists && len(statements) > 0 {
			a.declareFirst("lang", fmt.Sprintf("var _ = _vs_lang.Begin(%q)", j.PkgPath))
			j.addFile("zzzz_vscheck"+ending, []string{"lang"},
				fmt.Sprintf("func init() {\n_vs_lang.End(func() {\n%s\n}, %#v...)\n}", strings.Join(statements, "\n"), a.joined))
		}
		if len(a.first) > 0 {
			j.addFile("0000_vscheck"+ending, a.imports, a.first...)
		}
	}
}

func (j *job) addFile(name string, imports []string, declarations ...string) {
	text := fmt.Appendf(nil, "//go:build %s\n\npackage %s\n\n", oldest, j.Name)
	for _, imported := range imports {
		text = fmt.Appendf(text, "import _vs_%s %q\n", imported, Root+"/"+imported)
	}
	j.files[filepath.Join(filepath.Dir(j.GoFiles[0]), name)] = append(text, "\n"+strings.Join(declarations, "\n")+"\n"...)
}

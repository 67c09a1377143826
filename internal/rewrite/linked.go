package rewrite

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// A substitute is what is done in place of a function of the runtime.
type substitute struct {
	imported   string
	expression string // of that package's name, and the function's parameters
}

// substitutes has the functions that libraries get at by go:linkname, and
// that would read the real clock, draw real random numbers, or hold up the switch between threads.
var substitutes = map[string]substitute{
	"runtime.nanotime":     {"time", "%s.Now().UnixNano()"},
	"runtime.nanotime1":    {"time", "%s.Now().UnixNano()"},
	"runtime.cputicks":     {"time", "%s.Now().UnixNano()"},
	"runtime.rand":         {"math/rand", "%s.Uint64()"},
	"runtime.fastrand64":   {"math/rand", "%s.Uint64()"},
	"runtime.fastrand":     {"math/rand", "%s.Uint32()"},
	"runtime.cheaprand":    {"math/rand", "%s.Uint32()"},
	"runtime.fastrandn":    {"math/rand", "uint64(%s.Uint32()) * uint64(%s) >> 32"},
	"runtime.cheaprandn":   {"math/rand", "uint64(%s.Uint32()) * uint64(%s) >> 32"},
	"runtime.procPin":      {},
	"sync.runtime_procPin": {},
}

// followLinks moves each such link to another name, and gives the old name a body, which
// refuses if there is no substitute. It also tells of functions that C can call.
func (f *file) followLinks() {
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if len(words) == 2 && words[0] == "//export" && f.importsC() {
				f.added.declareFirst("lang", "var _ = _vs_lang.Export()")
			}
			if len(words) != 3 || words[0] != "//go:linkname" {
				continue
			}
			if instead, ok := substitutes[words[2]]; ok {
				f.unlink(comment, words[1], words[2], instead)
			}
		}
	}
}

func (f *file) importsC() bool {
	return slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

func (f *file) unlink(directive *ast.Comment, name, target string, instead substitute) {
	at := slices.IndexFunc(f.syntax.Decls, func(d ast.Decl) bool {
		function, ok := d.(*ast.FuncDecl)
		return ok && function.Name.Name == name && function.Body == nil && function.Type.Results.NumFields() == 1
	})
	if at < 0 {
		return
	}
	function := f.syntax.Decls[at].(*ast.FuncDecl)
	result := f.text(function.Type.Results.List[0].Type)
	f.replaceNode(directive, "//go:linkname _vs_%s %s", name, target)
	f.replaceNode(function.Name, "_vs_%s", name)
	var parameters, arguments []string
	for _, field := range function.Type.Params.List {
		argument := fmt.Sprint("_vsa", len(arguments))
		parameters, arguments = append(parameters, argument+" "+f.text(field.Type)), append(arguments, argument)
	}
	var body string
	if instead.imported == "" {
		body = fmt.Sprintf("%s.Forbid(%q); return _vs_%s(%s)", f.lang(), target+" is not modelled", name, strings.Join(arguments, ", "))
	} else {
		operands := []any{f.importAs(instead.imported)}
		for _, argument := range arguments {
			operands = append(operands, argument)
		}
		body = fmt.Sprintf("return %s(%s)", result, fmt.Sprintf(instead.expression, operands...))
	}
	f.declare("%sfunc %s(%s) %s { %s }", f.at(function.Pos()), name, strings.Join(parameters, ", "), result, body)
}

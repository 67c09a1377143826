package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	_ "github.com/vscheck/vscheck/internal/gohost" // for its diversions
	"github.com/vscheck/vscheck/internal/hook"
)

// diversionsOf returns the names of a package's diverted functions, none of them yet found.
func diversionsOf(path string) map[string]bool {
	names := map[string]bool{}
	for _, name := range slices.AppendSeq(hook.Diversions(), maps.Keys(prologues)) {
		if rest, ok := strings.CutPrefix(name, path+"."); ok && !strings.Contains(rest, "/") {
			names[name] = false
		}
	}
	return names
}

// patchFile needs no types.
func (j *job) patchFile(path string, source []byte) error {
	if len(j.diverted) == 0 && !bytes.Contains(source, []byte("\tgo ")) {
		return nil
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	f, err := j.open(path, source, fset, syntax)
	if err != nil {
		return err
	}
	f.guardGoStatements(syntax)
	f.divertFunctions()
	f.close()
	return nil
}

func (f *file) guardGoStatements(within ast.Node) {
	ast.Inspect(within, func(n ast.Node) bool {
		statement, ok := n.(*ast.GoStmt)
		if ok {
			f.guardGoStatements(statement.Call)
			reason := fmt.Sprintf("package %s starts a goroutine here, outside the checker's control", f.PkgPath)
			f.replaceNode(n, "{ %s.Forbid(%q); %s }", f.hook(), reason, f.text(n))
		}
		return !ok
	})
}

func (f *file) divertFunctions() {
	for _, declaration := range f.syntax.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil || len(f.diverted) == 0 {
			continue
		}
		name := function.Name.Name
		if function.Recv != nil {
			name = strings.TrimPrefix(f.text(function.Recv.List[0].Type), "*") + "." + name
		}
		if _, wanted := f.diverted[f.PkgPath+"."+name]; wanted {
			f.diverted[f.PkgPath+"."+name] = true
			if prologue, ok := prologues[f.PkgPath+"."+name]; ok {
				f.prepend(function.Body, "%s", strings.ReplaceAll(prologue, "HOOK", f.hook()))
			} else {
				f.divert(function, name)
			}
		}
	}
}

// divert gives a function its prologue. Its type is declared outside, where no parameter hides a name.
func (f *file) divert(function *ast.FuncDecl, name string) {
	var parameters, arguments []string
	for _, list := range []*ast.FieldList{function.Recv, function.Type.Params} {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			kind := f.text(field.Type)
			for _, name := range f.nameAll(field) {
				if strings.HasPrefix(kind, "...") {
					name += "..."
				}
				parameters, arguments = append(parameters, kind), append(arguments, name)
			}
		}
	}
	slot := "_vs_" + strings.ReplaceAll(name, ".", "_")
	call := fmt.Sprintf("_vsf.(%sType)(%s)", slot, strings.Join(arguments, ", "))
	results := ""
	if function.Type.Results.NumFields() == 0 {
		call += "; return"
	} else {
		results, call = f.text(function.Type.Results), "return "+call
	}
	prologue := fmt.Sprintf("if _vsf := %s.Diversion(); _vsf != nil { %s }", slot, call)
	if condition, ok := conditions[f.PkgPath+"."+name]; ok {
		prologue = fmt.Sprintf("if %s.%s { %s }", arguments[0], condition, prologue)
	}
	f.prepend(function.Body, "%s", prologue)
	f.declare("type %sType = func(%s) %s", slot, strings.Join(parameters, ", "), results)
	f.added.declareFirst("hook", fmt.Sprintf("var %s = _vs_hook.Slot{Name: %q}", slot, f.PkgPath+"."+name))
}

// nameAll returns the names of parameters, and gives one to each that has none.
func (f *file) nameAll(field *ast.Field) (names []string) {
	nameAt := func(n ast.Node) string { return fmt.Sprint("_vs", f.positions.Offset(n.Pos())) }
	if field.Names == nil {
		f.replaceNode(field.Type, "%s %s", nameAt(field), f.text(field.Type))
		return []string{nameAt(field)}
	}
	for _, name := range field.Names {
		if name.Name == "_" {
			f.replaceNode(name, "%s", nameAt(name))
		}
		names = append(names, f.text(name))
	}
	return names
}

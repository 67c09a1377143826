package vscheck_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The Go half must build without cgo, and off Linux. Checking its types costs far less than compiling all that it imports.
func TestTypesHoldWithoutCgo(t *testing.T) {
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	parse := func(files *token.FileSet, path string, text []byte) (*ast.File, error) {
		file, err := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
		if err == nil && !strings.HasPrefix(path, root+string(filepath.Separator)) {
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
					function.Body.List = nil
				}
			}
		}
		return file, err
	}
	for _, system := range []string{"linux", "darwin", "windows"} {
		own, err := packages.Load(&packages.Config{
			Mode:      packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
			Env:       append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH=amd64"),
			ParseFile: parse,
		}, "./...")
		if err != nil || len(own) == 0 {
			t.Fatalf("%s: %d packages, %v", system, len(own), err)
		}
		for _, p := range own {
			for _, problem := range p.Errors {
				t.Errorf("%s: %v", system, problem)
			}
		}
	}
}

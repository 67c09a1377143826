// Package rewrite turns Go source into source that runs on the model. Every
// token keeps its line, so positions are those of the original.
package rewrite

import "golang.org/x/tools/go/packages"

// Root is the folder of the standard library under which a build finds the checker's own packages.
const Root = "vscheck"

// A Treatment is what is done to a package.
type Treatment uint8

const (
	Untouched Treatment = iota
	// Patched is for most of the standard library. It needs PkgPath, Name and GoFiles.
	Patched
	// Rewritten also needs Fset, Syntax, CompiledGoFiles, Types, TypesInfo, Module, and Imports with their Types.
	Rewritten
)

// TreatmentOf tells what is done to the package with this import path.
func TreatmentOf(path string, standard bool) Treatment {
	if standard {
		return Patched
	}
	return Rewritten
}

// Package returns the files that differ or are new, by their paths. A file
// comes out the same in each variant of its package.
func Package(p *packages.Package, standard bool) (map[string][]byte, error) {
	return nil, nil
}

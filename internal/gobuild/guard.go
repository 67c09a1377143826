package gobuild

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A harness is not rewritten, so its go statements would start real goroutines, which no
// search sees. In the plain binary each first calls a function that is added to package vs.

const guardSource = `package vs

import (
	"` + ownModule + `/internal/hook"
	"` + ownModule + `/ipc"
)

func VscheckGo() {
	if hook.IsThread() {
		t := ipc.Current()
		t.Refuse("a go statement in a harness starts a goroutine outside the checker's control: use vs.Go, or leave out vs.Check")
		t.Park()
	}
}
`

func (p *Package) compilePlain(binary string, flags []string) error {
	files, err := guardsOf(closure(p.main))
	if err == nil && len(files) == 0 {
		_, err = run(p.builder.compile(p.builder.ctx, binary, flags, p.Patterns))
		return err
	} else if err == nil {
		err = p.compileWith(files, binary, flags)
	}
	if err != nil {
		return p.blame(err)
	}
	return nil
}

// guardsOf returns the overlay for that. It is empty if there is no go statement, or package vs is too old.
func guardsOf(units []*unit) (overlay, error) {
	at := slices.IndexFunc(units, func(u *unit) bool { return u.PkgPath == vsPath })
	if at < 0 {
		return nil, nil
	}
	vs, all := units[at], overlay{}
	underVS := closure(vs)
	if !slices.ContainsFunc(underVS, func(u *unit) bool { return u.PkgPath == ownModule+"/internal/hook" }) {
		return nil, nil
	}
	for _, u := range units {
		if u.likeStandard() || u.isTestMain() || slices.Contains(underVS, u) {
			continue
		}
		files, err := u.guarded()
		if err != nil {
			return nil, err
		}
		maps.Copy(all, files)
	}
	if len(all) == 0 {
		return nil, nil
	}
	guard, err := storedOverlay(hash("guard", vs.Dir), func() (map[string][]byte, error) {
		return map[string][]byte{filepath.Join(vs.Dir, "vscheck_guard.go"): []byte(guardSource)}, nil
	})
	maps.Copy(all, guard)
	return all, err
}

func (u *unit) guarded() (overlay, error) {
	key, err := u.key()
	if err != nil {
		return nil, err
	}
	return storedOverlay(hash("guarded", key), func() (map[string][]byte, error) {
		files := map[string][]byte{}
		for _, path := range u.GoFiles {
			source, err := os.ReadFile(path)
			if err == nil {
				source, err = guard(path, source)
			}
			if err != nil {
				return nil, err
			} else if source != nil {
				files[path] = source
			}
		}
		return u.withOwnPaths(files), u.unchanged()
	})
}

// guard returns nil for a file with no go statement.
func guard(path string, source []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	copied := 0
	insert := func(at token.Pos, text string) {
		out.Write(source[copied : at-file.FileStart])
		out.WriteString(text)
		copied = int(at - file.FileStart)
	}
	for n := range ast.Preorder(file) {
		if _, isGo := n.(*ast.GoStmt); isGo {
			if copied == 0 {
				insert(file.Name.End(), fmt.Sprintf("; import _vs %q", vsPath))
			}
			insert(n.Pos(), "_vs.VscheckGo(); ")
		}
	}
	if copied == 0 {
		return nil, nil
	}
	return append(out.Bytes(), source[copied:]...), nil
}

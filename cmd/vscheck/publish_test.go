package main

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// publish FOLDER MODULE puts a folder into the file proxy $WORK/proxy, as version v1.0.0 of a module.
func publish(ts *testscript.TestScript, _ bool, args []string) {
	folder, m := ts.MkAbs(args[0]), module.Version{Path: args[1], Version: "v1.0.0"}
	var archive bytes.Buffer
	ts.Check(zip.CreateFromDir(&archive, m, folder))
	goMod, err := os.ReadFile(filepath.Join(folder, "go.mod"))
	if err != nil {
		goMod = []byte("module " + m.Path + "\n")
	}
	versions := filepath.Join(ts.Getenv("WORK"), "proxy", m.Path, "@v")
	ts.Check(os.MkdirAll(versions, 0o777))
	for suffix, data := range map[string][]byte{".zip": archive.Bytes(), ".mod": goMod, ".info": []byte(`{"Version":"v1.0.0"}`)} {
		ts.Check(os.WriteFile(filepath.Join(versions, m.Version+suffix), data, 0o666))
	}
}

package gobuild

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// oldestGo is the first release that can compile the checker's own sources.
const oldestGo = "go1.26"

// Settings choose what the go command builds.
type Settings struct {
	Dir  string // where it runs; "" is the current folder
	Tags string
	Race bool
	Env  []string // NAME=VALUE, which overrule the environment
}

// A toolchain is the go command, as it is set up in one folder.
type toolchain struct {
	Settings
	env map[string]string
}

// variables are those of go env that a binary may depend on.
var variables = strings.Fields(`GOROOT GOVERSION GOOS GOARCH GOFLAGS GOEXPERIMENT GOFIPS140 GOAMD64 GOARM64 GOARM GO386
	GOMOD GOWORK GOMODCACHE CGO_ENABLED CC CXX CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS`)

func findToolchain(ctx context.Context, s Settings) (*toolchain, error) {
	t := &toolchain{Settings: s}
	output, err := run(t.command(ctx, append([]string{"env", "-json"}, variables...)...))
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("building Go tests needs the go command, which is not on the path")
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(output, &t.env); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	release, _, _ := strings.Cut(t.env["GOVERSION"], " ")
	if version.IsValid(release) && version.Compare(release, oldestGo) < 0 {
		return nil, fmt.Errorf("the go command is %s, and rewritten tests need %s or later (the module's own go line may be older)", release, oldestGo)
	}
	if _, ok := t.flag("overlay"); ok {
		return nil, errors.New("GOFLAGS has -overlay, which vscheck needs for itself")
	}
	if s.Race && t.env["CGO_ENABLED"] != "1" {
		return nil, errors.New("--race needs cgo: install a C compiler, and leave CGO_ENABLED unset or 1")
	}
	return t, nil
}

// flag returns the value that GOFLAGS gives to a flag.
func (t *toolchain) flag(name string) (value string, ok bool) {
	for word := range strings.FieldsSeq(t.env["GOFLAGS"]) {
		if key, rest, _ := strings.Cut(strings.TrimLeft(word, `'"-`), "="); key == name {
			value, ok = strings.Trim(rest, `'"`), true
		}
	}
	return value, ok
}

// listFlags decide which files make a package. They overrule GOFLAGS.
func (t *toolchain) listFlags() []string {
	flags := []string{"-race=" + strconv.FormatBool(t.Race), "-cover=false", "-trimpath=false"}
	tags, _ := t.flag("tags")
	if tags = cmp.Or(t.Tags, tags); t.Race {
		tags += "," + raceTag
	}
	if tags != "" {
		flags = append(flags, "-tags="+strings.Join(strings.FieldsFunc(tags, func(r rune) bool { return r == ',' || r == ' ' }), ","))
	}
	if mode, _ := t.flag("mod"); mode == "mod" {
		flags = append(flags, "-mod=readonly")
	}
	return flags
}

// compile returns the command that builds one package's tests.
func (t *toolchain) compile(ctx context.Context, binary string, flags, patterns []string) *exec.Cmd {
	args := append([]string{"test", "-c", "-o", binary, "-vet=off", "-buildvcs=false", "-json=false", "-pgo=off"}, t.listFlags()...)
	return t.command(ctx, append(append(args, flags...), patterns...)...)
}

// quickLink leaves out what only a debugger reads, unless that would overrule the user's own flags.
func (t *toolchain) quickLink() []string {
	if _, ok := t.flag("ldflags"); ok {
		return nil
	}
	return []string{"-ldflags=-s -w"}
}

func (t *toolchain) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.WaitDelay = t.Dir, time.Second
	cmd.Env = append(cmd.Environ(), t.Env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it cleans up
	return cmd
}

// run returns a command's output, or else its complaints as the error.
func run(cmd *exec.Cmd) ([]byte, error) {
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return output, err
}

// standard returns the folder of a package of the standard library.
func (t *toolchain) standard(path string) string { return filepath.Join(t.env["GOROOT"], "src", path) }

// within returns the rest of a path, if it lies in a folder.
func within(folder, path string) (rest string, ok bool) {
	if folder == "" {
		return "", false
	}
	return strings.CutPrefix(path, filepath.Clean(folder)+string(filepath.Separator))
}

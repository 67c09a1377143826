package gobuild

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// The go command refuses an overlay for a file in the module cache. So a module
// from there is replaced by a link to it, and the overlay names files by the link.

// linkTo returns another path of a folder, with the same last element.
func linkTo(folder string) (string, error) {
	dir, err := linksShelf.Entry(hash(folder), func(dir string) error {
		link := filepath.Join(dir, filepath.Base(folder))
		if os.Symlink(folder, link) == nil {
			return nil
		}
		return os.CopyFS(link, os.DirFS(folder)) // Windows grants links to few users
	})
	return filepath.Join(dir, filepath.Base(folder)), err
}

// withOwnPaths keeps the positions in files of the module cache from naming the link.
func (u *unit) withOwnPaths(files map[string][]byte) map[string][]byte {
	for _, path := range u.GoFiles {
		if _, downloaded := within(u.b.env["GOMODCACHE"], path); downloaded && !u.standard && files[path] != nil {
			files[path] = append(fmt.Appendf(nil, "//line %s:1:1\n", path), bytes.TrimPrefix(files[path], []byte("\ufeff"))...)
		}
	}
	return files
}

// relink moves the overlay's files in a folder to a link to that folder. It returns "" if there are none.
func (o overlay) relink(folder string) (link string, err error) {
	for path, replacement := range o {
		if rest, ok := within(folder, path); ok {
			if link == "" {
				if link, err = linkTo(folder); err != nil {
					return "", err
				}
			}
			delete(o, path)
			o[filepath.Join(link, rest)] = replacement
		}
	}
	return link, nil
}

// put adds a file, which it writes in a scratch folder.
func (o overlay) put(scratch, path string, data []byte) error {
	o[path] = filepath.Join(scratch, hash(path))
	return os.WriteFile(o[path], data, 0o666)
}

// overlaidRoot returns the GOROOT of a rewritten build. It is a link if GOTOOLCHAIN has downloaded the real one.
func (t *toolchain) overlaidRoot() (string, error) {
	if _, downloaded := within(t.env["GOMODCACHE"], t.env["GOROOT"]); downloaded {
		return linkTo(t.env["GOROOT"])
	}
	return t.env["GOROOT"], nil
}

// relinkToolchain makes a go command run from [toolchain.overlaidRoot].
func (t *toolchain) relinkToolchain(o overlay, cmd *exec.Cmd) error {
	link, err := t.overlaidRoot()
	if err != nil || link == t.env["GOROOT"] {
		return err
	}
	if _, err := o.relink(t.env["GOROOT"]); err != nil {
		return err
	}
	cmd.Env = append(cmd.Environ(), "GOROOT="+link, "GOTOOLCHAIN=local")
	cmd.Path, err = exec.LookPath(filepath.Join(link, "bin", "go"))
	return err
}

// relinkModules replaces the downloaded modules that the overlay changes.
func (t *toolchain) relinkModules(o overlay, units []*unit, scratch string) error {
	links, seen := map[*packages.Module]string{}, map[string]bool{}
	for _, u := range units {
		if u.Module == nil || seen[u.Module.Dir] {
			continue
		}
		seen[u.Module.Dir] = true
		if _, downloaded := within(t.env["GOMODCACHE"], u.Module.Dir); !downloaded {
			continue
		} else if u.Module.Main {
			return fmt.Errorf("%s is in the module cache, where nothing can be rewritten: copy it, or test it from a module that requires it", u.Module.Dir)
		}
		link, err := o.relink(u.Module.Dir)
		if err == nil && link != "" {
			links[u.Module] = link
			err = o.putModuleFile(scratch, link, u.Module)
		}
		if err != nil {
			return err
		}
	}
	if len(links) == 0 {
		return nil
	}
	path := t.moduleFile()
	data, err := withReplacements(path, path == t.env["GOWORK"], links)
	if err != nil {
		return err
	}
	return o.put(scratch, path, data)
}

// putModuleFile gives a link a go.mod with the required path. An old module has none, and a fork has its own path.
func (o overlay) putModuleFile(scratch, link string, m *packages.Module) error {
	data, err := os.ReadFile(m.GoMod)
	if err != nil {
		return err
	}
	file, err := modfile.ParseLax(m.GoMod, data, nil)
	if err == nil {
		err = file.AddModuleStmt(m.Path)
	}
	if err != nil {
		return err
	}
	return o.put(scratch, filepath.Join(link, "go.mod"), modfile.Format(file.Syntax))
}

// moduleFile returns the go.work or go.mod whose replacements count.
func (t *toolchain) moduleFile() string {
	if work := t.env["GOWORK"]; work != "" && work != "off" {
		return work
	}
	path, ok := t.flag("modfile")
	if !ok {
		return t.env["GOMOD"]
	} else if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(t.Dir, path))
	}
	return path
}

func withReplacements(path string, isWorkspace bool, links map[*packages.Module]string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file interface {
		DropReplace(path, version string) error
		Cleanup()
	}
	var syntax *modfile.FileSyntax
	if isWorkspace {
		work, err := modfile.ParseWork(path, data, nil)
		if err != nil {
			return nil, err
		}
		file, syntax = work, work.Syntax
	} else {
		module, err := modfile.Parse(path, data, nil)
		if err != nil {
			return nil, err
		}
		file, syntax = module, module.Syntax
	}
	// A replacement of one version wins over one of all, which other versions in the module graph still need.
	var added []byte
	for m, link := range links {
		if err := file.DropReplace(m.Path, m.Version); err != nil {
			return nil, err
		}
		added = fmt.Appendf(added, "\nreplace %s %s => %q\n", modfile.AutoQuote(m.Path), m.Version, link)
	}
	file.Cleanup()
	return append(modfile.Format(syntax), added...), nil
}

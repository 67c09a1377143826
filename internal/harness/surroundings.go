package harness

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

// This file reads what the programs find around them: users, files and hosts.

type account struct{ user, group int }

const maxID = math.MaxInt32

var accountName = regexp.MustCompile(`^[\w.$-]+$`)

func (h *Harness) readAccounts(list value) {
	h.accounts = map[string]account{"root": {0, 0}, "nobody": {65534, 65534}}
	passwd, group := ipc.InitialAccounts()
	groups := map[int]bool{0: true, 65534: true}
	for _, table := range list.Tables("name uid gid home shell") {
		name, uid := table.Required("name").Text(), table.Required("uid").Number(0, maxID, 0)
		gid := table.At("gid").Number(0, maxID, uid)
		if _, taken := h.accounts[name]; taken {
			table.At("name").Complain("there is a user %s already", name)
		} else if table.At("name").Given() && !accountName.MatchString(name) {
			table.At("name").Complain("%q cannot be a user's name", name)
		}
		h.accounts[name] = account{uid, gid}
		passwd += fmt.Sprintf("%s:x:%d:%d:%[1]s:%[4]s:%s\n", name, uid, gid, cmp.Or(table.At("home").Text(), "/"), cmp.Or(table.At("shell").Text(), "/bin/sh"))
		if !groups[gid] {
			groups[gid], group = true, group+fmt.Sprintf("%s:x:%d:\n", name, gid)
		}
		h.contents["/etc/passwd"], h.contents["/etc/group"] = []byte(passwd), []byte(group)
	}
}

// account reads a user, by name or by number. The default is root.
func (h *Harness) account(v value) account {
	if _, isNumber := v.Data.(int64); isNumber || !v.Given() {
		id := v.Number(0, maxID, 0)
		for _, name := range slices.Sorted(maps.Keys(h.accounts)) {
			if known := h.accounts[name]; known.user == id {
				return known
			}
		}
		return account{id, id}
	}
	name := tomldoc.As[string](v, "a user's name or number")
	known, ok := h.accounts[name]
	if _, isText := v.Data.(string); isText && !ok {
		v.Complain("there is no user %q: add a [[user]], or give a number", name)
	}
	return known
}

// modelPath returns a path of the model from its root.
func modelPath(v value) string {
	text := v.Text()
	if v.Data == "" {
		v.Complain("%s is empty", v.Name)
	}
	return ModelPath(text)
}

// ModelPath is where a name leads from the folder in which a program starts.
func ModelPath(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/work", name)
}

func (h *Harness) readFolders(list value) {
	for _, table := range list.Tables("path from owner mode") {
		folder := modelPath(table.Required("path"))
		h.makeFolder(table.Site(), folder)
		h.setUp = append(h.setUp, h.ownership(table, folder)...)
		if from := table.At("from"); from.Given() {
			if err := h.copyFolder(table, folder, from.HostPath()); err != nil {
				from.Complain("cannot copy %s: %v", from.HostPath(), err)
			}
		}
	}
}

func (h *Harness) makeFolder(site, folder string) {
	if folder != "/" {
		h.makeFolder(site, path.Dir(folder))
		h.setUp.post(site, func(a *actor) { a.Mkdir(folder, 0o755) }) // most are there already
	}
}

// copyFolder gives what it copies to the folder's owner.
func (h *Harness) copyFolder(table value, folder, from string) error {
	names, err := h.host.tree(from)
	if err != nil {
		return err
	}
	for _, name := range names {
		copied := path.Join(folder, name)
		if strings.HasSuffix(name, "/") {
			h.setUp.post(table.Site(), func(a *actor) { a.Mkdir(copied, 0o755) })
		} else if h.contents[copied], err = h.host.file(filepath.Join(from, name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		h.setUp = append(h.setUp, h.giveTo(table.At("owner"), copied)...)
	}
	return nil
}

func (h *Harness) readFiles(list value) {
	for _, table := range list.Tables("path text from owner mode") {
		name := modelPath(table.Required("path"))
		if _, taken := h.contents[name]; taken {
			table.At("path").Complain("%s has been given its contents already", name)
		}
		switch source := table.OneOf("text from"); source.Name {
		case "text":
			h.contents[name] = []byte(source.Text())
		case "from":
			var err error
			if h.contents[name], err = h.host.file(source.HostPath()); err != nil {
				source.Complain("cannot read %s: %v", source.HostPath(), err)
			}
		}
		h.setUp = append(h.setUp, h.ownership(table, name)...)
	}
}

// ownership returns the steps that give a file the owner and the mode that a table names.
func (h *Harness) ownership(table value, name string) script {
	s := h.giveTo(table.At("owner"), name)
	if v := table.At("mode"); v.Given() {
		// A bare 644 would be decimal, and nothing tells it from 0o1204.
		const want = `octal digits in quotes, such as "644"`
		mode, err := strconv.ParseUint(tomldoc.As[string](v, want), 8, 12)
		if _, isText := v.Data.(string); isText && err != nil {
			v.Complain("mode is %q: it must be %s", v.Data, want)
		}
		s.must(v.Site(), "set the mode of "+name, func(a *actor) { a.Chmod(ipc.Target{Path: &name}, uint32(mode)) })
	}
	return s
}

func (h *Harness) giveTo(v value, name string) (s script) {
	if owner := h.account(v); v.Given() {
		s.must(v.Site(), "set the owner of "+name, func(a *actor) { a.Chown(ipc.Target{Path: &name}, owner.user, owner.group) })
	}
	return s
}

func (h *Harness) readHosts(list value) {
	for _, table := range list.Tables("name address") {
		name, address := table.Required("name").Text(), hostAddress(table.Required("address")).String()
		h.setUp.post(table.Site(), func(a *actor) { a.AddRecords(name, []string{address}, false) })
		h.setUp.post(table.Site(), func(a *actor) { a.AddRecords(address, []string{name}, true) })
	}
}

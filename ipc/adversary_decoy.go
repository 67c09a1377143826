package ipc

import (
	"slices"
	"strings"
)

// A decoy is what the adversary's link leads to. It stands for any file that the
// victim may have and the adversary may not, so it is made to suit the call:
// below the link it has the same names as the path that the program has in mind.
type decoy struct {
	names   []string // from the one that is swapped, on
	kind    uint32   // of the last of them; 0 if the call is to create that
	program Program
	owner   ownership // with the mode of a directory
}

const vaultName, decoyText = "protected", "not for the adversary\n"

var directoryVerbs = []string{"mkdir", "rmdir", "chdir", "chroot", "list"}

// decoysFor returns those to try, at most waysOfAttack, for a link at one hop of a walk.
func decoysFor(verb string, flags int, w *walk, h hop) []decoy {
	d := decoy{names: []string{h.name}, kind: TypeRegular}
	role, end := pathRoles[verb], w.end.node
	if h.rest != "" {
		d.names = append(d.names, strings.Split(h.rest, "/")...)
	}
	if up := slices.Index(d.names, ".."); up >= 0 {
		d.names, d.kind = d.names[:up], TypeDirectory
		return []decoy{d}
	}
	switch {
	case end != nil && end.is(TypeDirectory):
		d.kind = TypeDirectory
	case end != nil:
		d.program = end.program
	case flags&OpenCreate != 0 && (flags&OpenExclusive == 0 || h.rest != ""),
		h.rest != "" && (role&makesFile != 0 || verb == "rename" || verb == "link" || verb == "symlink"):
		d.kind = 0
	case flags&OpenDirectory != 0 || slices.Contains(directoryVerbs, verb):
		d.kind = TypeDirectory
	case role&checksName != 0: // what the program hopes to find is not known yet
		return []decoy{d, {names: d.names, kind: TypeDirectory}}
	}
	return []decoy{d}
}

// plantDecoy makes the decoy in a new directory at the victim's root, as if it had always been there.
// It returns that directory if the call commits, and the text for the link.
func (c *call) plantDecoy(d decoy, victim *Process) (vault *inode, target string) {
	root := victim.root
	if root == nil {
		root = c.fs().root
	}
	at := c.freePlace(root, vaultName)
	target = "/" + at.name + "/" + d.names[0]
	if !c.commits() {
		c.enter(at, nil)
		return nil, target
	}
	grow := func(kind uint32, path string) *inode {
		o := d.owner
		if o.mode |= kind; kind == TypeRegular && d.program == nil {
			o.mode &^= 0o111
		}
		return c.newInode(o, hashText(path))
	}
	vault = grow(TypeDirectory, at.path())
	c.enter(at, vault)
	dir, last := vault, d.names[len(d.names)-1]
	for _, name := range d.names[:len(d.names)-1] {
		dir.attach(name, grow(TypeDirectory, dir.pathOf(name)))
		dir = dir.entries[name]
	}
	if d.kind != 0 {
		n := grow(d.kind, dir.pathOf(last))
		if dir.attach(last, n); d.kind == TypeRegular {
			n.data, n.program = []byte(decoyText), d.program
		}
	}
	return vault, target
}

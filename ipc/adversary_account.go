package ipc

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// identifyAdversary looks its account up in the files with which an execution begins.
// That must wait for the first step, which may put the execution on a host.
func (k *Kernel) identifyAdversary() error {
	a := k.adversary
	if !a.known {
		a.known = true
		a.credentials, a.err = accountOf(k.config.Adversary, k.initialTable("/etc/passwd", initialPasswd), k.initialTable("/etc/group", initialGroup))
	}
	return a.err
}

// vetAdversary ends the search at the first chance, if there is no such user.
func (k *Kernel) vetAdversary(stepping *Thread) {
	if k.adversary != nil && stepping.steps > 1 && k.identifyAdversary() != nil {
		k.Refuse(k.adversary.err)
	}
}

// initialTable returns the fields of each line of a file of accounts.
func (k *Kernel) initialTable(path string, standard []byte) (rows [][]string) {
	text, given := k.config.Files[path]
	switch {
	case given:
	case k.host != nil:
		text, _ = fs.ReadFile(k.host.Files, path[1:]) // without it, no name is known
	default:
		text = standard
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= 4 {
			rows = append(rows, fields)
		}
	}
	return rows
}

// accountOf takes a name or a number. A number with no account is in the group of that number.
func accountOf(who string, passwd, groups [][]string) (credentials, error) {
	row := []string{"", "", who, who}
	if i := slices.IndexFunc(passwd, func(row []string) bool { return row[0] == who || row[2] == who }); i >= 0 {
		row = passwd[i]
	}
	user, userErr := strconv.ParseUint(row[2], 10, 32)
	group, groupErr := strconv.ParseUint(row[3], 10, 32)
	switch {
	case userErr != nil || groupErr != nil:
		return credentials{}, fmt.Errorf("the adversary %q is no user in /etc/passwd as the program starts: give a name from there, such as nobody, or a number", who)
	case user == 0:
		return credentials{}, fmt.Errorf("the adversary %q is the superuser, who needs no attack: give another user, such as nobody", who)
	}
	u, g := int(user), int(group)
	c := credentials{users: IDs{u, u, u}, groups: IDs{g, g, g}}
	for _, entry := range groups {
		if id, err := strconv.Atoi(entry[2]); err == nil && row[0] != "" && slices.Contains(strings.Split(entry[3], ","), row[0]) {
			c.supplementary = append(c.supplementary, id)
		}
	}
	return c, nil
}

package cbuild

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A unit is a C file as the compiler proper will read it. Built programs carry theirs as JSON.
type unit struct {
	Format    int      `json:"format"`
	File      string   `json:"file"`
	Text      []byte   `json:"text"`                // preprocessed, with the definitions of its macros left in
	Options   []string `json:"options,omitzero"`    // that it was preprocessed with
	Flags     []string `json:"flags,omitzero"`      // that decide what the text means
	LinkFlags []string `json:"link_flags,omitzero"` // that decide what names mean
	// Read stands for the user's files and headers. It leaves out their paths and
	// the system's headers, so that a trace stays valid in another checkout.
	Read []string `json:"read"`
	// Wraps says that it is a file of wrappers.
	Wraps bool `json:"wraps,omitzero"`
}

// gather returns the units of a program, and then those of its wrappers.
func gather(cc *compiler, source Source, headers string) ([]unit, error) {
	var options, inherited, files []string
	var built []unit
	for _, file := range source.Files {
		if !IsBinary(file) {
			files = append(files, file)
			continue
		}
		units, err := unitsIn(file)
		if err != nil {
			return nil, err
		}
		if len(units) == 0 {
			return nil, fmt.Errorf(`%s was not built by vscheck cc: clean the project, and build it with make CC="vscheck cc"`, file)
		}
		// Files that go with a built program see its headers as its first file did.
		if built = append(built, units...); inherited == nil {
			inherited = slices.Concat(units[0].Options, layoutFlags(units[0].Flags))
		}
	}
	if len(built) > 0 && len(files)+len(source.Wrappers) == 0 && len(source.Defines)+len(source.Includes) > 0 {
		return nil, fmt.Errorf("%s is built already: macros and folders of headers are for its build", source.Files[0])
	}
	for _, define := range source.Defines {
		options = append(options, "-D"+define)
	}
	for _, dir := range source.Includes {
		options = append(options, "-I"+dir)
	}
	all := slices.Concat(files, source.Wrappers)
	units, err := inParallel(len(all), func(i int) (unit, error) {
		u := unit{File: all[i], Options: slices.Concat(inherited, options), Flags: layoutFlags(inherited), Wraps: i >= len(files)}
		err := u.preprocess(cc, headers, "")
		return u, err
	})
	return append(built, units...), err
}

// preprocess fills in the unit's text. The file "-" is the input.
func (u *unit) preprocess(cc *compiler, headers, input string) error {
	file := u.File
	if file != "-" && strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") {
		file = "./" + file // or the compiler takes it for options
	}
	text, err := cc.run(input, u.Flags, programFlags, []string{"-E", "-dD", "-x", "c", "-isystem", headers}, u.Options, []string{file})
	if err != nil {
		return err
	}
	u.Text = []byte(text)
	for _, match := range lineMarker.FindAllStringSubmatch(text, -1) {
		path, err := strconv.Unquote(match[1] + match[2])
		if err != nil || strings.HasPrefix(path, "<") {
			continue // <built-in> and the like
		}
		read, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		u.Read = append(u.Read, string(read))
	}
	return nil
}

// lineMarker matches the preprocessor's mark for the first line of a unit,
// and for entering a header that is not the system's.
var lineMarker = regexp.MustCompile(`(?m)\A# \d+ (".*")$|^# 1 (".*") 1$`)

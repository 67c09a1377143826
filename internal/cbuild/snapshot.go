package cbuild

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/vscheck/vscheck/internal/snapshot"
)

// A snapshot has a program as its preprocessed units. They cover each header, wherever
// it was found, and their line markers keep the paths of the user's files.

// An outline is a program less the texts of its units, which are kept one by one.
type outline struct {
	Digest string
	Units  []unit
}

func (s Source) question(part any) string { return fmt.Sprintf("program %q %v", s, part) }

// Record preprocesses a program into a snapshot, for [BuildFrom].
func Record(into snapshot.Snapshot, source Source) error {
	_, units, digest, err := prepare(source)
	if err != nil {
		return err
	}
	headers, err := headerDir()
	if err != nil {
		return err
	}
	for i, u := range units {
		if _, err := into.Ask(source.question(i), func() ([]byte, error) { return u.portableText(headers) }); err != nil {
			return err
		}
		units[i] = unit{File: u.File, Flags: u.Flags, LinkFlags: u.LinkFlags, Wraps: u.Wraps}
	}
	_, err = into.Ask(source.question("outline"), func() ([]byte, error) { return json.Marshal(outline{digest, units}) })
	return err
}

var (
	// folderMarker is the line in which the preprocessor names the folder that it ran in.
	folderMarker = regexp.MustCompile(`\A(.*\n# 1 )".*//"\n`)
	// assemblerInclude matches, in a C string, a directive by which the assembler reads a file.
	assemblerInclude = regexp.MustCompile(`(?:["; ]|\\[nt])\.(incbin|include)(?:\s|\\t)*\\"`)
)

// portableText compresses the unit's text, less what depends on where the command runs and where its cache is.
func (u unit) portableText(headers string) ([]byte, error) {
	text := u.Text
	if bytes.Contains(text, []byte(".inc")) {
		if match := assemblerInclude.FindSubmatch(text); match != nil {
			return nil, fmt.Errorf("%s has the assembler read a file with .%s, and such a file cannot be sent to a worker", u.File, match[1])
		}
	}
	if match := folderMarker.FindSubmatch(text); match != nil && !hasRelativePath(text) {
		text = slices.Concat(match[1], []byte(`"//"`+"\n"), text[len(match[0]):])
	}
	text = bytes.ReplaceAll(text, []byte(`"`+filepath.Join(headers, "vs.h")+`" `), []byte(`"/vs.h" `))
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, err := writer.Write(text)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

func hasRelativePath(text []byte) bool {
	for line := range bytes.Lines(text) {
		if _, path, quoted := bytes.Cut(line, []byte(`"`)); quoted && bytes.HasPrefix(line, []byte("# ")) && bytes.IndexAny(path, "/<") != 0 {
			return true
		}
	}
	return false
}

// BuildFrom is [Build] from what [Record] has put into a snapshot, or from the files if that has no folder.
func BuildFrom(from snapshot.Snapshot, source Source) (*Object, error) {
	if from.Folder == "" {
		return Build(source)
	}
	program, err := recorded(from, source)
	if err != nil {
		return nil, fmt.Errorf("cannot read the program as it was sent: %w", err)
	}
	cc, err := findCompiler()
	if err != nil {
		return nil, err
	}
	object, err := buildUnits(cc, program.Units, program.Digest)
	if err != nil {
		return nil, err
	}
	return object, checkMain(object.Path, source)
}

func recorded(from snapshot.Snapshot, source Source) (program outline, err error) {
	data, err := from.Ask(source.question("outline"), nil)
	if err != nil {
		return program, err
	}
	if err := json.Unmarshal(data, &program); err != nil {
		return program, err
	}
	for i := range program.Units {
		packed, err := from.Ask(source.question(i), nil)
		if err != nil {
			return program, err
		}
		text, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return program, err
		}
		if program.Units[i].Text, err = io.ReadAll(text); err != nil {
			return program, err
		}
	}
	return program, nil
}

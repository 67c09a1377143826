// Package tracefile saves a finding with all that is needed to replay it, and
// reads it back. docs/formats.md describes the format.
package tracefile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// A file has the lowest format that can hold it, so that older releases read what they can.
const (
	findingFormat = 1
	format        = 2 // the finding is optional
)

const maxSize = 1 << 30

// A Target says what was explored, well enough to start it again.
type Target = job.Target

// The kinds of target.
const (
	Scenario    = job.Scenario
	CProgram    = job.CProgram
	Harness     = job.Harness
	GoTest      = job.GoTest
	GoRewritten = job.GoRewritten
)

// A File is a saved finding. Its Finding has a Trace. Steps that were chosen
// by hand may lead to no finding: then it has no Kind.
type File struct {
	Target  Target
	Finding scheduler.Finding
}

// stored is a File as JSON has it.
type stored struct {
	Format  int               `json:"format"`
	Target  Target            `json:"target"`
	Finding scheduler.Finding `json:"finding,omitzero"`
	scheduler.Trace
}

// SaveAll writes a trace file and a Graphviz file for each finding that has a
// trace, and notes in the finding where. Names come from the contents, so one
// run never overwrites another's different trace.
func SaveAll(folder string, target Target, findings []scheduler.Finding) error {
	for i := range findings {
		if findings[i].Trace == nil {
			continue
		}
		path, err := save(folder, string(cmp.Or(findings[i].Kind, "steps")), File{target, findings[i]})
		if err == nil {
			err = os.WriteFile(strings.TrimSuffix(path, ".json")+".dot", []byte(viz.Sequence(findings[i])), 0o666)
		}
		if err != nil {
			return fmt.Errorf("cannot save the trace: %w", err)
		}
		findings[i].TraceFile = path
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Save writes a trace file under a name of the user's. It replaces nothing but another trace file.
func Save(path string, file File) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if _, err := load(path); err != nil {
			return fmt.Errorf("will not replace %s: %w", path, err)
		}
	}
	data, err := file.Encode()
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot save the trace: %w", err)
	}
	return nil
}

// Encode returns what the file holds.
func (f File) Encode() ([]byte, error) {
	s := stored{findingFormat, f.Target, f.Finding, *f.Finding.Trace}
	if f.Finding.Kind == "" {
		s.Format, s.Finding = format, scheduler.Finding{}
	}
	s.Steps = append([]scheduler.Step{}, s.Steps...) // an array, even if there are none
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	// One step to a line suits diff and grep. No string can hold this text unescaped.
	data = append(bytes.ReplaceAll(data, []byte(`{"thread":`), []byte("\n"+`{"thread":`)), '\n')
	if len(data) > maxSize {
		return nil, fmt.Errorf("it is past the limit of %d MiB", maxSize>>20)
	}
	return data, nil
}

// SaveFlipped writes the trace file of a target that has a flipped bit, and returns
// its path. There may be thousands, so each goes without a Graphviz file.
func SaveFlipped(folder string, target Target, finding scheduler.Finding) (string, error) {
	path, err := save(folder, fmt.Sprintf("flip-%d.%d", target.Flipped.Byte, target.Flipped.Bit), File{target, finding})
	if err != nil {
		return "", fmt.Errorf("cannot save the trace: %w", err)
	}
	return path, nil
}

func save(folder, what string, file File) (string, error) {
	data, err := file.Encode()
	if err != nil {
		return "", err
	}
	if folder, err = hostpath.Abs(folder); err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	path := filepath.Join(folder, Name(file.Target, what, data)+".json")
	return path, os.WriteFile(path, data, 0o666)
}

// Name returns the name, without an extension, of a file about a target that is to hold these data.
func Name(target Target, what string, data []byte) string {
	sum := sha256.Sum256(data)
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.TrimSuffix(strings.TrimSuffix(target.Name, ".c"), ".toml"), "-"), "-")
	return fmt.Sprintf("%.80s-%s-%x", name, what, sum[:4])
}

// Load reads a trace file.
func Load(path string) (*File, error) {
	file, err := load(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the trace %s: %w", path, err)
	}
	return file, nil
}

func load(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("it is past the limit of %d MiB", maxSize>>20)
	}
	text := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	var s stored
	err = json.NewDecoder(io.LimitReader(text, maxSize)).Decode(&s)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is truncated")
	case s.Format > format:
		return nil, fmt.Errorf("it has format %d, and this vscheck reads up to %d: upgrade it", s.Format, format)
	case err != nil:
		return nil, fmt.Errorf("it is not a trace file: %w", err)
	case s.Format < 1 || s.Target.Kind == "" || s.Finding.Kind == "" && s.Format == findingFormat:
		return nil, errors.New("it is not a trace file")
	case s.Finding.Kind == "":
		s.Finding.Steps = len(s.Steps)
	case len(s.Steps) != s.Finding.Steps:
		return nil, fmt.Errorf("it is truncated or damaged: it has %d steps, and should have %d", len(s.Steps), s.Finding.Steps)
	}
	for i, step := range s.Steps {
		if step.Thread < 0 || step.Thread >= len(s.Threads) {
			return nil, fmt.Errorf("it is damaged: step %d names no thread", i+1)
		}
	}
	s.Finding.Trace = &s.Trace
	return &File{s.Target, s.Finding}, nil
}

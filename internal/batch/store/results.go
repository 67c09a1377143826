package store

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

// A result is an outcome as its file has it. Its paths into the folder are relative, with slashes.
type result struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	batch.Outcome
	// Exact has the outputs of each search, by its index, where one is not UTF-8. As JSON strings, two might come out alike.
	Exact map[int][][]byte `json:"exact_outcomes,omitzero"`
	// Files are the traces and pictures, without which the result is not whole.
	Files map[string]seal `json:"files,omitzero"`
}

// A seal tells a torn file from a whole one.
type seal struct {
	Size int64  `json:"size"`
	CRC  uint32 `json:"crc32"`
}

func sealOf(data []byte) seal { return seal{int64(len(data)), crc32.ChecksumIEEE(data)} }

func resultFile(id string) string { return sharded("results", id) + ".json" }

// load returns nil for a result that is missing or torn.
func (r *Reader) load(id string) (*result, error) {
	if err := checkHash(id); err != nil {
		return nil, err
	}
	data, err := r.read(resultFile(id))
	if data == nil {
		return nil, err
	}
	var stored result
	if whole, err := r.decode(resultFile(id), data, &stored); !whole || stored.ID != id {
		return nil, err
	}
	for name, seal := range stored.Files {
		if info, err := os.Stat(r.path(name)); err != nil || info.Size() != seal.Size || !filepath.IsLocal(name) {
			return nil, nil
		}
	}
	return &stored, nil
}

// Has reports whether a job needs no more work: its result is whole, and [batch.Outcome.Final].
func (r *Reader) Has(id string) (bool, error) {
	stored, err := r.load(id)
	if stored == nil || !stored.Final() {
		return false, err
	}
	for name, seal := range stored.Files {
		if data, err := r.read(name); err != nil || sealOf(data) != seal {
			return false, err
		}
	}
	return true, nil
}

// Get returns a job's outcome, or nil if it has none that is whole. The paths of
// its traces and its picture are absolute. No finding has its Trace, nor a search its Target.
func (r *Reader) Get(id string) (*batch.Outcome, error) {
	stored, err := r.load(id)
	if stored == nil {
		return nil, err
	}
	for i := range stored.Searches {
		outputs := stored.Searches[i].Result.Outcomes
		for j, exact := range stored.Exact[i][:min(len(stored.Exact[i]), len(outputs))] {
			outputs[j] = string(exact)
		}
	}
	for name := range stored.paths() {
		if _, ok := stored.Files[*name]; ok {
			*name = r.path(*name)
		} else {
			*name = ""
		}
	}
	return &stored.Outcome, nil
}

// paths yields each field that may name one of the result's files.
func (s *result) paths() iter.Seq[*string] {
	var all []*string
	for _, search := range s.Searches {
		for i := range search.Result.Findings {
			all = append(all, &search.Result.Findings[i].TraceFile)
		}
	}
	if s.Sweep != nil {
		all = append(all, &s.Sweep.Picture)
		for i := range s.Sweep.Dangerous {
			all = append(all, &s.Sweep.Dangerous[i].Finding.TraceFile)
		}
	}
	return slices.Values(all)
}

// Put stores a job's outcome, which it leaves unchanged, with a trace file for each
// finding that has a Trace. If the folder already [Reader.Has] the job, it does nothing.
func (w *Writer) Put(id string, o *batch.Outcome) error {
	if has, err := w.Has(id); has || err != nil {
		return err
	}
	stored := result{Format: format, ID: id, Outcome: *o}
	// The files go first: the result vouches for them.
	attach := func(base string, data []byte) (string, error) {
		if base != filepath.Base(base) || !filepath.IsLocal(base) {
			return "", fmt.Errorf("the outcome of job %s has a file called %q", id, base)
		}
		name := "traces/" + id[:2] + "/" + id[2:12] + "/" + base
		if stored.Files == nil {
			stored.Files = map[string]seal{}
		}
		stored.Files[name] = sealOf(data)
		return name, w.write(name, data)
	}
	stored.Searches = slices.Clone(o.Searches)
	for i := range stored.Searches {
		search := &stored.Searches[i]
		stored.keepExact(i, search.Result.Outcomes)
		search.Result.Assumptions = append([]string{}, search.Result.Assumptions...)
		search.Result.Findings = append([]scheduler.Finding{}, search.Result.Findings...)
		for j := range search.Result.Findings {
			f := &search.Result.Findings[j]
			if f.TraceFile = ""; f.Trace == nil {
				continue
			}
			data, err := tracefile.File{Target: search.Target, Finding: *f}.Encode()
			if err != nil {
				search.Result.Notes = append(slices.Clip(search.Result.Notes), "cannot save a trace: "+err.Error())
			} else if f.TraceFile, err = attach(tracefile.Name(search.Target, string(f.Kind), data)+".json", data); err != nil {
				return err
			}
		}
	}
	if o.Sweep != nil {
		sweep := *o.Sweep
		sweep.Dangerous, stored.Sweep = slices.Clone(sweep.Dangerous), &sweep
		for name := range (&result{Outcome: batch.Outcome{Sweep: &sweep}}).paths() {
			var err error
			if data, ok := o.Attachments[*name]; !ok {
				*name = ""
			} else if *name, err = attach(*name, data); err != nil {
				return err
			}
		}
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return w.write(resultFile(id), append(data, '\n'))
}

func (s *result) keepExact(search int, outputs []string) {
	if !slices.ContainsFunc(outputs, func(text string) bool { return !utf8.ValidString(text) }) {
		return
	}
	if s.Exact == nil {
		s.Exact = map[int][][]byte{}
	}
	for _, text := range outputs {
		s.Exact[search] = append(s.Exact[search], []byte(text))
	}
}

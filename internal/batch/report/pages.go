package report

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// pages makes each trace's page beside it, once. It runs no program, and the pages share their script and style.
type pages struct {
	folder    *store.Reader
	hasAssets bool
}

// of returns the path of a trace's page. If the trace is damaged, or the folder is not ours to write to, that is the trace's own.
func (p *pages) of(trace string) (string, error) {
	page := strings.TrimSuffix(trace, ".json") + ".html"
	err := p.folder.Derive(page, func() ([]byte, error) { return p.make(trace) })
	if errors.Is(err, errDamaged) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return trace, nil
	}
	return page, err
}

var errDamaged = errors.New("the trace is damaged")

func (p *pages) make(trace string) ([]byte, error) {
	file, err := tracefile.Load(trace)
	if err != nil {
		return nil, errDamaged
	}
	assets := filepath.Join(p.folder.Root(), "pages")
	if err := p.saveAssets(assets); err != nil {
		return nil, err
	}
	file.Finding.TraceFile = trace
	result := scheduler.Result{Verdict: scheduler.Failed, Findings: []scheduler.Finding{file.Finding}}
	sources := tracefile.Sources(result)
	name := Options{Folder: p.folder.Root()}.path(trace)
	result.Findings[0].TraceFile = name
	result.Notes = []string{"This page has the saved steps. For the state at each, and the tree, run in the results' folder: vscheck show " + viz.Quote(name) + " -o review.html"}
	var page bytes.Buffer
	err = viz.LinkedHTML(&page, file.Target.Name, result, sources, Options{Folder: filepath.Dir(trace)}.path(assets)+"/")
	return page.Bytes(), err
}

func (p *pages) saveAssets(folder string) error {
	if p.hasAssets {
		return nil
	}
	assets, err := viz.HTMLAssets()
	for name, data := range assets {
		err = errors.Join(err, p.folder.Derive(filepath.Join(folder, name), func() ([]byte, error) { return data, nil }))
	}
	p.hasAssets = err == nil
	return err
}

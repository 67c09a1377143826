package flip

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/viz"
)

// MaxSize is the limit on the file, in bytes.
const MaxSize = 1 << 20

// findFile begins the result with the clean content, which it also puts into the target.
func (r *run) findFile(ctx context.Context) error {
	files, err := r.crew.ModelFiles(ctx, r.Target)
	if err != nil {
		return err
	}
	// The kernel plants files in the order of their names, so the last for a path stands.
	names, contents := map[string]string{}, map[string][]byte{}
	scenario, _ := scenarios.Find(r.Target.Name)
	if r.Target.Kind != tracefile.Scenario {
		scenario.Files = nil
	}
	for _, source := range []map[string][]byte{scenario.Files, files} {
		for _, name := range slices.Sorted(maps.Keys(source)) {
			names[r.absolute(name)], contents[r.absolute(name)] = name, source[name]
		}
	}
	whole := r.absolute(r.Path)
	content, known := contents[whole]
	switch {
	case known:
		r.name = names[whole]
	case r.Target.Kind == tracefile.GoRewritten: // its model shows the host's files
		if content, err = harness.ReadHostFile(whole); err != nil {
			return fmt.Errorf("cannot read %s: %w", whole, err)
		}
		r.name = whole
	default:
		return notInModel(whole, slices.Sorted(maps.Keys(names)))
	}
	switch {
	case len(content) == 0:
		return fmt.Errorf("%s is empty: it has no bit to flip", whole)
	case len(content) > MaxSize:
		return fmt.Errorf("%s has %s bytes: the limit for flipping is %d MiB", whole, prose.Number(len(content)), MaxSize>>20)
	}
	r.Target = withContent(r.Target, r.name, content)
	r.result = &Result{Name: r.Target.Name, Path: whole, Size: len(content), Content: content}
	return nil
}

func (r *run) absolute(name string) string {
	switch {
	case path.IsAbs(name):
		return path.Clean(name)
	case r.Target.Kind == tracefile.GoRewritten:
		return path.Join(r.Target.Folder, name)
	}
	return harness.ModelPath(name)
}

func notInModel(name string, known []string) error {
	const most = 20
	has := "none"
	if len(known) > 0 {
		has = viz.Printable(strings.Join(known[:min(most, len(known))], ", "))
	}
	if len(known) > most {
		has += fmt.Sprintf(" and %s more", prose.Number(len(known)-most))
	}
	return fmt.Errorf("%s is not among the files that the model is given, which are: %s. Add it with --file %s=HOST_PATH", viz.Printable(name), has, viz.Printable(name))
}

func withContent(target tracefile.Target, name string, content []byte) tracefile.Target {
	contents := map[string][]byte{}
	maps.Copy(contents, target.Contents)
	contents[name], target.Contents = content, contents
	return target
}

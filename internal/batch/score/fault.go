package score

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

// findings lists those of all the outcome's searches, or of its sweep's dangerous bits.
func findings(o *batch.Outcome) (all []scheduler.Finding) {
	for _, s := range o.Searches {
		all = append(all, s.Result.Findings...)
	}
	if o.Sweep != nil {
		for _, d := range o.Sweep.Dangerous {
			all = append(all, d.Finding)
		}
	}
	return all
}

func fits(want batch.Fault, f scheduler.Finding) bool {
	return (want.Kind == "" || want.Kind == f.Kind) && (want.CWE == 0 || want.CWE == f.CWE) && isAt(want.At, cmp.Or(f.Source, f.At))
}

// isAt reports whether a "path:line" is at a "file" or "file:line", which may have the last folders of the path.
func isAt(want, place string) bool {
	want, place = strings.TrimPrefix(want, "./"), "/"+strings.ReplaceAll(place, `\`, "/")
	return want == "" || strings.HasSuffix(place, "/"+want) || strings.HasSuffix(fileOf(place), "/"+want)
}

// fileOf leaves out the line of a place, if it has one.
func fileOf(at string) string {
	if file, ok := strings.CutSuffix(strings.TrimRight(at, "0123456789"), ":"); ok {
		return file
	}
	return at
}

func describe(f scheduler.Finding) string {
	text := batch.FaultOf(f).String()
	if message, _, _ := strings.Cut(f.Message, "\n"); message != "" {
		text += ": " + message
	}
	return text
}

// describeAll tells of the first, and counts the others.
func describeAll(all []scheduler.Finding) string {
	if len(all) == 0 {
		return "no finding is stored"
	}
	return andMore(describe(all[0]), len(all)-1)
}

func andMore(first string, more int) string {
	if more == 0 {
		return first
	}
	return fmt.Sprintf("%s (and %d more)", first, more)
}

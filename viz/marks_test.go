package viz

import (
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

// markedFinding has its check, and a fault, in the middle of runs that would be folded.
func markedFinding() scheduler.Finding {
	trace := &scheduler.Trace{Threads: []scheduler.Thread{{ID: "0", Name: "main"}, {ID: "0.1", Name: "intruder"}}}
	for range 9 {
		trace.Steps = append(trace.Steps, scheduler.Step{Op: "read", Object: "socket", Value: `"a"`, At: "/src/save.c:4"})
	}
	for range 9 {
		trace.Steps = append(trace.Steps, scheduler.Step{Op: "lstat", Object: "upload", At: "/src/save.c:7"})
	}
	trace.Steps[4].Fault, trace.Steps[13].Mark = "short-read", "check"
	trace.Steps = append(trace.Steps,
		scheduler.Step{Thread: 1, Op: "rename", Object: "decoy", Value: "upload", At: "/src/save.c:20", Mark: hostile},
		scheduler.Step{Op: "open", Object: "upload", At: "/src/save.c:8", Mark: "use"})
	return scheduler.Finding{
		Kind: scheduler.Toctou, Message: "upload has changed", CWE: 367, Class: scheduler.DenialOfService,
		At: "save.c:8", Source: "/src/save.c:8", Thread: "0", Steps: len(trace.Steps), Trace: trace,
	}
}

func TestMarkedStepsStayInView(t *testing.T) {
	f := markedFinding()
	golden(t, "marks.txt", findingText(f, TextOptions{}))
	page := newPageData("save.c", scheduler.Result{Findings: []scheduler.Finding{f}}, nil)
	for view, text := range map[string]string{"chart": Sequence(f), "page": strings.Join(page.Words, " ") + page.Findings[0].Cause} {
		for _, want := range []string{"fault: short-read", "check", "CWE-367"} {
			if !strings.Contains(text, want) {
				t.Errorf("the %s lacks %q", view, want)
			}
		}
	}
}

package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func TestProtectionErrors(t *testing.T) {
	reasons := map[string]struct {
		errorType, message string
		cwe                int
	}{
		"stop-process": {"consistency of data over time", "double fetch of process ID", 367},
		"mailbox":      {"consistency of data over time", "swap by adversary has made it a symbolic link", 367},
		"finger":       {"validation of operands", `"../../etc/shadow" has root's password hash`, 0},
		"login":        {"residuals", "descriptor 9 still open for reading on /etc/shadow", 403},
		"scratch-file": {"naming", "the user's own /tmp/backup has root's password hash", 0},
		"jail":         {"domain", "/etc", 243},
		"passwd":       {"serialization", "eve's account was locked, and is open again", 0},
		"deny-list":    {"interrupted atomic operations", "root is no longer barred", 0},
		"accounts":     {"exposed representations", `"root" has root's password hash`, 0},
		"spooler":      {"queue management dependencies", "filled", 0},
		"cron":         {"critical operator selection", "can become user 0 again", 271},
	}
	shipped := slices.DeleteFunc(All(), func(s Scenario) bool { return !strings.HasPrefix(s.Name, "protection/") })
	if len(shipped) != 2*len(reasons) {
		t.Errorf("there are %d scenarios, want %d", len(shipped), 2*len(reasons))
	}
	for _, s := range shipped {
		t.Run(s.Name, func(t *testing.T) {
			name, fixed := strings.CutSuffix(strings.TrimPrefix(s.Name, "protection/"), "-fixed")
			want := reasons[name]
			if !strings.HasPrefix(s.About, want.errorType+": ") {
				t.Errorf("%q does not name the type %q", s.About, want.errorType)
			}
			result, err := vs.Explore(s.Harness, append(s.Options(), vs.Detect("all"))...)
			switch {
			case err != nil:
				t.Fatal(err)
			case fixed && result.Verdict != scheduler.Verified, !fixed && len(result.Findings) != 1:
				t.Fatalf("the verdict is %s: %+v", result.Verdict, result.Findings)
			case fixed:
				return
			}
			f := result.Findings[0]
			text := f.Message
			for _, wait := range f.Waits {
				text += " " + wait.Object
			}
			if f.Kind != s.Kind || f.CWE != want.cwe || !strings.Contains(text, want.message) {
				t.Errorf("got %s, CWE-%d: %s; want %s, CWE-%d: %s", f.Kind, f.CWE, text, s.Kind, want.cwe, want.message)
			}
		})
	}
}

package vs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

func TestResidues(t *testing.T) {
	const user, owner = 1000, 2000
	var at string
	must := func(errs ...error) {
		for _, err := range errs {
			vs.Assert(err == nil, "%v", err)
		}
	}
	become := func() { must(syscall.Setresgid(user, user, user), syscall.Setresuid(user, user, user)) }
	// asOwner has a user run main from a set-user-ID file.
	asOwner := func(main func()) {
		vs.Install("/bin/game", func([]string) int { main(); return 1 })
		must(os.WriteFile("scores", nil, 0o600), os.Chown("scores", owner, owner))
		must(os.Chown("/bin/game", owner, owner), os.Chmod("/bin/game", os.ModeSetuid|0o755))
		become()
		must(syscall.Exec("/bin/game", nil, nil))
	}
	for _, c := range []struct {
		name    string
		cwe     int
		marks   string
		harness func(fixed bool)
	}{
		{"a file that is handed to a child", 403, "open drop exec", func(fixed bool) {
			key, err := os.OpenFile("key", os.O_CREATE, 0o600)
			must(err)
			become()
			files := []*os.File{key}
			if fixed {
				files = nil
			}
			at = nextLine()
			os.StartProcess("/bin/service", nil, &os.ProcAttr{Files: files})
		}},
		{"a file of a set-user-ID program's", 403, "open drop exec", func(fixed bool) {
			asOwner(func() {
				fd, err := syscall.Open("scores", syscall.O_RDWR, 0)
				if must(err, syscall.Setreuid(user, user)); fixed {
					syscall.CloseOnExec(fd)
				}
				at = nextLine()
				syscall.Exec("/bin/service", nil, nil)
			})
		}},
		{"a return to the old directory", 243, "chroot use", func(fixed bool) {
			fd, err := syscall.Open(".", syscall.O_DIRECTORY, 0)
			if must(err, syscall.Chroot("/tmp"), syscall.Chdir("/")); !fixed {
				must(syscall.Fchdir(fd))
			}
			must(syscall.Close(fd))
			at = nextLine()
			os.ReadFile("../etc/passwd")
		}},
		{"an end with no exit", 271, "drop", func(fixed bool) {
			at = nextLine()
			must(syscall.Seteuid(user))
			if fixed {
				must(syscall.Seteuid(0))
			}
		}},
		{"setuid by an owner that is not root", 273, "drop regain", func(fixed bool) {
			asOwner(func() {
				if must(syscall.Setuid(user)); fixed {
					must(syscall.Setreuid(user, user))
				}
				at = nextLine()
				syscall.Seteuid(owner)
			})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := func(fixed bool) vs.Result {
				return explore(t, func() {
					vs.Install("/bin/service", func([]string) int { return 0 })
					c.harness(fixed)
				}, vs.Detect("residual"))
			}
			result := run(false)
			f := wantFinding(t, result, scheduler.Residual, at)
			var roles []string
			for _, m := range f.Marks {
				roles = append(roles, m.Role)
			}
			if f.CWE != c.cwe || strings.Join(roles, " ") != c.marks {
				t.Errorf("CWE-%d with %v: %s", f.CWE, roles, f.Message)
			}
			wantVerdict(t, run(true), scheduler.Verified)
		})
	}
}

func TestAPrivilegeThatIsNeverDroppedIsANote(t *testing.T) {
	for want, harness := range map[string]func(){
		"stays in group 0": func() { syscall.Setuid(1000) },
		"still root after its chroot": func() {
			vs.Install("/tmp/service", func([]string) int { return 0 })
			syscall.Chdir("/tmp")
			syscall.Chroot(".")
			syscall.Exec("/service", nil, nil)
		},
	} {
		result := explore(t, harness, vs.Detect("residual"))
		wantVerdict(t, result, scheduler.Verified)
		if !slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, want) }) {
			t.Errorf("the notes are %q, want %q", result.Notes, want)
		}
	}
}

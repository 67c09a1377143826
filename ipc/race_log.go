package ipc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
)

// A raceReport is what Go's race detector has written about two accesses.
type raceReport struct{ now, before raceAccess }

type raceAccess struct {
	op        string // "read" or "write"
	address   uintptr
	goroutine int         // 0 for the main one
	frames    []raceFrame // innermost first
}

type raceFrame struct{ function, file, line string }

// raceLog reads the file that GORACE's log_path names.
var raceLog raceReader

type raceReader struct {
	file  *os.File
	seen  int   // reports
	fault error // in opening it
}

// news returns the reports since the last call. It is cheap if there are none.
func (r *raceReader) news() ([]raceReport, error) {
	if r.file == nil && r.fault == nil {
		r.fault = r.open()
	}
	if r.fault != nil {
		return nil, fmt.Errorf("reading the race detector's reports: %w", r.fault)
	}
	count := hook.Races()
	if count == r.seen {
		return nil, nil
	}
	r.seen = count
	text, err := io.ReadAll(r.file)
	if err != nil {
		return nil, fmt.Errorf("reading the race detector's reports: %w", err)
	}
	// The detector goes on writing at its old offset, so this only frees the space.
	_ = r.file.Truncate(0)
	return parseRaces(string(text)), nil
}

// open has the detector create its file, by a race on purpose, and takes away the file's name.
// A detector that cannot be heard or understood must not pass for one that finds nothing.
func (r *raceReader) open() error {
	_, path, found := strings.Cut(os.Getenv("GORACE"), "log_path=")
	if !found {
		return errors.New("GORACE has no log_path")
	}
	end := " "
	if strings.HasPrefix(path, `"`) {
		path, end = path[1:], `"`
	}
	path, _, _ = strings.Cut(path, end)
	path += "." + strconv.Itoa(os.Getpid())

	word, done := unsafe.Pointer(new(uint64)), make(chan struct{})
	go func() {
		hook.Write(word)
		hook.Mute()
		close(done)
		hook.Unmute()
	}()
	hook.Mute()
	<-done
	hook.Unmute()
	hook.Write(word)

	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	_ = os.Remove(path) // not every system can, while it is open
	r.file = file
	reports, err := r.news()
	for _, report := range reports {
		if report.now.address == uintptr(word) && len(report.before.frames) > 0 {
			return nil
		}
	}
	return errors.Join(errors.New("they are not in the expected form"), err, file.Close())
}

// parseRaces reads paragraphs that have a heading, and then two lines for each frame.
func parseRaces(text string) (reports []raceReport) {
	var now raceAccess
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "WARNING: DATA RACE", "\n"), "\n\n") {
		lines := strings.Split(strings.TrimSpace(paragraph), "\n")
		heading, previous := strings.CutPrefix(strings.ToLower(lines[0]), "previous ")
		words := strings.Fields(heading) // "read at 0xc000012345 by goroutine 7:"
		if len(words) != 6 || words[1] != "at" {
			continue
		}
		address, _ := strconv.ParseUint(words[2], 0, 64)
		goroutine, _ := strconv.Atoi(strings.TrimSuffix(words[5], ":"))
		a := raceAccess{op: words[0], address: uintptr(address), goroutine: goroutine}
		for i := 1; i+1 < len(lines); i += 2 {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
			if colon := strings.LastIndexByte(place, ':'); colon >= 0 {
				a.frames = append(a.frames, raceFrame{strings.TrimSuffix(strings.TrimSpace(lines[i]), "()"), place[:colon], place[colon+1:]})
			}
		}
		if previous {
			reports = append(reports, raceReport{now, a})
		} else {
			now = a
		}
	}
	return reports
}

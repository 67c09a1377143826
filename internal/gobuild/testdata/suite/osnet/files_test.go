package osnet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

// together runs the functions at once, and waits for them.
func together(all ...func()) {
	var wg sync.WaitGroup
	for _, f := range all {
		wg.Go(f)
	}
	wg.Wait()
}

var greeting = string(must(os.ReadFile("testdata/greeting.txt")))

// want: verified executions=1
func TestOwnFiles(t *testing.T) {
	equal(t, greeting, "hello")
	equal(t, filepath.Base(must(os.Getwd())), "osnet")
	equal(t, must(os.Stat("testdata/greeting.txt")).Size(), 5)
	equal(t, strings.HasPrefix(string(must(os.ReadFile("../go.mod"))), "module "), true)
	equal(t, fmt.Sprint(must(filepath.Glob("testdata/*"))), "[testdata/greeting.txt]")
	_, err := os.Open("testdata/missing")
	equal(t, err.Error(), "open testdata/missing: no such file or directory")
}

// want: verified executions=1
func TestFilesAndFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	check(os.MkdirAll("a/b", 0o755))
	f := must(os.CreateTemp("a/b", "x*.txt"))
	must(io.Copy(f, strings.NewReader("one two")))
	must(f.WriteAt([]byte("ONE"), 0))
	must(f.Seek(4, io.SeekStart))
	copied := must(os.Create("a/copy"))
	must(io.Copy(copied, f))
	check(errors.Join(f.Sync(), f.Truncate(3), f.Chmod(0o600), syscall.Flock(int(f.Fd()), syscall.LOCK_EX)))
	is(t, f.SetDeadline(time.Now()), os.ErrNoDeadline)
	check(errors.Join(f.Close(), copied.Close()))
	is(t, f.Close(), os.ErrClosed)
	_, err := f.Stat()
	is(t, err, os.ErrClosed)

	past := time.Unix(1e9, 0)
	check(errors.Join(os.Rename(f.Name(), "a/b/c"), os.Symlink("b/c", "a/link"), os.Chtimes("a/link", past, past)))
	equal(t, must(os.Readlink("a/link")), "b/c")
	equal(t, must(os.Stat("a/link")).ModTime().Unix(), past.Unix())
	equal(t, string(must(os.ReadFile("a/link")))+string(must(os.ReadFile("a/copy"))), "ONEtwo")
	root := must(os.OpenRoot("a"))
	defer root.Close()
	var walked []string
	check(fs.WalkDir(root.FS(), ".", func(path string, d fs.DirEntry, err error) error {
		walked = append(walked, d.Type().String()[:1]+path)
		return err
	}))
	equal(t, strings.Join(walked, " "), "d. db -b/c -copy Llink")
	is(t, os.Remove("a"), syscall.ENOTEMPTY)
	check(os.RemoveAll("a"))
	equal(t, len(must(os.ReadDir("."))), 0)
}

// want: verified executions=1
func TestSeparateFilesCommute(t *testing.T) {
	dir := t.TempDir()
	use := func() {
		f := must(os.CreateTemp(dir, ""))
		must(f.WriteString(string(must(os.ReadFile("testdata/greeting.txt")))))
		check(f.Close())
	}
	together(use, use, use)
}

// want: verified executions=2
func TestSharedListing(t *testing.T) {
	f, counts := must(os.Open("testdata")), make([]int, 2)
	defer f.Close()
	together(func() { counts[0] = len(must(f.ReadDir(-1))) }, func() { counts[1] = len(must(f.Readdir(-1))) })
	equal(t, counts[0]+counts[1], 1)
}

// want: verified executions=2 model-only
func TestWritesStayInTheModel(t *testing.T) {
	equal(t, string(must(os.ReadFile("testdata/greeting.txt"))), "hello")
	write := func() { check(os.Truncate("testdata/greeting.txt", 1)) }
	together(write, write)
	check(os.Rename("testdata", "moved"))
	equal(t, string(must(os.ReadFile("moved/greeting.txt"))), "h")
}

// want: assertion
func TestCheckThenCreate(t *testing.T) {
	equal(t, lockers(t, func(path string) bool { // at
		_, err := os.Stat(path)
		return err != nil && os.WriteFile(path, nil, 0o600) == nil
	}), 1)
}

// want: verified
func TestCreateExclusively(t *testing.T) {
	equal(t, lockers(t, func(path string) bool {
		f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		return err == nil && f.Close() == nil
	}), 1)
}

func lockers(t *testing.T, lock func(path string) bool) int {
	path, won := filepath.Join(t.TempDir(), "lock"), make([]bool, 2)
	together(func() { won[0] = lock(path) }, func() { won[1] = lock(path) })
	return len(slices.DeleteFunc(won, func(w bool) bool { return !w }))
}

// want: verified
func TestCloseWakesPipe(t *testing.T) {
	r, w, err := os.Pipe()
	check(err)
	defer w.Close()
	together(func() { check(r.Close()) }, func() {
		_, err := r.Read(make([]byte, 1))
		is(t, err, os.ErrClosed)
	})
}

// want: deadlock
func TestPipeLeftOpen(t *testing.T) {
	r, w, _ := os.Pipe()
	defer w.Close()
	io.ReadAll(r) // at
}

// want: verified
func TestCapturedOutput(t *testing.T) {
	r, w, _ := os.Pipe()
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = w
	go func() {
		fmt.Println("line")
		w.Close()
	}()
	equal(t, string(must(io.ReadAll(r))), "line\n")
	equal(t, bufio.NewScanner(os.Stdin).Scan(), false)
}

// want: verified executions=2
func TestEnvironmentStartsAfresh(t *testing.T) {
	equal(t, os.Getenv("OSNET"), "")
	equal(t, os.Getenv("PATH") != "", true)
	check(os.Setenv("OSNET", "set"))
	winner := make(chan int, 2)
	together(func() { winner <- 1 }, func() { winner <- 2 })
	equal(t, os.ExpandEnv("$OSNET"), "set")
}

// want: verified executions=2
func TestLazyTables(t *testing.T) {
	winner := make(chan string, 2)
	ask := func() {
		time.LoadLocation("Europe/Paris")
		time.Now().Local().Zone()
		winner <- must(os.Hostname()) + must(os.Executable()) + mime.TypeByExtension(".png")
	}
	together(ask, ask)
	equal(t, <-winner, <-winner)
}

// want: refused the files under /proc
func TestProc(t *testing.T) { os.ReadFile("/proc/self/status") }

// want: refused opened for real
func TestRealDescriptor(t *testing.T) { syscall.Fsync(999) }

// want: refused starting a process
func TestProcess(t *testing.T) { exec.Command(must(os.Executable()), "-test.list=^$").Run() }

// want: refused syscall.EpollCreate1 is not modelled
func TestUnknownSystemCall(t *testing.T) { syscall.EpollCreate1(0) }

package flip

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker/workertest"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

func TestMain(m *testing.M) { workertest.Main(m) }

func TestSizeLimit(t *testing.T) {
	target := tracefile.Target{Kind: tracefile.Scenario, Name: "philosophers", Contents: map[string][]byte{"big": make([]byte, MaxSize+1)}}
	if _, err := Run(t.Context(), Sweep{Target: target, Path: "/work/big"}); err == nil || !strings.Contains(err.Error(), "the limit for flipping is 1 MiB") {
		t.Errorf("got %v, want a refusal that names the limit", err)
	}
}

func TestExcerpts(t *testing.T) {
	for _, c := range []struct {
		name, content string
		bit           int
		want          excerpt
	}{
		{"a letter", "ab\ncd\nef", 8 * 4, excerpt{"c", "cd", "ce"}},
		{"a newline joins two lines", "ab\ncd\nef", 8*2 + 5, excerpt{"ab", `ab\ncd`, "ab*cd"}},
		{"the last newline", "ab\n", 8 * 2, excerpt{"ab", `ab\n`, `ab\v`}},
		{"a new newline", "a*b\r\n", 8 + 5, excerpt{"a", `a*b\r`, `a\nb\r`}},
		{"an escape code", "a;[2J", 8 + 5, excerpt{"a", "a;[2J", `a\x1b[2J`}},
		{"within a character", "aéb", 8*2 + 7, excerpt{"a", "aéb", `a\xc3)b`}},
		{"a long line", "0123456789abcdefghij", 8 * 10, excerpt{"...56789", "...56789abcde...", "...56789`bcde..."}},
		{"binary", strings.Repeat("\x00", 17) + "\n", 8 * 17, excerpt{"00 ", "00 0a", "00 0b"}},
	} {
		if got := newLayout([]byte(c.content)).excerpt(c.bit, 5); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// sample has a bit of every class, and text that a view must not obey.
func sample() *Result {
	r := &Result{Name: "<b>.c", Path: "/etc/a&b", Size: 4, Content: []byte("<\n&\n"), Clean: scheduler.Verified, Stopped: "interrupted", Seconds: 0.25}
	finding := &scheduler.Finding{Kind: scheduler.Assertion, Message: "\x1b[2Jlet in", At: "gate.c:7", Steps: 3, Count: 1, TraceFile: "/out/gate-flip-2.1.json"}
	t := newTally(r)
	for _, o := range []job.Outcome{
		{Bit: 17, Class: scheduler.Vulnerability, Kind: scheduler.Assertion, Finding: finding, Stopped: "the search ended there", Read: true},
		{Bit: 0, Class: scheduler.FailedLoad, Kind: scheduler.Monitor, Read: true},
		{Bit: 1, Class: scheduler.DenialOfService, Kind: scheduler.Crash, Stopped: "gone", Wrecked: true},
		{Bit: 2, Read: true, Bounded: true, Executions: 2},
		{Bit: 4, Class: scheduler.FailedLoad, Kind: scheduler.Monitor, Stopped: "the limit\x07", Read: true},
		{Bit: 3, Stopped: "the limit\x07", Read: true},
		{Bit: 5},
	} {
		t.add(o)
	}
	t.finish()
	return r
}

// The sample is of a released format: a result may gain fields, and must keep these.
func TestJSONFormat(t *testing.T) {
	released, err := os.ReadFile("testdata/result-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var now bytes.Buffer
	var got, want map[string]any
	if err := errors.Join(sample().WriteJSON(&now), json.Unmarshal(now.Bytes(), &got), json.Unmarshal(released, &want)); err != nil {
		t.Fatal(err)
	}
	for field := range want {
		if diff := cmp.Diff(want[field], got[field]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", field, diff)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var text strings.Builder
	sample().WriteText(&text, viz.TextOptions{})
	if strings.ContainsAny(text.String(), "\x1b\x07") {
		t.Errorf("a control code reaches the terminal:\n%q", text.String())
	}
	for _, want := range []string{"incomplete: interrupted after 7 of the 32 bits", "2 undecided bits, from byte 0, bit 3", "1 flip only bounded", "1 flip cut short", "?-V-"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("the text lacks %q:\n%s", want, text.String())
		}
	}
}

func TestLongPictureFoldsOnlyWhatHasNoEffect(t *testing.T) {
	content := strings.Repeat("idle\n", 100) + "risk\n" + strings.Repeat("idle\n", 50) + "open\nidle\n"
	bits := []byte(strings.Repeat(".", 8*len(content)))
	bits[8*strings.Index(content, "risk")], bits[8*strings.Index(content, "open")] = Vulnerability, Undecided
	r := Result{Size: len(content), Content: []byte(content), Bits: string(bits), Counts: Counts{Vulnerability: 1, Undecided: 1, NoEffect: len(bits) - 2}}
	var picture strings.Builder
	if err := r.WriteSVG(&picture); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"500 bytes: no effect", ">101<", ">isk¶<", "250 bytes: no effect", ">open¶<", ">153<", `height="28" fill="` + looks[0].fill} {
		if !strings.Contains(picture.String(), want) {
			t.Errorf("the picture lacks %q:\n%s", want, picture.String())
		}
	}
}

func TestPictureIsWellFormed(t *testing.T) {
	var picture bytes.Buffer
	if err := sample().WriteSVG(&picture); err != nil {
		t.Fatal(err)
	}
	var words []string
	for tokens := xml.NewDecoder(&picture); ; {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			words = append(words, string(text))
		}
	}
	for _, want := range []string{"/etc/a&b under <b>.c", "|<¶|", "|&|¶|", "|vulnerability|1 (3.12%)|", "|not run|"} {
		if all := strings.Join(words, "|"); !strings.Contains(all, want) {
			t.Errorf("the picture's text lacks %q: %s", want, all)
		}
	}
}

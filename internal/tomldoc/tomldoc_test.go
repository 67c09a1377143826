package tomldoc

import (
	"fmt"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) Value {
	root, err := Parse("f", []byte("format = 1\n"+text), "a file", 1)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestLines(t *testing.T) {
	root := mustParse(t, "[[a]]\ntext = '''\n\n'''\n[[a]]\nz.y = [\n  1,\n  [\n    2],\n  { x = 3 },\n]\n[[a.b]]\n[[a.b]]\nw = true\n")
	second := root.At("a").List("")[1]
	list := second.At("z").At("y").List("")
	for want, v := range map[int]Value{
		1: root.At("none"), 2: root.At("a"), 6: second.At("none").At("deeper"), 7: second.Entries()[0], 8: list[0],
		10: list[1].List("")[0], 11: list[2].At("x"), 13: second.Entries()[1], 15: second.At("b").List("")[1].At("w"),
	} {
		if v.Line() != want {
			t.Errorf("%s is on line %d, want %d", v.Name, v.Line(), want)
		}
	}
}

func TestHints(t *testing.T) {
	known := []string{"depth", "time_limit", "wrap", "at", "NO_NAMES"}
	for word, want := range map[string]string{
		"detph": "depth", "Time-Limit": "time_limit", "wrappers": "wrap", "no_name": "NO_NAMES", "colour": "", "x": "", "": "",
	} {
		if got := nearestWord(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func keys(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "key%d = 1\n", i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	root := mustParse(t, keys(100)).Allow("format")
	if lines := strings.Split(root.Err().Error(), "\n"); len(lines) != mostProblems+1 || !strings.HasPrefix(lines[0], "f:2: ") {
		t.Errorf("100 mistakes give %q", lines)
	}
	_, err := Parse("f", []byte("format = 1\n[big]\n"+keys(mostKeys+1)), "a file", 1)
	if fmt.Sprint(err) != "f:2: this table is past the limit of 10000 keys" {
		t.Errorf("got %v", err)
	}
}

func BenchmarkManyTables(b *testing.B) {
	text := strings.Repeat("[[a]]\n"+keys(5), 20_000)
	for b.Loop() {
		mustParse(b, text)
	}
}

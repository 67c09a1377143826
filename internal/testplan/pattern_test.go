package testplan

import "testing"

func TestPatternsSelectAsInGoTest(t *testing.T) {
	for _, c := range []struct {
		pattern         string
		touches, covers bool
		narrowed        string
	}{
		{"", true, false, "^TestA$"},
		{"A", true, true, "^TestA$"},
		{"B", false, false, ""},
		{"B|A", true, true, "^TestA$"},
		{"A/x|B/y|Test/z/w", true, false, "^TestA$/x|^TestA$/z/w"},
		{"/x", true, false, "^TestA$/x"},
		{"(A|B)/(x|y)", true, false, "^TestA$/(x|y)"},
		{"Test[/A(]", true, true, "^TestA$"},
		{`A\|B`, false, false, ""},
	} {
		p, err := ParsePattern("--run", c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if touches, covers, narrowed := p.touches("TestA"), p.covers("TestA"), p.narrow("TestA"); touches != c.touches || covers != c.covers || narrowed != c.narrowed {
			t.Errorf("%q: touches %v, covers %v, narrowed to %q", c.pattern, touches, covers, narrowed)
		}
	}
}

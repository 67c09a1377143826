package cbuild

import "testing"

// The compiler may put a read at any token, and the text need not be all of a program.
func FuzzFlow(f *testing.F) {
	f.Add("int f(int n, ...) { do { if (n > 8) n = 8; else break; } while (g(n ? s->a[n++] : f(n))); return ({ n; }); }")
	f.Add("void f() { for (;;) while (v) v = *p; memcpy(&h, s, 4); switch (h.a) { case 1: if (a = ")
	f.Add(") } x = ; f(a) { if ( ] while")
	f.Fuzz(func(t *testing.T, text string) {
		l := newListing([]unit{{Text: []byte(text)}})
		for at := range l.words {
			got := flow{listing: l, callers: []int{at / 2}, budget: new(mostFollowed)}.fromRead(at, at%2 == 0)
			if got.waits && !got.loops {
				t.Errorf("token %d waits outside a loop", at)
			}
		}
	})
}

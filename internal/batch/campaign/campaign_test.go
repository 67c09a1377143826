package campaign

import (
	"os"
	"testing"
)

func inScratch(t testing.TB) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.c": "", "b.c": "", "table": "",
		"site.toml":   "format = 1\n[[program]]\nsources = ['a.c']\n",
		"broken.toml": "format = 1\n[[program]]\nsources = ['gone.c']\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func load(t testing.TB, text string) (*Campaign, error) {
	if err := os.WriteFile("c.toml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), "c.toml")
}

func mustLoad(t testing.TB, text string) *Campaign {
	t.Helper()
	c, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

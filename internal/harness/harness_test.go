package harness

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/tomldoc"
)

const prelude = "format = 1\n[[program]]\nsources = ['main.c']\n"

func inScratch(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("main.c", nil, 0o666); err != nil {
		t.Fatal(err)
	}
}

// A text that begins with a plus sign follows the prelude, and so begins on line 4.
func TestMistakesAreReportedWithTheirLines(t *testing.T) {
	inScratch(t)
	const counted = "+[[rule]]\nname = 'n'\ncount.call = 'open'\n[[rule]]\nname = 'r'\n"
	for text, want := range map[string]string{
		"":                                     `1: a harness file begins with the line format = 1`,
		"\nformat = 2\nnovelty = 1":            `2: it has format 2, and this vscheck reads up to 1`,
		"format = 1":                           `1: a harness file needs the key program`,
		"format = 1\n[program]\nname = 'x'":    `2: program is a table: it must be a list of tables, each headed \[\[program\]\]`,
		"+name = oops":                         `4: `,
		"+name = 'a'\nname = 'b'":              `5: .*already defined`,
		"+deamon = true":                       `4: unknown key "deamon" in program \(did you mean daemon\?\)`,
		"+colour = true":                       `4: unknown key "colour" in program, which takes .*daemon`,
		"+[[program]]\nname = 'b'\nsource = 1": `4: program needs one of the keys sources, binary\ns.toml:6: unknown key "source"`,
		"+daemon = 'yes'":                      `4: daemon is the string "yes": it must be true or false`,
		"+args = [\n'-p',\n80,\n]":             `6: args is the number 80: it must be a list of strings`,
		"+args = '-p 80'":                      `4: args is the string "-p 80": it must be a list of strings`,
		"+[program.env]\nA = 'a'\nB = 2":       `6: B is the number 2: it must be a string`,
		"+copies = -1":                         `4: copies is -1: it must be from 0 to 1000`,
		"+copies = 0":                          `2: nothing is started`,
		"+binary = 'main'":                     `4: sources and binary cannot go together`,
		"+wrappers = ['none*.c']":              `4: wrappers: there is no none\*.c`,
		"+user = 'ftp'":                        `4: there is no user "ftp"`,
		"+address = 'localhost'":               `4: address is "localhost": it must be a host's own IPv4 address`,
		"+mode = 755":                          `4: mode is the number 755: it must be octal digits in quotes`,
		"+delay = 5":                           `4: delay is the number 5: it must be a duration`,
		"+daemon = true\nstatus = 0":           `5: status is for a program that the harness waits for`,
		"+[[program]]\nsources = ['main.c']":   `4: there is a program or client called main already`,
		"+[[file]]\npath = 'a'\nfrom = 'none'": `6: cannot read none: no such file`,

		"+[[client]]\nscript = [\n{ send = 'x' },\n]":                         `6: send needs a connection`,
		"+[[client]]\nscript = [\n{ connect = 80 },\n{ sned = 'x' },\n]":      `7: unknown key "sned" in an action`,
		"+[[client]]\n[[client.script]]\nconnect = 80\nsend = 'x'":            `7: connect and send cannot go together`,
		"+[[client]]\nscript = []\n[[client]]\n[[client.script]]\nsleep = ''": `8: sleep is "": it must be a positive duration`,
		"+[[client]]\nscript = [{ connect = 'host:80' }]":                     `5: connect is "host:80": it must be`,
		"+[[client]]\nscript = [{ connect = 80 }, { expect_line = '(' }]":     `5: expect_line: error parsing regexp`,
		"+[[client]]\nscript = [{ connect = 80 }, { send = [] }]":             `5: send is an empty list`,
		"+[[client]]\nscript = [{ connect = 80 }, { send_hex = 'f' }]":        `5: send_hex is "f": it must be pairs`,
		"+[[client]]\nscript = [{ signal = 'HUP', to = 'mian' }]":             `5: to is "mian": it must be one of main, client`,
		"+[[client]]\nscript = [{ signal = 'HUP', to = 'client' }]":           `5: client is not a program that the harness starts`,
		"+[[server]]\nscript = []\nlisten = 'udp:53'":                         `6: listen takes connections, and UDP has none`,
		"+[[rule]]\nname = 'r'\nnever = { call = 'unlink' }":                  `6: call is "unlink": it must be one of`,
		"+[[rule]]\nname = 'r'\neach = { call = 'open' }":                     `4: rule needs the key then`,
		"+[[rule]]\nname = 'r'\nnever.call = 'open'\nnever.path = 'x'":        `7: unknown key "path" in never`,

		"+[[rule]]\nname = 'a b'\ncount.call = 'open'":                          `5: the name "a b" of a counter must`,
		"+[[rule]]\nname = 'r'\nalways = 'n < 2'":                               `6: always: no earlier rule is a counter called n`,
		"+[[rule]]\nname = 'r'\nalways = '1 < 2'":                               `6: always is "1 < 2": it must name a counter`,
		"+[[rule]]\nname = 'r'\nnever.call = 'open'\nhost = 'mian'":             `7: host is "mian": it must be one of main`,
		"+copies = 2\n[[rule]]\nname = 'r'\nnever.call = 'open'\nhost = 'main'": `8: main has 2 copies, and a rule has one host`,
		counted + "always = 'n = 1'":                                            `9: always is "n = 1": it must compare sums`,
		counted + "always = 'n - 1 >= 0'":                                       `9: always is "n - 1 >= 0", which is false at the start`,
		counted + "finally = 'n == 0'\nwhile = 'n > 0'":                         `10: while cannot go with finally`,
		counted + "finally = 'n == 0'\nassumes = [1]":                           `10: assumes is the number 1: it must be a string, or a list`,
		counted + "finally = 'n == 0'\nreference = true\nhost = 'main'":         `11: host cannot go with reference`,
	} {
		if rest, ok := strings.CutPrefix(text, "+"); ok {
			text = prelude + rest
		}
		if _, err := read(host{}, "s.toml", []byte(text)); err == nil || !regexp.MustCompile(`\As.toml:`+want+`.*\z`).MatchString(err.Error()) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestWindowsTextMeansTheSame(t *testing.T) {
	inScratch(t)
	text := "\ufeff" + strings.ReplaceAll(prelude+"[[file]]\npath = '/a'\ntext = '''\none\ntwo\n'''\n", "\n", "\r\n")
	if err := os.WriteFile("s.toml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	data, err := tomldoc.ReadText("s.toml", 1)
	if err != nil {
		t.Fatal(err)
	}
	h, err := read(host{}, "s.toml", data)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(h.contents["/a"]); got != "one\ntwo\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestANameMayBeInAnyScript(t *testing.T) {
	inScratch(t)
	for name, fits := range map[string]bool{"шлюз-1": true, "門番": true, "a/b": false, "a b": false} {
		if _, err := read(host{}, "s.toml", []byte(prelude+"name = '"+name+"'\n")); (err == nil) != fits {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

package scenarios

import (
	"bytes"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The hosts of the study in docs/flip.md.
var studyHosts = map[string]string{
	"deny":  "192.0.2.99,192.0.2.201,198.51.100.80,203.0.113.7",
	"allow": "192.0.2.10,198.51.100.16",
}

func studyTable(t testing.TB) []byte {
	table, err := os.ReadFile("../examples/firewall/netperm-table")
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// flipBits returns the worst finding of each flip, which has no class if there is none.
func flipBits(t testing.TB, name, path string, content []byte, params map[string]string, bits iter.Seq[int]) (worst []scheduler.Finding) {
	scenario, _ := Find(name)
	files := map[string][]byte{path: content}
	config := ipc.Config{Params: params, Files: files, Intact: files}
	_, _, err := ipc.ExploreFlips(ipc.Func(scenario.Harness), config, path, bits, scheduler.Options{}, false, func(flip ipc.Flip) {
		var found scheduler.Finding
		if flip.Result.Verdict == scheduler.Failed {
			found = flip.Result.Findings[0]
		}
		if flip.Err != nil || found.Class == "" && flip.Result.Verdict != scheduler.Verified {
			t.Errorf("bit %d has no class: %s, %v, %s", flip.Bit, flip.Result.Verdict, flip.Err, found.Message)
		}
		worst = append(worst, found)
	})
	if err != nil {
		t.Fatal(err)
	}
	return worst
}

// A damage turns the first occurrence of a text into one that differs by a bit.
type damage struct {
	old, new string
	class    scheduler.Class
	message  string
}

func (d damage) check(t *testing.T, name, path string, content []byte, params map[string]string) {
	t.Helper()
	damaged := bytes.Replace(content, []byte(d.old), []byte(d.new), 1)
	for bit := range 8 * len(content) {
		if content[bit/8]^damaged[bit/8] == 1<<(bit%8) {
			got := flipBits(t, name, path, content, params, slices.Values([]int{bit}))[0]
			if got.Class != d.class || !strings.Contains(got.Message, d.message) {
				t.Errorf("%q with %v: %q, %s; want %q, %s", d.new, params, got.Class, got.Message, d.class, d.message)
			}
			return
		}
	}
	t.Errorf("%q is no flip of %q", d.new, d.old)
}

const (
	opens   = scheduler.Vulnerability
	shuts   = scheduler.DenialOfService
	rejects = scheduler.FailedLoad
)

func TestFlipsOfTheTable(t *testing.T) {
	table, strict := studyTable(t), maps.Clone(studyHosts)
	strict["strict"] = "1"
	for _, c := range []struct {
		damage
		caught bool // by strict
	}{
		{damage{"ftpd: deny-hosts 192.0.2.99", "ftpd; deny-hosts 192.0.2.99", opens, "192.0.2.99 is in deny"}, true},
		{damage{"ftpd: deny-hosts 192.0.2.99", "ftpe: deny-hosts 192.0.2.99", opens, "192.0.2.99 is in deny"}, false},
		{damage{"ftpd: deny-hosts 192.0.2.99", "ftpd: deny-hostr 192.0.2.99", opens, "192.0.2.99 is in deny"}, false},
		{damage{"lobby.\n", "lobby.J", opens, "192.0.2.201 is in deny"}, false},
		{damage{"203.0.113.5 ", "203.0.113.7 ", opens, "203.0.113.7 is in deny"}, false},
		{damage{"10 -chroot", "10 mchroot", opens, "but reaches /bin/ftpd as"}, false},
		{damage{"-user partner1", "-user partner3", opens, "198.51.100.16 should reach"}, false},
		{damage{"/srv/partner1", "/srv/partner3", opens, "but reaches /srv/partner3/bin/ftpd"}, false},
		{damage{"/srv/partner1", "/srv/partner0", shuts, "198.51.100.16 is in allow"}, false},
		{damage{"release -exec /bin/ftpd", "release -exec /bin/ftpe", shuts, "192.0.2.10 is in allow"}, false},
		{damage{"release -exec", "release -exeb", shuts, "192.0.2.10 is in allow"}, true},
		{damage{"# Hosts", "\" Hosts", "", ""}, true},
		{damage{"# Hosts", "# hosts", "", ""}, false},
	} {
		if c.check(t, "netacl/policy", siteTable, table, studyHosts); c.caught {
			c.class, c.message = rejects, "is malformed"
		}
		c.check(t, "netacl/policy", siteTable, table, strict)
	}
}

// Leaving out the hosts that a damaged line does not match changes no class.
func TestFlipsNeedNotTryEveryHost(t *testing.T) {
	sweep := func(every string) []scheduler.Finding {
		return flipBits(t, "netacl/policy", siteTable, []byte(policySample), map[string]string{"every": every}, func(yield func(int) bool) {
			for bit := 0; bit < 8*len(policySample) && yield(bit); bit++ {
			}
		})
	}
	some, all := sweep("0"), sweep("1")
	for bit := range all {
		if some[bit].Class != all[bit].Class {
			t.Errorf("bit %d: %q, and with every host %q", bit, some[bit].Class, all[bit].Class)
		}
	}
}

func TestFlipsOfTheDatabase(t *testing.T) {
	for _, d := range []damage{
		{"gwen:lab1", "gwen:lab3", opens, "hugo can administer gwen"},
		{"olive:lab1", "olive:lab3", opens, "hugo can administer olive"},
		{"challenge:7", "challenge:5", opens, "the used answer to challenge 5"},
		{"challenge:12", "challenge:13", "", ""},
		{"0:4:0", "0:0:0", opens, "tess can log in after 5 failures"},
		{"0:0:0:Spring", "0:4:0:Spring", shuts, "olive cannot log in after 4 failures"},
		{"0:0:0:Spring", "0:0:1:Spring", shuts, "olive cannot log in"},
		{"Spring2020", "Spring202 ", opens, `secret "Spring202"`},
		{"Spring2020", "Spring2021", opens, `near miss "Spring2021"`},
		{"disabled", "eisabled", rejects, "rejects its database"},
		{"left-in-may", "left-in-max", "", ""},
	} {
		d.check(t, "authsrv/database", authsrvDatabase, []byte(authsrvSample), nil)
	}
	damage{"Spring2020", "Spring2021", shuts, "olive cannot log in"}.check(t, "authsrv/database", authsrvDatabase, []byte(authsrvSample), map[string]string{"near": "0"})
}

func BenchmarkFlipOfTheTable(b *testing.B) {
	table := studyTable(b)
	b.ReportAllocs()
	flipBits(b, "netacl/policy", siteTable, table, studyHosts, func(yield func(int) bool) {
		for i := 0; i < b.N && yield(i*7919%(8*len(table))); i++ {
		}
	})
}

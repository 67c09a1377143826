package vs_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
)

const secret = "password=correct-horse"

// twoClients returns the server's ends of two connections. The first has a secret to read.
func twoClients() (alice, bob net.Conn) {
	listener, _ := net.Listen("tcp", ":80")
	client, _ := net.Dial("tcp", "10.0.0.1:80")
	client.Write([]byte(secret))
	net.Dial("tcp", "10.0.0.1:80")
	alice, _ = listener.Accept()
	bob, _ = listener.Accept()
	return alice, bob
}

func serveFromPool(how string) {
	alice, bob := twoClients()
	pool := vs.NewBuffers("pool", 64)
	vs.Go("bob's", func() {
		reply := pool.Get()
		n := copy(reply, "hi")
		switch how {
		case "exact":
			reply = reply[:n]
		case "same peer":
			bob = alice
		case "relay":
			copy(reply, secret)
		case "copied":
			reply = fmt.Appendf(nil, "reply: %s", reply)
		case "asserted":
			vs.Assert(!bytes.Contains(reply, []byte("horse")), "the secret is there")
			return
		}
		bob.Write(reply)
	})
	request := pool.Get()
	if alice.Read(request); how == "cleared" {
		clear(request)
	}
	pool.Put(request[:0])
}

func TestStaleBytesInAPool(t *testing.T) {
	for how, want := range map[string]scheduler.Kind{
		"whole": scheduler.Residual, "copied": scheduler.Residual, "asserted": scheduler.Assertion,
		"exact": "", "same peer": "", "relay": "", "cleared": "",
	} {
		result, err := vs.Explore(func() { serveFromPool(how) }, vs.Detect("residual"))
		if err != nil || (want == "") != (result.Verdict == scheduler.Verified) {
			t.Errorf("%s: got %+v, %v; want %q", how, result.Findings, err, want)
		}
		for _, f := range result.Findings {
			var marks []string
			for _, mark := range f.Marks {
				marks = append(marks, mark.Role+" "+f.Trace.Steps[mark.Step].Op)
			}
			leaks := f.CWE == 226 && strings.Contains(f.Message, secret) && slices.Equal(marks, []string{"receive read", "free put", "send write"})
			if f.Kind != want || want == scheduler.Residual && (!leaks || f.At != "buffers_test.go:47") {
				t.Errorf("%s: got %s at %s, CWE-%d, marks %q: %s", how, f.Kind, f.At, f.CWE, marks, f.Message)
			}
		}
	}
}

func TestBuffersRefuseWrongSizes(t *testing.T) {
	for want, harness := range map[string]func(){
		"they need at least 1":            func() { vs.NewBuffers("pool", 0).Get() },
		"a buffer of 4 bytes: it needs 8": func() { vs.NewBuffers("pool", 8).Put(make([]byte, 4)) },
	} {
		if _, err := vs.Explore(harness); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

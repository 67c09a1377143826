package osnet

import (
	"bytes"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// serveTwo has a server read a secret from one client, and then answer another.
func serveTwo(t *testing.T, receive func(io.Reader), answer func(io.Writer)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, request := range []string{"password=correct-horse", ""} {
		client, _ := net.Dial("tcp", listener.Addr().String())
		defer client.Close()
		server, _ := listener.Accept()
		defer server.Close()
		if request == "" {
			answer(server)
			continue
		}
		io.WriteString(client, request)
		client.Close()
		receive(server)
	}
}

// leakFrom passes the bytes of a pool's item to the server, which fills only a part of its answer.
func leakFrom[T any](t *testing.T, made func() T, bytesOf func(T) []byte, clears bool) {
	pool := sync.Pool{New: func() any { return made() }}
	serveTwo(t, func(r io.Reader) {
		item := pool.Get().(T)
		if r.Read(bytesOf(item)); clears {
			clear(bytesOf(item))
		}
		pool.Put(item)
	}, func(w io.Writer) {
		reply := bytesOf(pool.Get().(T))
		copy(reply, "hi")
		w.Write(reply)
	})
}

type session struct {
	id      int
	scratch []byte
}

func newSession() *session { return &session{scratch: make([]byte, 0, 64)} }

// want --detect residual: residual
func TestStaleSlice(t *testing.T) {
	leakFrom(t, func() []byte { return make([]byte, 64) }, func(b []byte) []byte { return b }, false)
}

// want --detect residual: residual
func TestStaleArray(t *testing.T) {
	leakFrom(t, func() *[64]byte { return new([64]byte) }, func(a *[64]byte) []byte { return a[:] }, false)
}

// want --detect residual: residual
func TestStaleField(t *testing.T) {
	leakFrom(t, newSession, func(s *session) []byte { s.id++; return s.scratch[:64] }, false)
}

// want --detect residual: verified
func TestClearedField(t *testing.T) {
	leakFrom(t, newSession, func(s *session) []byte { return s.scratch[:64] }, true)
}

// want --detect residual: residual
func TestStaleFieldThatNewLeftEmpty(t *testing.T) {
	leakFrom(t, func() *session { return new(session) }, func(s *session) []byte {
		if s.scratch == nil {
			s.scratch = make([]byte, 64)
		}
		return s.scratch
	}, false)
}

type request struct {
	login string
	log   strings.Builder
	body  []byte
}

// keepRequest has the server leave a secret in a pooled request, and answer from the next that it gets.
func keepRequest(t *testing.T, keep func(*request, []byte), answer func(*request) string) {
	pool := sync.Pool{New: func() any { return new(request) }}
	serveTwo(t, func(r io.Reader) {
		secret, _ := io.ReadAll(r)
		item := pool.Get().(*request)
		keep(item, secret)
		pool.Put(item)
	}, func(w io.Writer) { io.WriteString(w, answer(pool.Get().(*request))) })
}

// want --detect residual: residual
func TestStaleString(t *testing.T) {
	keepRequest(t, func(r *request, secret []byte) { r.login = string(secret) }, func(r *request) string { return r.login })
}

// want --detect residual: residual
func TestStaleBuilder(t *testing.T) {
	keepRequest(t, func(r *request, secret []byte) { r.log.Write(secret) }, func(r *request) string { r.log.WriteString("hi"); return r.log.String() })
}

// want --detect residual: verified
func TestARelayedMessageIsNotStale(t *testing.T) {
	var message []byte
	keepRequest(t, func(r *request, text []byte) { r.body, message = text, text }, func(*request) string { return string(message) })
}

func answerFromBuffer(t *testing.T, resets bool) {
	pool := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	serveTwo(t, func(r io.Reader) {
		b := pool.Get().(*bytes.Buffer)
		if b.ReadFrom(r); resets {
			b.Reset()
		}
		pool.Put(b)
	}, func(w io.Writer) {
		b := pool.Get().(*bytes.Buffer)
		b.WriteString("hi")
		b.WriteTo(w)
	})
}

// want --detect residual: residual
func TestBufferThatIsNotReset(t *testing.T) { answerFromBuffer(t, false) }

// want --detect residual: verified
func TestBufferThatIsReset(t *testing.T) { answerFromBuffer(t, true) }

// want --detect residual: verified
func TestWhatNewWroteAndWhatIsBorrowedAreNotStale(t *testing.T) {
	type frame struct{ header, body []byte }
	pool, banner := sync.Pool{New: func() any { return &frame{header: []byte("VERSION 1 ")} }}, []byte("welcome, everyone")
	serveTwo(t, func(io.Reader) {
		f := pool.Get().(*frame)
		f.body = banner
		pool.Put(f)
	}, func(w io.Writer) {
		w.Write(pool.Get().(*frame).header)
		w.Write(banner)
	})
}

package osnet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func listen(t *testing.T, network, address string) net.Listener {
	l := must(net.Listen(network, address))
	t.Cleanup(func() { l.Close() })
	return l
}

func connect(t *testing.T) (client, server *net.TCPConn) {
	l := listen(t, "tcp", "127.0.0.1:0")
	client, server = must(net.Dial("tcp", l.Addr().String())).(*net.TCPConn), must(l.Accept()).(*net.TCPConn)
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

// want: verified
func TestEcho(t *testing.T) {
	for _, l := range []net.Listener{listen(t, "tcp", "localhost:0"), listen(t, "unix", filepath.Join(t.TempDir(), "s"))} {
		together(func() {
			conn := must(l.Accept())
			must(io.Copy(conn, conn))
			check(conn.Close())
		}, func() {
			conn := must(net.DialTimeout(l.Addr().Network(), l.Addr().String(), time.Minute))
			defer conn.Close()
			equal(t, conn.RemoteAddr().String(), l.Addr().String())
			must((&net.Buffers{[]byte("ec"), []byte("ho")}).WriteTo(conn))
			check(conn.(interface{ CloseWrite() error }).CloseWrite())
			equal(t, string(must(io.ReadAll(conn))), "echo")
		})
	}
}

// want: verified executions=1
func TestIPv6(t *testing.T) {
	l, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip(err)
	}
	defer l.Close()
	conn := must(net.Dial("tcp", l.Addr().String()))
	defer conn.Close()
	equal(t, conn.LocalAddr().(*net.TCPAddr).IP.String(), "::1")
}

// want: verified
func TestCloseWakesAccept(t *testing.T) {
	l := listen(t, "unix", filepath.Join(t.TempDir(), "s"))
	together(func() { l.Close() }, func() { l.Close() }, func() {
		_, err := l.Accept()
		is(t, err, net.ErrClosed)
	})
}

// want: leak
func TestListenerLeftOpen(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		l.Accept() // at
	}()
}

// want: verified
func TestDeadlineWakesReaders(t *testing.T) {
	client, _ := connect(t)
	read := func() {
		_, err := client.Read(make([]byte, 1))
		is(t, err, os.ErrDeadlineExceeded)
		equal(t, err.(net.Error).Timeout(), true)
	}
	together(read, read, func() { check(client.SetReadDeadline(time.Now().Add(time.Millisecond))) })
	check(client.Close())
	is(t, client.SetNoDelay(false), net.ErrClosed)
	is(t, client.SetDeadline(time.Time{}), net.ErrClosed)
}

// want: assertion
func TestReadExpectsBothWrites(t *testing.T) {
	client, server := connect(t)
	go func() { client.Write([]byte("a")); client.Write([]byte("b")) }()
	equal(t, must(server.Read(make([]byte, 2))), 2) // at
}

// want: verified
func TestReadFull(t *testing.T) {
	client, server := connect(t)
	go func() { client.Write([]byte("a")); client.Write([]byte("b")) }()
	equal(t, must(io.ReadFull(server, make([]byte, 2))), 2)
}

// want: verified
func TestLongWriteStaysWhole(t *testing.T) {
	client, server := connect(t)
	long, got := bytes.Repeat([]byte("a"), 40<<10), make([]byte, 40<<10+1)
	together(func() { must(client.Write(long)) }, func() { must(client.Write([]byte("b"))) }, func() { must(io.ReadFull(server, got)) })
	equal(t, bytes.Contains(got, long), true)
}

// want: verified executions=1
func TestDialErrors(t *testing.T) {
	l := listen(t, "tcp", "127.0.0.1:0")
	address := l.Addr().String()
	_, err := net.Listen("tcp", address)
	equal(t, err.Error(), "listen tcp "+address+": bind: address already in use")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	is(t, err, context.Canceled)
	_, err = net.DialTimeout("tcp", address, -1)
	is(t, err, context.DeadlineExceeded)
	l.Close()
	_, err = net.Dial("tcp", address)
	equal(t, err.Error(), "dial tcp "+address+": connect: connection refused")
}

// want: verified executions=1
func TestDatagrams(t *testing.T) {
	server := must(net.ListenPacket("udp", "127.0.0.1:0")).(*net.UDPConn)
	defer server.Close()
	client := must(net.Dial("udp", server.LocalAddr().String()))
	defer client.Close()
	must(client.Write([]byte("ping")))
	buffer := make([]byte, 2)
	n, _, flags, from, err := server.ReadMsgUDP(buffer, nil)
	check(err)
	equal(t, string(buffer[:n])+from.String(), "pi"+client.LocalAddr().String())
	equal(t, flags&syscall.MSG_TRUNC != 0, true)
	must(server.WriteTo([]byte("ok"), from))
	equal(t, string(buffer[:must(client.Read(buffer))]), "ok")
}

// want: verified executions=1
func TestPassedDescriptor(t *testing.T) {
	pair := must(syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0))
	end := os.NewFile(uintptr(pair[1]), "end")
	conn, file := must(net.FileConn(end)).(*net.UnixConn), must(os.Open("testdata/greeting.txt"))
	check(syscall.Sendmsg(pair[0], []byte("x"), syscall.UnixRights(int(file.Fd())), nil, 0))
	control := make([]byte, 64)
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	check(errors.Join(err, end.Close(), conn.Close(), file.Close(), syscall.Close(pair[0])))
	passed := os.NewFile(uintptr(must(syscall.ParseUnixRights(&must(syscall.ParseSocketControlMessage(control[:n]))[0]))[0]), "passed")
	defer passed.Close()
	equal(t, string(must(io.ReadAll(passed))), "hello")
}

// want: verified
func TestRawConn(t *testing.T) {
	client, server := connect(t)
	check(server.SetDeadline(time.Now().Add(time.Hour)))
	raw, buffer := must(server.SyscallConn()), make([]byte, 1)
	read := func(fd uintptr) bool {
		_, err := syscall.Read(int(fd), buffer)
		return err != syscall.EAGAIN
	}
	check(raw.Control(func(fd uintptr) { equal(t, read(fd), false) }))
	together(func() { must(client.Write([]byte("x"))) }, func() { check(raw.Read(read)) })
	equal(t, string(buffer), "x")
}

// want: verified
func TestNetPipe(t *testing.T) {
	a, b := net.Pipe()
	go func() { a.Write([]byte("x")); a.Close() }()
	equal(t, string(must(io.ReadAll(b))), "x")
}

// want: refused the network beyond this machine
func TestThatNeedsAnotherHost(t *testing.T) {
	if _, err := net.LookupHost("service.example"); err != nil {
		t.Error(err) // at
	}
}

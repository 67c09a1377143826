//go:build amd64 || arm64

package gohost

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"syscall"
	"unsafe"

	"github.com/vscheck/vscheck/ipc"
)

// The system calls on sockets.

const socketModes = syscall.SOCK_CLOEXEC | syscall.SOCK_NONBLOCK

func init() {
	model(syscall.SYS_SOCKET, "nnn", func(c trap) (int, ipc.Errno) {
		c.SocketOf(c.small(0), c.socketType(), c.mode(c.small(1)&socketModes))
		c.TakeAtOnce()
		return c.opening(c.result())
	})
	model(syscall.SYS_SOCKETPAIR, "nnnp", func(c trap) (int, ipc.Errno) {
		if c.small(0) != ipc.FamilyUnix {
			return 0, ipc.EOPNOTSUPP
		}
		c.SocketPair(c.socketType(), c.mode(c.small(1)&socketModes))
		return c.openedPair(3)
	})
	modelSetUp(syscall.SYS_BIND, "npn", func(c trap, fd ipc.FD) { c.BindTo(fd, addressIn(c.buffer(1))) })
	modelSetUp(syscall.SYS_LISTEN, "nn", func(c trap, fd ipc.FD) { c.Listen(fd, c.small(1)) })
	modelSetUp(syscall.SYS_CONNECT, "npn", func(c trap, fd ipc.FD) {
		to := addressIn(c.buffer(1))
		if ip := to.IP.Addr(); ip.IsValid() && !ip.IsLoopback() && !ip.IsUnspecified() {
			noteOffline()
		}
		c.ConnectTo(fd, to, ipc.Never)
	})
	model(syscall.SYS_ACCEPT4, "nppn", func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		c.AcceptWith(c.on(d), c.mode(c.small(3)))
		number, errno := c.opening(c.stepOn(d))
		if errno == 0 {
			c.giveAddress(1, c.Answer().(ipc.Addresses).Other())
		}
		return number, errno
	})
	model(syscall.SYS_GETSOCKNAME, "npp", func(c trap) (int, ipc.Errno) { return c.name(false) })
	model(syscall.SYS_GETPEERNAME, "npp", func(c trap) (int, ipc.Errno) { return c.name(true) })
	modelOn(syscall.SYS_SHUTDOWN, "nn", func(c trap, fd ipc.FD) {
		c.ShutDown(fd, c.small(1) != syscall.SHUT_WR, c.small(1) != syscall.SHUT_RD)
	})
	model(syscall.SYS_SETSOCKOPT, "nnnpn", setOption)
	model(syscall.SYS_GETSOCKOPT, "nnnpp", getOption)

	model(syscall.SYS_SENDTO, "npnnpn", func(c trap) (int, ipc.Errno) { return c.send(c.payload(1), c.small(3), c.buffer(4), nil) })
	model(syscall.SYS_SENDMSG, "npn", sendMessage)
	model(syscall.SYS_RECVFROM, "npnnpp", func(c trap) (int, ipc.Errno) {
		receipt, errno := c.receive(c.int(2), c.small(3), 0)
		if errno != 0 {
			return 0, errno
		}
		c.giveAddress(4, receipt.From)
		return copy(c.buffer(1), c.Data()), 0
	})
	model(syscall.SYS_RECVMSG, "npn", receiveMessage)
}

// modelSetUp is modelOn for a step of making a listener or a connection, after which that is still the thread's alone.
func modelSetUp(number int, signature string, post func(trap, ipc.FD)) {
	model(number, signature, func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		if c.isAloneWith(d) && d.closed == nil {
			d.steps++
		}
		post(c, d.fd)
		return c.stepOn(d)
	})
}

// socketType checks the arguments of socket.
func (c trap) socketType() int {
	family, form, protocol := c.small(0), c.small(1)&^socketModes, c.small(2)
	internet := family == ipc.FamilyIPv4 || family == ipc.FamilyIPv6
	switch {
	case family == ipc.FamilyUnix && (form == ipc.SocketStream || form == ipc.SocketDatagram || form == ipc.SocketPackets):
	case internet && form == ipc.SocketStream && (protocol == 0 || protocol == syscall.IPPROTO_TCP):
	case internet && form == ipc.SocketDatagram && (protocol == 0 || protocol == syscall.IPPROTO_UDP):
	case family == syscall.AF_NETLINK:
		refuse("netlink, by which net.Interfaces asks for the host's, is not modelled")
	default:
		refuse(fmt.Sprintf("a socket of family %d, type %d and protocol %d is not modelled", family, form, protocol))
	}
	return form
}

// addressIn reads a sockaddr.
func addressIn(raw []byte) ipc.Address {
	if len(raw) < 2 {
		return ipc.Address{Family: ipc.FamilyMalformed}
	}
	var ip netip.Addr
	switch family := int(binary.NativeEndian.Uint16(raw)); {
	case family == ipc.FamilyUnix:
		path := raw[2:]
		if end := bytes.IndexByte(path, 0); end > 0 {
			path = path[:end]
		}
		return ipc.Address{Family: family, Path: string(path)}
	case family == ipc.FamilyIPv4 && len(raw) >= syscall.SizeofSockaddrInet4:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case family == ipc.FamilyIPv6 && len(raw) >= syscall.SizeofSockaddrInet6:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return ipc.Address{Family: ipc.FamilyMalformed}
	}
	return ipc.Address{Family: int(binary.NativeEndian.Uint16(raw)), IP: netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))}
}

// storeAddress writes a sockaddr, and its length in place of that of the room for it.
func storeAddress(to unsafe.Pointer, length *uint32, a ipc.Address) {
	if to == nil {
		return
	}
	var raw [syscall.SizeofSockaddrAny]byte
	binary.NativeEndian.PutUint16(raw[:], uint16(a.Family))
	binary.BigEndian.PutUint16(raw[2:], a.IP.Port())
	size, ip := 0, a.IP.Addr().As16()
	switch a.Family {
	case ipc.FamilyUnix:
		if size = 2 + copy(raw[2:], a.Path); raw[2] != 0 {
			size++
		}
	case ipc.FamilyIPv4:
		copy(raw[4:], ip[12:])
		size = syscall.SizeofSockaddrInet4
	case ipc.FamilyIPv6:
		copy(raw[8:], ip[:])
		size = syscall.SizeofSockaddrInet6
	}
	copy(memory(to, int(*length)), raw[:size])
	*length = uint32(size)
}

// giveAddress stores an address at an argument that is followed by that of its length.
func (c trap) giveAddress(i int, a ipc.Address) {
	storeAddress(c.Pointers[i], (*uint32)(c.Pointers[i+1]), a)
}

func (c trap) name(ofPeer bool) (int, ipc.Errno) {
	d := descriptorOf(c.small(0))
	c.Addresses(d.fd)
	switch connected, errno := c.setUp(d); {
	case errno != 0:
		return 0, errno
	case !ofPeer:
		c.giveAddress(1, c.Answer().(ipc.Addresses).Own())
	case connected == 0:
		return 0, ipc.ENOTCONN
	default:
		c.giveAddress(1, c.Answer().(ipc.Addresses).Other())
	}
	return 0, 0
}

func (c trap) option() ipc.Option {
	o := ipc.Option{Level: int32(c.small(1)), Name: int32(c.small(2))}
	if !o.Modelled() || o == ipc.OptionReceiveTimeout || o == ipc.OptionSendTimeout {
		refuse(fmt.Sprintf("the socket option %d of level %d is not modelled", o.Name, o.Level))
	}
	return o
}

func setOption(c trap) (int, ipc.Errno) {
	d, o := descriptorOf(c.small(0)), c.option()
	switch {
	case c.small(4) < 4, o == ipc.OptionLinger && c.small(4) < syscall.SizeofLinger:
		return 0, ipc.EINVAL
	case o != ipc.OptionLinger:
		c.SetSocketOption(d.fd, o, int64(*(*int32)(c.Pointers[3])))
		return c.setUp(d)
	}
	seconds := int64(-1)
	if linger := (*syscall.Linger)(c.Pointers[3]); linger.Onoff != 0 {
		seconds = int64(linger.Linger)
	}
	c.SetSocketOption(d.fd, o, seconds)
	return c.stepOn(d)
}

func getOption(c trap) (int, ipc.Errno) {
	d, o := descriptorOf(c.small(0)), c.option()
	c.SocketOption(d.fd, o)
	value, errno := c.stepOn(d)
	if errno != 0 {
		return 0, errno
	}
	fields := []int{value}
	switch o {
	case ipc.OptionLinger:
		fields = []int{min(value+1, 1), max(value, 0)}
	case ipc.OptionPeerCredentials:
		peer := c.Answer().(ipc.PeerCredentials)
		fields = []int{peer.PID, peer.User, peer.Group}
	}
	var raw []byte
	for _, field := range fields {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(field))
	}
	length := (*uint32)(c.Pointers[4])
	*length = uint32(copy(memory(c.Pointers[3], int(*length)), raw))
	return 0, 0
}

func (c trap) send(data []byte, flags int, address []byte, rights []ipc.FD) (int, ipc.Errno) {
	var to *ipc.Address
	if address != nil {
		to = new(addressIn(address))
	}
	d := descriptorOf(c.small(0))
	c.Send(c.on(d), data, c.only(flags&^syscall.MSG_NOSIGNAL, ipc.MessageDontWait), to, rights)
	return c.stepOn(d)
}

func sendMessage(c trap) (int, ipc.Errno) {
	header := (*syscall.Msghdr)(c.Pointers[1])
	var data []byte
	for _, part := range unsafe.Slice(header.Iov, header.Iovlen) {
		data = append(data, unsafe.Slice(part.Base, part.Len)...)
	}
	controls, err := syscall.ParseSocketControlMessage(bytes.Clone(unsafe.Slice(header.Control, header.Controllen)))
	if err != nil {
		return 0, ipc.EINVAL
	}
	var rights []ipc.FD
	for _, control := range controls {
		numbers, err := syscall.ParseUnixRights(&control)
		if err != nil {
			refuse("a control message other than SCM_RIGHTS is not modelled")
		}
		for _, number := range numbers {
			rights = append(rights, descriptorOf(number).fd)
		}
	}
	return c.send(data, c.small(2), memory(unsafe.Pointer(header.Name), int(header.Namelen)), rights)
}

func (c trap) receive(size, flags, room int) (receipt ipc.Receipt, errno ipc.Errno) {
	d := descriptorOf(c.small(0))
	c.Receive(c.on(d), size, c.only(flags, ipc.MessagePeek|ipc.MessageDontWait|ipc.MessageCloseOnExec), room)
	if _, errno = c.stepOn(d); errno == 0 {
		receipt = c.Answer().(ipc.Receipt)
	}
	return receipt, errno
}

func receiveMessage(c trap) (int, ipc.Errno) {
	header, size := (*syscall.Msghdr)(c.Pointers[1]), 0
	parts := unsafe.Slice(header.Iov, header.Iovlen)
	for _, part := range parts {
		size += int(part.Len)
	}
	receipt, errno := c.receive(size, c.small(2), max(0, int(header.Controllen)-syscall.CmsgLen(0))/4)
	if errno != 0 {
		return 0, errno
	}
	rest := c.Data()
	for _, part := range parts {
		rest = rest[copy(unsafe.Slice(part.Base, part.Len), rest):]
	}
	storeAddress(unsafe.Pointer(header.Name), &header.Namelen, receipt.From)
	if header.Flags = int32(c.small(2) & ipc.MessageCloseOnExec); receipt.Length > size {
		header.Flags |= syscall.MSG_TRUNC
	}
	if receipt.Lost > 0 {
		header.Flags |= syscall.MSG_CTRUNC
	}
	var numbers []int
	for _, fd := range receipt.Rights {
		numbers = append(numbers, c.opened(fd))
		descriptors[fd.Number].opener = nil
	}
	var control []byte
	if numbers != nil {
		control = syscall.UnixRights(numbers...)
	}
	header.SetControllen(copy(unsafe.Slice(header.Control, header.Controllen), control))
	return len(c.Data()), 0
}

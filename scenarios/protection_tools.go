package scenarios

import (
	"strings"

	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// The protection scenarios about root's tools, and the files that they keep.

func installShell() { vs.Install("/bin/sh", func([]string) int { return 0 }) }

// loginShell hands the password file to its checker as descriptor 9.
func loginShell(closes bool) {
	const passwords = 9
	writeShadow("ann:secret\n")
	installShell()
	matches := func(entry string) bool {
		buffer := make([]byte, 128)
		return strings.Contains(string(buffer[:succeeded(syscall.Read(passwords, buffer))]), "\n"+entry+"\n")
	}
	vs.Fork("login", func() int {
		file := succeeded(os.Open(shadowPath))
		succeed(syscall.Dup2(int(file.Fd()), passwords))
		succeed(file.Close())
		if typed := []string{"guess", "secret"}[vs.Toss(1)]; !matches("ann:" + typed) {
			return 1
		}
		if closes {
			succeed(syscall.Close(passwords))
		}
		becomeOrdinary()
		succeed(syscall.Exec("/bin/sh", []string{"-sh"}, nil))
		return 0
	})
}

func cronJob(forGood bool) {
	installShell()
	vs.Fork("cron", func() int {
		drop := syscall.Seteuid
		if forGood {
			drop = syscall.Setuid
		}
		joinOrdinaryGroup()
		succeed(drop(ordinaryUser))
		succeed(syscall.Exec("/bin/sh", []string{"sh", "/home/ann/nightly"}, nil))
		return 0
	})
}

// scratchFile stages a copy of the password file, whose mode counts only if the file is new.
func scratchFile(exclusive bool) {
	const scratch = "/tmp/backup"
	writeShadow("")
	backup := vs.Fork("backup", func() int {
		flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		if exclusive {
			flags |= os.O_EXCL
		}
		file, err := os.OpenFile(scratch, flags, 0o600)
		if err != nil {
			return 1
		}
		succeeded(file.Write(succeeded(os.ReadFile(shadowPath))))
		return 0
	})
	forkOrdinary("user", func() {
		if own, err := os.OpenFile(scratch, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			buffer := make([]byte, 128)
			n, _ := own.Read(buffer)
			vs.Assert(!strings.Contains(string(buffer[:n]), rootsHash), "the user's own %s has root's password hash", scratch)
		}
	})
	backup.Wait()
}

// replaceFile gives a file new contents in one step.
func replaceFile(path, temporary, content string) {
	succeed(os.WriteFile(temporary, []byte(content), 0o600))
	succeed(os.Rename(temporary, path))
}

func passwordUpdates(locks bool) {
	writeShadow("ann:old\neve:open\n")
	edit := func(name, from, to string) *vs.Process {
		return vs.Fork(name, func() int {
			if locks {
				lock := succeeded(os.OpenFile("/etc/.pwd.lock", os.O_WRONLY|os.O_CREATE, 0o600))
				succeed(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
				defer lock.Close()
			}
			replaceFile(shadowPath, shadowPath+"."+name, strings.Replace(string(succeeded(os.ReadFile(shadowPath))), from, to, 1))
			return 0
		})
	}
	passwd, usermod := edit("passwd", "ann:old", "ann:new"), edit("usermod", "eve:", "eve:!")
	passwd.Wait()
	usermod.Wait()
	vs.Assert(strings.Contains(string(succeeded(os.ReadFile(shadowPath))), "eve:!"), "eve's account was locked, and is open again")
}

// denyList adds a name to those who may not log in. Nobody reads the list until the editor has gone.
func denyList(renames bool) {
	const list = "/etc/ftpusers"
	succeed(os.MkdirAll("/etc", 0o755))
	succeed(os.WriteFile(list, []byte("root\n"), 0o600))
	vs.Fork("editor", func() int {
		if barred := string(succeeded(os.ReadFile(list))) + "eve\n"; renames {
			replaceFile(list, list+".new", barred)
		} else {
			succeed(os.WriteFile(list, []byte(barred), 0o600))
		}
		return 0
	}).Wait()
	vs.Assert(strings.Contains(string(succeeded(os.ReadFile(list))), "root\n"), "root is no longer barred from ftp")
}

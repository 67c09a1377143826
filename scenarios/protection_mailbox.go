package scenarios

import (
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
)

// mailDelivery appends to a mailbox in a spool that anyone may write. The adversary is its owner.
func mailDelivery(compares bool) {
	const spool, box, nobody = "/var/mail", "/var/mail/nobody", 65534
	succeed(os.MkdirAll(spool, 0o755))
	succeed(os.WriteFile(box, nil, 0o600))
	succeed(os.Chown(box, nobody, nobody))
	succeed(os.Chmod(spool, os.ModeSticky|0o777))
	vs.Fork("mail", func() int {
		checked, err := os.Lstat(box)
		if err != nil || !checked.Mode().IsRegular() {
			return 1
		}
		file := succeeded(os.OpenFile(box, os.O_WRONLY|os.O_APPEND, 0))
		defer file.Close()
		if compares && !os.SameFile(checked, succeeded(file.Stat())) {
			return 1
		}
		succeeded(file.WriteString("From root\n"))
		return 0
	})
}

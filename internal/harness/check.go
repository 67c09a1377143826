package harness

import (
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

// Check reports the mistakes of a harness file, and compiles nothing.
func Check(path string) error {
	text, err := tomldoc.ReadText(path, ipc.MaxFile>>20)
	if err == nil {
		_, err = read(host{}, path, text)
	}
	return err
}

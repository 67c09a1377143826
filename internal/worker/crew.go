package worker

import (
	"context"
	"os/exec"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/tracefile"
)

// Crew returns a crew of at most so many workers for a target, which it builds if it is a test.
func Crew(ctx context.Context, target tracefile.Target, size int) (*crew.Crew, error) {
	c := &crew.Crew{Size: size, Command: func() (*exec.Cmd, error) { return command(ctx, target) }}
	if target.IsTest() {
		// The time limit is not for the build.
		if _, err := binaryOf(ctx, target); err != nil {
			return nil, err
		}
		c.Absent = testIsGone(target)
	}
	return c, nil
}

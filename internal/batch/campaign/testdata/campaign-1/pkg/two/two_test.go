//go:build slow

package two

import "testing"

func TestPool(*testing.T) {}

package one

import "testing"

func TestPool(*testing.T) {}

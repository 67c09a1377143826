//go:build !linux

package crew

import "os/exec"

// Tether does nothing here. A worker ends when its input does.
func Tether(*exec.Cmd) {}

func volunteer(int) {}

func resident(int) int { return 0 }

//go:build slow

package two

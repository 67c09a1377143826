package ipc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// An Inspection adds to a search what the harness does not say: errors to look
// for, an attacker, and calls that fail. In its lists, "all" stands for every name.
type Inspection struct {
	// Detect lists detectors of protection errors: see [Detectors].
	Detect []string `json:"detect,omitzero"`
	// Adversary is the name or number of a user who swaps the paths that the program touches. It implies the detector toctou.
	Adversary string `json:"adversary,omitzero"`
	// Faults lists the ways in which calls may fail: see [Faults].
	Faults []string `json:"faults,omitzero"`
	// MaxFaults is the most faults in one execution. 0 means 1.
	MaxFaults int `json:"max_faults,omitzero"`
}

// A detectorSet has a bit for each of detectorNames.
type detectorSet uint8

const (
	detectsToctou detectorSet = 1 << iota
	detectsResidual
)

var detectorNames = []string{"toctou", "residual"}

// A faultSet has a bit for each of faultNames.
type faultSet uint16

const (
	faultShortRead faultSet = 1 << iota
	faultShortWrite
	faultInterrupt
	faultReset
	faultFullDisk
	faultMalloc
	faultFork
	faultSetuid
	faultLostDatagram
	faultRepeatedDatagram
	faultKill
)

var faultNames = []string{"short-read", "short-write", "eintr", "reset", "full-disk", "malloc", "fork", "setuid", "lost-datagram", "repeated-datagram", "kill"}

// faultAliases are other names that people give the faults.
var faultAliases = map[string][]string{
	"short": {"short-read", "short-write"}, "short-io": {"short-read", "short-write"},
	"datagram": {"lost-datagram", "repeated-datagram"}, "duplicate-datagram": {"repeated-datagram"},
	"disk-full": {"full-disk"}, "enospc": {"full-disk"}, "enomem": {"malloc"}, "econnreset": {"reset"},
}

// faultList is Faults by the names of faultNames, as far as they are known.
func (i Inspection) faultList() (names []string) {
	for _, given := range i.Faults {
		name := strings.ReplaceAll(strings.ToLower(given), "_", "-")
		if meant, ok := faultAliases[name]; ok {
			names = append(names, meant...)
		} else if name == everyName || slices.Contains(faultNames, name) {
			names = append(names, name)
		} else {
			names = append(names, given)
		}
	}
	return names
}

// Detectors lists the names that [Inspection.Detect] takes.
func Detectors() []string { return slices.Clone(detectorNames) }

// Faults lists the names that [Inspection.Faults] takes.
func Faults() []string { return slices.Clone(faultNames) }

const everyName = "all"

// Validate reports a name that is not known, or a limit that makes no sense.
func (i Inspection) Validate() error {
	switch {
	case i.MaxFaults < 0:
		return fmt.Errorf("the limit on faults is %d: it must be at least 1", i.MaxFaults)
	case i.MaxFaults > 0 && len(i.Faults) == 0:
		return errors.New("there is a limit on faults, but no list of faults")
	}
	return cmp.Or(checkNames("detector", i.Detect, detectorNames), checkNames("fault", i.faultList(), faultNames))
}

func checkNames(what string, given, known []string) error {
	for _, name := range given {
		if name != everyName && !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q: choose from %s, or %s", what, name, strings.Join(known, ", "), everyName)
		}
	}
	return nil
}

// With returns an inspection that has the lists of both. The other's adversary and limit win.
func (i Inspection) With(other Inspection) Inspection {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return Inspection{
		Detect: union(i.Detect, other.Detect), Adversary: cmp.Or(other.Adversary, i.Adversary),
		Faults: union(i.Faults, other.Faults), MaxFaults: cmp.Or(other.MaxFaults, i.MaxFaults),
	}
}

func (i Inspection) detectors() detectorSet {
	set := bitsOf[detectorSet](i.Detect, detectorNames)
	if i.Adversary != "" {
		set |= detectsToctou
	}
	return set
}

func bitsOf[Set detectorSet | faultSet](given, known []string) (set Set) {
	for bit, name := range known {
		if slices.Contains(given, name) || slices.Contains(given, everyName) {
			set |= 1 << bit
		}
	}
	return set
}

// Detects reports whether the detector that reports findings of this kind is on.
func (k *Kernel) Detects(kind scheduler.Kind) bool {
	return k.detectors&bitsOf[detectorSet]([]string{string(kind)}, detectorNames) != 0
}

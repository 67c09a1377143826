package flip

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A look is how the views show a class of bits.
type look struct {
	letter byte
	name   string
	class  scheduler.Class
	paint  string // a terminal's SGR code
	fill   string // from Okabe and Ito's palette, which suits colour-blind readers
	always bool   // it is listed even if no bit has it
}

// looks are in the order in which they stand for a mixed group of bits.
var looks = []look{
	{Vulnerability, "vulnerability", scheduler.Vulnerability, "1;31", "#d55e00", true},
	{Undecided, "undecided", "", "1;35", "#cc79a7", false},
	{Unrun, "not run", "", "2", "#999999", false},
	{FailedLoad, "failed load", scheduler.FailedLoad, "36", "#56b4e9", true},
	{DenialOfService, "denial of service", scheduler.DenialOfService, "33", "#f0e442", true},
	{NoEffect, "no effect", "", "2", "#f0f0f0", true},
}

// worstOf returns the look of some bits, given their letters.
func worstOf(bits string) look {
	for _, l := range looks {
		if strings.IndexByte(bits, l.letter) >= 0 {
			return l
		}
	}
	return looks[len(looks)-1]
}

// legend lists the classes, and then what stands for no class, if any bit has that.
func (r *Result) legend() (classes []look) {
	var others []look
	for _, l := range looks {
		if l.always {
			classes = append(classes, l)
		} else if *r.Counts.of(l.letter) > 0 {
			others = append(others, l)
		}
	}
	return append(classes, others...)
}

// A Band is some bits, as another view than this package's may draw them.
type Band struct {
	Name, Fill string // of their worst class
	Bits       int
}

// Classes returns a band for each entry of the legend.
func (r *Result) Classes() (bands []Band) {
	for _, l := range r.legend() {
		bands = append(bands, Band{l.name, l.fill, *r.Counts.of(l.letter)})
	}
	return bands
}

// Strip divides the file, from its start, into at most so many bands.
func (r *Result) Strip(most int) (bands []Band) {
	size := (len(r.Bits) + most - 1) / most
	for at := 0; at < len(r.Bits); at += size {
		bits := r.Bits[at:min(at+size, len(r.Bits))]
		if l, last := worstOf(bits), len(bands)-1; last >= 0 && bands[last].Name == l.name {
			bands[last].Bits += len(bits)
		} else {
			bands = append(bands, Band{l.name, l.fill, len(bits)})
		}
	}
	return bands
}

// share never rounds some bits to none, or nearly all to all.
func share(part, whole int) string {
	switch text := fmt.Sprintf("%.2f%%", 100*float64(part)/float64(whole)); {
	case part > 0 && text == "0.00%":
		return "<0.01%"
	case part < whole && text == "100.00%":
		return ">99.99%"
	default:
		return text
	}
}

package harness

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A comparison is a condition on counters, such as "open <= served + 1".
type comparison struct {
	text     string
	counters []*rule // that it mentions
	// The left side less the right is the constant, and each counter times its factor.
	factors  []int
	constant int
	accepts  func(difference int) bool
}

var relations = map[string]func(int) bool{
	"==": func(d int) bool { return d == 0 }, "!=": func(d int) bool { return d != 0 },
	"<": func(d int) bool { return d < 0 }, "<=": func(d int) bool { return d <= 0 },
	">": func(d int) bool { return d > 0 }, ">=": func(d int) bool { return d >= 0 },
}

const sumSyntax = `\s*\w+\s*(?:[+-]\s*\w+\s*)*`

var (
	counterName      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	comparisonSyntax = regexp.MustCompile(`^(` + sumSyntax + `)([=!<>]=|<|>)(` + sumSyntax + `)$`)
	termSyntax       = regexp.MustCompile(`([+-]?)\s*(\w+)`)
)

// readComparison knows only the counters that come earlier in the file, so no rule can depend on itself.
func (h *Harness) readComparison(v value, of *rule) *comparison {
	text := v.Text()
	parts := comparisonSyntax.FindStringSubmatch(text)
	if parts == nil {
		if _, isText := v.Data.(string); isText {
			v.Complain(`%s is %q: it must compare sums of counters and numbers, as "open <= served + 1" does`, v.Name, text)
		}
		return nil
	}
	c, known := &comparison{text: strings.TrimSpace(text), accepts: relations[parts[2]]}, true
	for side, sum := range []string{parts[1], parts[3]} {
		for _, term := range termSyntax.FindAllStringSubmatch(sum, -1) {
			sign := 1 - 2*side
			if term[1] == "-" {
				sign = -sign
			}
			at := slices.IndexFunc(h.rules, func(r *rule) bool { return r.count != nil && r.name == term[2] })
			switch n, err := strconv.ParseInt(term[2], 10, 32); {
			case err == nil:
				c.constant += sign * int(n)
			case at < 0:
				v.Complain("%s: no earlier rule is a counter called %s", v.Name, term[2])
				known = false
			case h.rules[at].reference && !of.reference:
				v.Complain("%s: %s is a reference, which only references may read", v.Name, term[2])
				known = false
			default:
				c.add(h.rules[at], sign)
			}
		}
	}
	if known && len(c.counters) == 0 {
		v.Complain("%s is %q: it must name a counter", v.Name, text)
	}
	return c
}

func (c *comparison) add(counter *rule, factor int) {
	if at := slices.Index(c.counters, counter); at >= 0 {
		c.factors[at] += factor
	} else {
		c.counters, c.factors = append(c.counters, counter), append(c.factors, factor)
	}
}

func (c *comparison) holds(count func(*rule) int) bool {
	difference := c.constant
	for i, counter := range c.counters {
		difference += c.factors[i] * count(counter)
	}
	return c.accepts(difference)
}

// failure says that the comparison is false, and why.
func (c *comparison) failure(count func(*rule) int) string {
	var values []string
	for _, counter := range c.counters {
		values = append(values, counter.name+" is "+strconv.Itoa(count(counter)))
	}
	return c.text + " is false: " + strings.Join(values, ", ")
}

package cbuild

import (
	"regexp"
	"slices"
	"strings"
)

// A Fetch tells what the source does with the value of one read. It is ipc's type of that name.
type Fetch struct {
	Checks, Uses bool
	Loops        bool
	Waits        bool
	Clamps       bool
	Measures     bool
	Within       []int
	Guards       [][2]int
	Tests        []func(value int64) bool
	Selects      bool
}

// Fetch follows the value that is read by the instruction at the first address; the others are of the calls
// that it is inside. It goes through expressions, local variables and results. A bulk read is one by the library.
func (o *Object) Fetch(addresses []uint64, bulk bool) Fetch {
	l := o.listing()
	var within []int
	for _, address := range addresses {
		row := o.row(address)
		at := l.find(row.place, row.column)
		if at < 0 {
			break
		}
		within = append(within, at)
	}
	if len(within) == 0 { // without the source, any read may be either
		for _, address := range addresses {
			within = append(within, -int(address))
		}
		return Fetch{Checks: true, Uses: true, Within: within}
	}
	f := flow{listing: l, callers: within[1:], budget: new(mostFollowed)}.fromRead(within[0], bulk)
	return Fetch{Checks: f.checks || f.loops, Uses: f.uses, Loops: f.loops && !f.checks, Waits: f.waits, Clamps: f.clamps,
		Measures: bulk && measurers.MatchString(l.word(within[0])), Within: within, Guards: f.guards,
		Tests: f.tests, Selects: f.selects}
}

// A fate is what becomes of a value.
type fate struct {
	checks, uses, loops, waits, clamps bool
	guards                             [][2]int
	vetted                             [][2]int // where it is known to have passed more than a test for zero
	tests                              []func(int64) bool
	selects                            bool
}

func (f fate) and(g fate) fate {
	return fate{f.checks || g.checks, f.uses || g.uses, f.loops || g.loops, f.waits || g.waits, f.clamps || g.clamps,
		slices.Concat(f.guards, g.guards), slices.Concat(f.vetted, g.vetted), slices.Concat(f.tests, g.tests), f.selects || g.selects}
}

// A flow is a value on its way outwards through the source.
type flow struct {
	*listing
	callers  []int
	compared bool // it is now the result of a comparison
	tested   bool // and that was with something other than zero
	derived  bool // it is not the value itself any more, so nothing is a use of that
	counted  bool // it was compared with the counter of the loop that it is in
	budget   *int

	altered bool             // it may differ from what was read, as after arithmetic
	kept    bool             // it has been in a variable, or is only part of a condition
	test    func(int64) bool // the comparison with a constant whose result it now is
}

// mostFollowed bounds the variables and calls that one value is followed through.
const mostFollowed = 64

// Kinds of the library's functions.
var (
	comparers  = regexp.MustCompile(`^(str(n?(case)?cmp|coll)|memcmp|bcmp)$`)
	measurers  = regexp.MustCompile(`^(strn?len|strc?spn)$`)
	searchers  = regexp.MustCompile(`^(str(r?chr|(case)?str|pbrk)|memchr)$`)
	converters = regexp.MustCompile(`^(l*abs|ato(i|l+|f)|strto(u?l+|d|f)|(ntoh|hton)[ls]|__bswap_\d+|__builtin_expect|__atomic_load.*|to(upper|lower)|is(alnum|alpha|digit|print|space))$`)
	allocators = regexp.MustCompile(`^(malloc|calloc|realloc|(__builtin_)?alloca)$`)
	printers   = regexp.MustCompile(`^(v?[fd]?printf|f?puts|f?putc|putchar|v?syslog|perror|warnx?|VS_print)$`)
	idlers     = regexp.MustCompile(`^(\w*(sleep|yield|pause|relax|lock|fence|barrier|asm)\w*|_*(volatile|atomic_load)\w*|__sync_synchronize|_?exit|abort|time|clock_gettime|fflush)$`)
)

var comparisons = []string{"==", "!=", "<", "<=", ">", ">="}

// fromRead begins where the compiler puts a read: at its operator, or else at what takes its value.
func (f flow) fromRead(at int, bulk bool) fate {
	switch {
	case f.is(at, "if", "while", "switch"):
		at += 2
	case f.is(at, "(") && f.is(at-1, "if", "while", "switch"), f.is(at, "="):
		at++
	case f.isName(at) && f.is(at+1, "="):
		at += 2
	case bulk && f.isCall(at) && f.is(at, "memcpy", "memmove"):
		return f.intoCopy(at+2, f.partner[at+1])
	case f.isCall(at):
		return f.intoCall(at, -1)
	}
	return f.from(at)
}

func (f flow) use() fate { return fate{uses: !f.compared && !f.derived} }

// from follows the value of the operand at a position.
func (f flow) from(at int) fate {
	if at >= len(f.words) || f.enclosing[at] < 0 {
		return f.use()
	}
	from, to := f.expression(at)
	start, end, target := from, to, -1 // the operand lies between start and end
	for i := from; i < to; i = f.next(i) {
		switch {
		case i < at && f.is(i, "?", ":", "&&", "||", "return"):
			start = i + 1
		case i < at && assignment.MatchString(f.word(i)):
			start, target = i+1, i
		case end < to:
		case f.is(i, "?", ":", "&&", "||"):
			end = i
		case assignment.MatchString(f.word(i)), f.is(i, "++", "--") && start == from && !f.has(from, to, comparisons...):
			return f.use()
		}
	}
	f = f.through(at, start, end)
	if f.has(start, end, comparisons...) {
		f.tested = f.tested || !f.is(end-1, "0") || !f.is(end-2, "==", "!=", ">")
		f.counted = f.counted || f.hasCounter(start, end)
		if !f.compared && f.isSearchKey(at, start, end) {
			return f.use().and(fate{checks: true})
		}
		f.compared = true
	}
	f.kept = f.kept || f.has(from, to, "&&", "||")
	f.compared = f.compared || f.is(start, "!") || f.is(end, "&&", "||") || f.is(start-1, "&&", "||")
	if f.has(end, to, "?") && !f.is(end, ":") {
		return f.intoChoice(end, to)
	}
	open := f.enclosing[at]
	switch {
	case target >= 0 && f.is(open, "(") && !f.is(open-1, "for"):
		return f.intoTarget(from, target, to).and(f.intoBracket(open, at, true))
	case target >= 0:
		return f.intoTarget(from, target, to)
	case f.has(from, at+1, "return"):
		return f.intoCaller()
	}
	return f.intoBracket(open, at, false)
}

func (f flow) intoBracket(open, at int, assigned bool) fate {
	f.derived = f.derived || assigned // the variable has the uses
	switch {
	case f.is(open, "["):
		use := f.use()
		f.derived = true
		if f.isName(open-1) && f.isName(open-2) { // the length of an array
			return use.and(fate{checks: true})
		}
		return use.and(f.from(open))
	case f.is(open, "{") && f.is(open-1, "("):
		return f.from(open - 1)
	case f.is(open, "{"):
		return f.use()
	case f.is(open-1, "if"):
		return f.intoIf(open - 1)
	case f.is(open-1, "while"), f.is(open-1, "for") && f.has(open+1, at, ";") && f.has(at, f.partner[open], ";"):
		return f.intoLoop(open - 1)
	case f.is(open-1, "for"):
		return f.use()
	case f.is(open-1, "switch"):
		return f.use().and(fate{checks: true, guards: [][2]int{{f.partner[open], f.statementEnd(open - 1)}}})
	case f.isCall(open - 1):
		return f.intoCall(open-1, at)
	}
	return f.from(open)
}

// intoChoice is for the condition of ?:, as in an assertion or a minimum.
func (f flow) intoChoice(from, to int) fate {
	result := fate{checks: true, guards: [][2]int{{from, to}}}
	if f.tested {
		result.vetted = result.guards
	}
	return result
}

func (f flow) intoIf(keyword int) fate {
	then, end := f.next(keyword+1), f.statementEnd(keyword)
	_, last := f.body(keyword)
	from, to := f.loop(keyword)
	branches := f.words[then:end]
	leaves := slices.ContainsFunc(branches, isExit)
	skips := slices.Contains(branches, "break") || slices.Contains(branches, "continue")
	result := fate{checks: true, guards: [][2]int{{keyword, end}}}
	switch {
	case (leaves || skips) && from < to && !f.tested && f.isIdle(from, to) || skips && from < to && f.isIdle(from, to):
		return fate{loops: true, waits: true, guards: [][2]int{{keyword, to}}}
	case f.assignsOperand(keyword+1, then, end):
		result.clamps, result.guards[0][1] = true, last
	case leaves:
		result.guards[0][1] = last
	case skips:
		result.guards[0][1] = max(end, to)
	}
	if f.tested {
		result.vetted = result.guards
	}
	if test := f.asCondition(); test != nil {
		result.tests = append(result.tests, test)
		result.selects = !f.kept && !result.clamps && !f.is(keyword-1, "else") && f.acts(then)
	}
	return result
}

func isExit(word string) bool {
	return slices.Contains([]string{"return", "goto", "exit", "_exit", "_Exit", "abort", "err", "errx", "die", "fatal"}, word)
}

// assignsOperand reports whether a branch begins by assigning to what the condition compares with a bound.
func (l *listing) assignsOperand(open, then, end int) bool {
	if l.is(then, "{") {
		then++
	}
	size := slices.Index(l.words[then:end], "=")
	return size > 0 && slices.Equal(l.words[open+1:][:size], l.words[then:][:size]) && l.is(open+1+size, "<", "<=", ">", ">=")
}

func (f flow) intoLoop(keyword int) fate {
	from, to := f.loop(keyword)
	if f.counted {
		return fate{uses: !f.derived}
	}
	result := fate{loops: true, waits: f.isIdle(from, to), guards: [][2]int{{from, to}}}
	if _, last := f.body(keyword); f.tested {
		result.vetted = [][2]int{{keyword, last}}
	}
	return result
}

// hasCounter reports whether one side of a comparison is a variable that the loop around it counts with.
func (l *listing) hasCounter(start, end int) bool {
	from, to := l.loop(start)
	for at := from; at < to; at++ {
		if l.counts(at) && (l.is(start, l.word(at)) && !l.is(start+1, "->", ".") || l.is(end-1, l.word(at)) && l.isVariable(end-1)) {
			return !l.sleeps(from, to)
		}
	}
	return false
}

// counts reports whether a variable is moved on at a position, as by i++ or p = p->next.
func (l *listing) counts(at int) bool {
	return l.isVariable(at) && (l.is(at+1, "++", "--", "+=", "-=") || l.is(at-1, "++", "--") && !l.is(at+1, "->", ".") ||
		l.is(at+1, "=") && l.is(at+2, l.word(at)) && l.is(at+3, "->", "+"))
}

// isSearchKey reports whether an operand is compared, for equality, with each entry that a loop goes through.
func (l *listing) isSearchKey(operand, start, end int) bool {
	operator := start
	for operator < end && !l.is(operator, "==", "!=") {
		operator = l.next(operator)
	}
	if operand < operator {
		start = operator
	} else {
		end = operator
	}
	from, to := l.loop(operand)
	for entry := start; entry < end; entry++ {
		for at := from; at < to && (l.is(entry-1, "[") || l.is(entry+1, "->")); at++ {
			if l.is(at, l.word(entry)) && l.counts(at) {
				return true
			}
		}
	}
	return false
}

func (l *listing) isVariable(at int) bool { return l.isName(at) && !l.is(at-1, "->", ".") }

func (l *listing) sleeps(from, to int) bool {
	return l.isIdle(from, to) && slices.ContainsFunc(l.words[from:to], func(word string) bool {
		return strings.Contains(word, "sleep") || strings.Contains(word, "yield")
	})
}

// isIdle reports whether the body of a loop does no more than sleep, lock, print and keep variables.
func (l *listing) isIdle(from, to int) bool {
	for at := from; at < to; at++ {
		switch {
		case l.is(at, "if", "while", "for"):
			at = l.next(at+1) - 1
		case l.is(at, "]") && assignment.MatchString(l.word(at+1)),
			l.isCall(at) && !idlers.MatchString(l.word(at)) && !printers.MatchString(l.word(at)):
			return false
		}
	}
	return true
}

// intoCall follows an argument, which is at -1 if it is not known which.
func (f flow) intoCall(name, argument int) fate {
	var result fate
	f.test, f.altered = nil, f.altered || !strings.HasPrefix(f.word(name), "__atomic_load")
	switch function := f.word(name); {
	case comparers.MatchString(function):
		f.compared, f.tested = true, true
	case measurers.MatchString(function):
		result.checks = !f.isPrinted(name)
	case searchers.MatchString(function):
		f.tested = true
	case converters.MatchString(function):
	case allocators.MatchString(function):
		return f.use().and(fate{checks: true})
	case printers.MatchString(function):
		return f.use()
	default:
		result, f.derived = f.use(), true
		result.checks = f.checksArgument(name, argument)
	}
	return result.and(f.from(name))
}

func (l *listing) isPrinted(at int) bool { return printers.MatchString(l.word(l.enclosing[at] - 1)) }

// checksArgument reports whether the program's own function checks one of its parameters.
func (f flow) checksArgument(name, argument int) bool {
	open, defined := f.functions[f.word(name)]
	if !defined {
		return false
	}
	f.callers = nil
	for at, given := open+1, name+2; at < f.partner[open] && given < f.partner[name+1]; {
		_, end := f.expression(at)
		_, givenEnd := f.expression(given)
		if (argument < 0 || given <= argument && argument < givenEnd) && f.intoVariable(f.word(end-1), f.partner[open]+2, false).checks {
			return true
		}
		at, given = end+1, givenEnd+1
	}
	return false
}

func (f flow) intoCaller() fate {
	if len(f.callers) == 0 {
		return f.use()
	}
	at := f.callers[0]
	if f.callers = f.callers[1:]; f.isName(at) && f.is(at+1, "=") {
		at += 2
	}
	return f.from(at)
}

// intoTarget follows an assignment, whose operator is at a position in a run.
func (f flow) intoTarget(from, operator, to int) fate {
	dereferences := f.is(from, "*") && operator == from+2
	if !f.is(operator, "=") || !f.isVariable(operator-1) || dereferences {
		return f.use()
	}
	return f.intoVariable(f.word(operator-1), to, false)
}

// intoCopy follows what memcpy reads into its first argument. Only the test of a member can vouch for that.
func (f flow) intoCopy(at, end int) fate {
	if f.is(at, "&") {
		at++
	}
	if !f.isName(at) || !f.is(at+1, ",") {
		return f.use()
	}
	result := f.intoVariable(f.word(at), end, true)
	result.uses = result.uses || len(result.vetted) == 0
	return result
}

// intoVariable follows each mention of a variable from a position on, and in the head of the loop around that.
func (f flow) intoVariable(name string, after int, membersOnly bool) (result fate) {
	if *f.budget--; *f.budget < 0 || after >= len(f.words) {
		return f.use().and(fate{checks: true})
	}
	_, last := f.body(after)
	f.kept, f.altered = true, f.altered || membersOnly
	mentioned := false
	follow := func(at int) {
		if !f.is(at, name) || !f.isVariable(at) || f.is(at+1, "=") || f.is(at-1, "sizeof") || f.is(at-2, "sizeof") {
			return
		}
		next := f.from(at)
		if membersOnly && !f.is(at+1, ".", "->") {
			next = fate{uses: next.uses}
		}
		next.uses = next.uses && !slices.ContainsFunc(result.vetted, func(run [2]int) bool { return run[0] <= at && at < run[1] })
		next.clamps = false // the copy is, and not the original
		result, mentioned = result.and(next), true
	}
	if from, _ := f.loop(after); f.is(from, "while") {
		for at := from; at < min(f.next(from+1), after-1); at++ {
			if !f.is(at+1, "=") && after >= f.next(from+1) {
				follow(at)
			}
		}
	}
	for at := after; at < last; at++ {
		if f.is(at, name) && f.is(at+1, "=") && f.is(at-1, ";", "}") && f.enclosing[at] == f.enclosing[after] {
			_, end := f.expression(at)
			last = min(last, end) // it has another value from there on
		}
		follow(at)
	}
	if !mentioned {
		return f.use()
	}
	return result
}

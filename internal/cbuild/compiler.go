package cbuild

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// programFlags apply to the user's code. It is not optimised, because an
// optimiser deletes faults, double frees and empty loops, and blurs lines.
var programFlags = []string{
	"-O0", "-fPIC", "-fno-plt", "-fno-builtin", "-fcommon", "-pthread",
	"-fno-stack-protector",
	"-gdwarf-4",                // debug/dwarf cannot see through version 5's atomic types
	"-fstack-clash-protection", // a large frame must not leap over the guard
	"-mtls-dialect=gnu",        // thread-local variables go through __tls_get_addr
	"-fsanitize=thread",        // atomics and plain accesses become calls
	"--param=tsan-distinguish-volatile=1",
	"-U__SANITIZE_THREAD__", "-Wno-tsan",
}

// A compiler is the command that compilerCommand names.
type compiler struct {
	command []string
	version string
}

// compilerCommand is $VSCHECK_CC, $CC or cc. Under make CC="vscheck cc", $CC names vscheck itself.
func compilerCommand() []string {
	for _, variable := range []string{"VSCHECK_CC", "CC"} {
		if command := strings.Fields(os.Getenv(variable)); len(command) > 0 && !slices.Contains(command[1:], "cc") {
			return command
		}
	}
	return []string{"cc"}
}

func findCompiler() (*compiler, error) {
	cc := &compiler{command: compilerCommand()}
	if _, err := exec.LookPath(cc.command[0]); err != nil {
		return nil, fmt.Errorf("the C compiler %q was not found: install gcc, or name it in $CC", cc.command[0])
	}
	version, err := cc.run("", []string{"--version"})
	cc.version = strings.Join(cc.command, " ") + "\n" + version
	return cc, err
}

// CompilerRelease returns the compiler's version, as "12.2.0", without the words of its packager.
func CompilerRelease() (string, error) {
	cc, err := findCompiler()
	if err != nil {
		return "", err
	}
	release, err := cc.run("", []string{"-dumpfullversion", "-dumpversion"})
	return strings.TrimSpace(release), err
}

// run returns the compiler's output. If it fails, the error is its own message.
func (cc *compiler) run(input string, args ...[]string) (string, error) {
	cmd := exec.Command(cc.command[0], slices.Concat(cc.command[1:], slices.Concat(args...))...)
	cmd.Stdin = strings.NewReader(input)
	// __DATE__ and __TIME__ would make every build a different program.
	cmd.Env = append(os.Environ(), "SOURCE_DATE_EPOCH=0")
	var messages strings.Builder
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s failed (%v)\n%s", cc.command[0], err, &messages)))
	}
	return string(output), nil
}

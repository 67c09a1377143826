package testing

import (
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/vscheck/vscheck/internal/hook"
)

type InternalFuzzTarget struct {
	Name string
	Fn   func(f *F)
}

// A seed is the type that package testing/internal/testdeps has for an entry of a corpus.
type seed = struct {
	Parent     string
	Path       string
	Data       []byte
	Values     []any
	Generation int
	IsSeed     bool
}

// A corpus is the part of that package that reads and checks seeds.
type corpus interface {
	ReadCorpus(folder string, types []reflect.Type) ([]seed, error)
	CheckCorpus(values []any, types []reflect.Type) error
}

// An F is a fuzz test. Only its seeds are run, each as a subtest.
type F struct {
	*common
	test   *T
	corpus corpus
	seeds  []seed
	stored *[]seed // those in testdata, once an execution has read them
	fuzzed bool
}

func (target InternalFuzzTarget) asTest(deps any) InternalTest {
	var stored []seed
	return InternalTest{target.Name, func(t *T) {
		target.Fn(&F{common: &t.common, test: t, corpus: deps.(corpus), stored: &stored})
	}}
}

func (f *F) Add(args ...any) {
	f.seeds = append(f.seeds, seed{Path: fmt.Sprint("seed#", len(f.seeds)), Values: args})
}

func (f *F) Fuzz(ff any) {
	if f.fuzzed {
		panic("testing: F.Fuzz called more than once")
	}
	f.fuzzed = true
	function := reflect.ValueOf(ff)
	types := argumentTypes(function)
	for _, s := range f.seeds {
		if err := f.corpus.CheckCorpus(s.Values, types); err != nil {
			f.Fatal(err)
		}
	}
	for _, s := range append(f.seeds, f.storedSeeds(types)...) {
		f.test.Run(filepath.Base(s.Path), func(t *T) {
			args := []reflect.Value{reflect.ValueOf(t)}
			for _, value := range s.Values {
				if bytes, ok := value.([]byte); ok {
					value = append(bytes[:0:0], bytes...) // the next execution needs them as they were
				}
				args = append(args, reflect.ValueOf(value))
			}
			function.Call(args)
		})
	}
}

func argumentTypes(function reflect.Value) (types []reflect.Type) {
	if function.Kind() != reflect.Func {
		panic("testing: F.Fuzz must receive a function")
	}
	signature := function.Type()
	if signature.NumIn() < 2 || signature.In(0) != reflect.TypeFor[*T]() || signature.NumOut() != 0 {
		panic("testing: fuzz target must receive a *T and at least one more argument, and return nothing")
	}
	for i := 1; i < signature.NumIn(); i++ {
		types = append(types, signature.In(i))
	}
	return types
}

// storedSeeds reads the host's files, as the compiler has read the test's.
func (f *F) storedSeeds(types []reflect.Type) []seed {
	if *f.stored == nil {
		var seeds []seed
		var err error
		hook.Aside(func() {
			seeds, err = f.corpus.ReadCorpus(filepath.Join(target.Folder, "testdata", "fuzz", f.name), types)
		})
		if err != nil {
			f.Fatal(err)
		}
		*f.stored = append([]seed{}, seeds...)
	}
	return *f.stored
}

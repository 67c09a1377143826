package campaign

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scenarios"
)

// A setting is an option with its value.
type setting struct {
	option    *option
	slot      slot
	at        value
	inherited bool // from the defaults
	apply     effect

	kind, title string // of a program: that of its target, and the name that its group has by default
}

// A slot holds one setting in a job. Each macro and each file has its own.
type slot struct{ key, item string }

const programSlot = "program"

type settings []setting

// entries yields the options that a table has, in its order, and for an itemized one each item.
func entries(table value, allowed func(*option) bool) iter.Seq2[*option, value] {
	return func(yield func(*option, value) bool) {
		for _, v := range table.Entries() {
			o, items := optionsByKey[v.Name], []value{v}
			if o == nil || !allowed(o) {
				continue
			} else if o.itemized {
				items = o.items(v)
			}
			for _, item := range items {
				if !yield(o, item) {
					return
				}
			}
		}
	}
}

func (r *reader) readSettings(table value, allowed func(*option) bool) (all settings) {
	seen := map[slot]string{}
	for o, v := range entries(table, allowed) {
		if other, twice := seen[o.slot(v)]; twice && other == v.Name {
			v.Complain("%s is given twice", v.Name)
		} else if twice {
			v.Complain("%s and %s cannot go together", other, v.Name)
		}
		seen[o.slot(v)], all = v.Name, append(all, r.readSetting(o, v)...)
	}
	return all
}

// readSetting returns one, or none after a complaint.
func (r *reader) readSetting(o *option, v value) settings {
	if o.program {
		return only(r.readProgram(v))
	}
	return settings{{option: o, slot: o.slot(v), at: v, apply: o.read(v)}}
}

func (all settings) find(key string) *setting {
	for i := range all {
		if all[i].slot.key == key {
			return &all[i]
		}
	}
	return nil
}

// inForce leaves the last setting of each slot, except for the defaults that do not suit the job.
func (all settings) inForce() settings {
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b setting) int {
		return cmp.Or(strings.Compare(a.slot.key, b.slot.key), strings.Compare(a.slot.item, b.slot.item))
	})
	all = slices.CompactFunc(all, func(a, b setting) bool { return a.slot == b.slot })
	suited := make(settings, 0, len(all))
	for _, s := range all {
		if !s.inherited || all.objection(s) == "" {
			suited = append(suited, s)
		}
	}
	return suited
}

// objection says why a setting does not suit the program and the search that the others choose, or is "".
func (all settings) objection(s setting) string {
	program, swept, o := all.find(programSlot), all.find("flip") != nil, s.option
	isC := program.kind == job.CProgram || program.kind == job.Harness
	switch {
	case o.only != nil && !slices.Contains(o.only.kinds, program.kind):
		return fmt.Sprintf("%s is for %s, not for %s", o.key, o.only.name, program.option.only.name)
	case swept && o.unswept != "":
		return fmt.Sprintf("%s cannot go with flip: %s", o.key, o.unswept)
	case !swept && o.swept:
		return o.key + " is for a target with flip"
	case o.key == "preemptions" && (all.find("strategy") == nil || all.find("strategy").at.Data != "preempt" || swept):
		return `preemptions needs strategy = "preempt"`
	case o.key == "define" && program.kind == job.Scenario:
		if scenario, _ := scenarios.Find(program.title); !slices.Contains(scenario.Params, s.slot.item) {
			return fmt.Sprintf("%s has no parameter %q%s: it has [%s]", scenario.Name, s.slot.item, tomldoc.Hint(s.slot.item, scenario.Params), strings.Join(scenario.Params, ", "))
		}
	case o.key == "max_faults":
		var spec batch.Spec
		if faults := all.find("faults"); faults != nil {
			faults.apply(&spec)
		}
		if scenario, _ := scenarios.Find(program.title); len(spec.Target.Faults) == 0 && (program.kind != job.Scenario || len(scenario.Faults) == 0) {
			return "max_faults needs a list of faults"
		}
	case s.slot.key != "races" || s.at.Data == "off" || s.at.Data == false:
	case s.at.Data == "explore" && !isC:
		return `races = "explore" is for C`
	case s.at.Data == "explore" && swept:
		return `races = "explore" cannot go with flip: each flip might need other steps`
	case program.kind == job.Scenario || swept && !isC:
		return "there is no check for data races in a scenario, or in a sweep of Go"
	}
	return ""
}

func (all settings) spec() (spec batch.Spec) {
	for _, s := range all {
		s.apply(&spec)
	}
	spec.Target.Race = spec.Target.Race && spec.Target.Kind == batch.GoPackage // in C, it is the default
	spec.Untimed = spec.Untimed && spec.Target.Kind == batch.GoPackage
	return spec
}

// check complains of the settings of one job that do not go together.
func (all settings) check() {
	sound := true
	for _, s := range all {
		if objection := all.objection(s); objection != "" {
			s.at.Complain("%s", objection)
			sound = false
		}
	}
	spec := all.spec()
	if err := spec.Options().Validate(); err != nil && sound {
		cmp.Or(all.find("strategy"), all.find(programSlot)).at.Complain("%v", err)
	}
	files := map[string][]byte{}
	for name := range spec.Files {
		files[name] = nil
	}
	if len(files) > 0 {
		if err := ipc.CheckFiles(files); err != nil {
			all.find("file").at.Complain("%v", err)
		}
	}
	if flip := all.find("flip"); flip != nil {
		checkSweep(flip.at, spec, files)
	}
}

func checkSweep(flip value, spec batch.Spec, files map[string][]byte) {
	if spec.FirstDepth > 0 {
		flip.Complain("flip takes one depth, not a range")
	}
	switch spec.Target.Kind {
	case batch.GoPackage:
		if spec.Target.Run == "" {
			flip.Complain("flip needs the key run, to name one test of the package")
		}
		return
	case job.Harness:
		return
	case job.Scenario:
		scenario, _ := scenarios.Find(spec.Target.Name)
		maps.Copy(files, scenario.Files)
	}
	for name := range files {
		if harness.ModelPath(name) == harness.ModelPath(spec.Sweep.Path) {
			return
		}
	}
	flip.Complain("the model has no file %s to flip: add it with the key file", spec.Sweep.Path)
}

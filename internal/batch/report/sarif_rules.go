package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/vscheck/vscheck/scheduler"
)

// A rule is a kind of finding, with its weakness if it has one.
type rule struct {
	kind scheduler.Kind
	cwe  int
}

const unmetExpectation scheduler.Kind = "unmet-expectation"

var ruleTexts = map[scheduler.Kind]string{
	scheduler.Assertion:  "An assertion is false in some schedule.",
	scheduler.Deadlock:   "A thread is blocked, and none can take a step.",
	scheduler.Leak:       "A goroutine is left blocked after its test has ended.",
	scheduler.Livelock:   "Threads keep running, and none makes progress.",
	scheduler.Divergence: "A thread computes without reaching a visible operation.",
	scheduler.Crash:      "The program faults, aborts or panics.",
	scheduler.Memory:     "The program misuses its memory.",
	scheduler.Race:       "Nothing orders two accesses to plain memory, of which one writes.",
	scheduler.Monitor:    "The program's events break a monitor's rule.",
	scheduler.Unreached:  "No execution meets a goal.",
	scheduler.Toctou:     "Another process changes a thing between its check and its use.",
	scheduler.Residual:   "Rights or data outlive their purpose.",
	unmetExpectation:     "A job has no finding, and is not as the campaign expects.",
}

func (r rule) id() string {
	if r.cwe == 0 {
		return string(r.kind)
	}
	return fmt.Sprintf("%s/CWE-%d", r.kind, r.cwe)
}

// describeRules starts a run with its tool, and the taxonomy to which the rules refer.
func describeRules(rules []rule, build string) (run object) {
	cwe := object{"name": "CWE", "index": 0}
	descriptors, taxa, weaknesses := []object{}, []object{}, []int{}
	for _, r := range rules {
		text := message(cmp.Or(ruleTexts[r.kind], string(r.kind)))
		d := object{"id": r.id(), "shortDescription": text, "fullDescription": text, "help": text, "defaultConfiguration": object{"level": "error"}}
		if descriptors = append(descriptors, d); r.cwe == 0 {
			continue
		}
		if !slices.Contains(weaknesses, r.cwe) {
			weaknesses, taxa = append(weaknesses, r.cwe), append(taxa, object{"id": strconv.Itoa(r.cwe)})
		}
		d["helpUri"] = fmt.Sprintf("https://cwe.mitre.org/data/definitions/%d.html", r.cwe)
		d["properties"] = object{"tags": []string{"security", fmt.Sprint("external/cwe/cwe-", r.cwe)}}
		d["relationships"] = []object{{
			"target": object{"id": strconv.Itoa(r.cwe), "index": slices.Index(weaknesses, r.cwe), "toolComponent": cwe}, "kinds": []string{"superset"},
		}}
	}
	driver := object{"name": "vscheck", "version": build, "rules": descriptors}
	run = object{"tool": object{"driver": driver}}
	if len(taxa) > 0 {
		driver["supportedTaxonomies"] = []object{cwe}
		run["taxonomies"] = []object{{"name": "CWE", "organization": "MITRE", "isComprehensive": false, "taxa": taxa}}
	}
	return run
}

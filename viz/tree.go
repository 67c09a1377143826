package viz

import (
	"fmt"
	"strings"

	"github.com/emicklei/dot"

	"github.com/vscheck/vscheck/scheduler"
)

// treeColumns is the width of a node's text.
const treeColumns = 32

// How a node is marked if an execution ends there without a finding.
var treeEnds = map[scheduler.End]struct{ ink, fill string }{
	"":                  {inkRule, "white"},
	scheduler.Complete:  {"#2e7d32", "#e4f6e4"},
	scheduler.Cut:       {"#b45309", "#fff3d6"},
	scheduler.Abandoned: {inkFaint, fillFaint},
}

// Tree returns the explored state space of a result that has a Tree, in
// Graphviz's language. A node is a straight run of steps, named by its first.
func Tree(name string, r scheduler.Result) string {
	tree := r.Tree
	g := newGraph(fmt.Sprintf("%s: %s: %s", printable(name), r.Verdict, meaning(r)), Coverage(r.Counts), treeExtent(tree))
	g.Attrs("rankdir", "LR", "nodesep", "0.1", "ranksep", "0.3")

	failing := make([]bool, len(tree.Nodes)) // on the way to a finding
	for i := len(tree.Nodes) - 1; i > 0; i-- {
		if n := tree.Nodes[i]; failing[i] || n.Finding >= 0 {
			failing[i], failing[n.Parent] = true, true
		}
	}
	nodes, pasts := make([]dot.Node, len(tree.Nodes)), make([]treePast, len(tree.Nodes))
	for i, n := range tree.Nodes {
		var before treePast
		if n.Parent >= 0 {
			before = pasts[n.Parent]
		}
		pasts[i] = treePast{before.steps + len(n.Steps), before.failed || n.Finding >= 0}
		nodes[i] = drawTreeNode(g.Node(fmt.Sprint(i)), r, n, before)
		if n.Parent >= 0 {
			e := g.Edge(nodes[n.Parent], nodes[i])
			if e.Attrs("color", inkFaint, "arrowsize", "0.6", "tailport", "e", "headport", "w"); failing[i] {
				e.Attrs("color", inkAlarm, "penwidth", "1.6")
			}
		}
	}
	return g.String()
}

func treeExtent(tree *scheduler.Tree) string {
	extent := "the first executions, and those that gave findings"
	if tree.Whole {
		extent = "every execution that was run"
	}
	return fmt.Sprintf("%s: %s (the cap is %s or %s)", count(int64(len(tree.Nodes)), "node"), extent,
		count(scheduler.MaxTreeNodes, "node"), count(scheduler.MaxTreeSteps, "step"))
}

// A treePast is what lies on the way to a state.
type treePast struct {
	steps  int
	failed bool
}

func drawTreeNode(node dot.Node, r scheduler.Result, n scheduler.TreeNode, before treePast) dot.Node {
	var text markup
	if len(n.Steps) > 0 {
		s := n.Steps[0]
		first := fmt.Sprintf("%d  %s: %s", before.steps+1, fit(printable(r.Tree.Threads[s.Thread].Name), nameColumns), stepAction(s, s.Value))
		text = text.add("", fit(first, 2*treeColumns), treeColumns)
	} else if n.Parent < 0 {
		text = markup{"the initial state"}
	}
	if len(n.Steps) > 1 {
		text = text.add(inkFaint, "and "+count(int64(len(n.Steps)-1), "more step"), treeColumns)
	}
	if n.Finding < 0 {
		mark, end := treeEnds[n.End], string(n.End)
		if before.failed && n.End == scheduler.Complete {
			// Green would say that this execution has passed.
			mark, end = treeEnds[scheduler.Abandoned], end+", past a finding"
		}
		return drawBox(node, text.add(mark.ink, end, treeColumns), mark.ink, mark.fill).Attr("height", "0.2")
	}
	f := r.Findings[n.Finding]
	text = text.add(inkAlarm, strings.TrimSuffix(printable(string(f.Kind))+" at "+place(f.At), " at "), treeColumns)
	drawBox(node, text, inkAlarm, fillAlarm).Attr("penwidth", "1.6")
	if f.Kind == scheduler.Deadlock || f.Kind == scheduler.Leak {
		node.Attr("peripheries", "2")
	}
	return node
}

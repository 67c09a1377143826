package campaign

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryPrefixOfAMatrixIsEven(t *testing.T) {
	shapes := [][]int{{}, {1}, {5}, {3, 3, 3}, {4, 6}, {6, 4}, {2, 4, 8}, {8, 4, 2}, {6, 10, 15}, {1, 7, 1, 7}, slices.Repeat([]int{2}, 10)}
	random := rand.New(rand.NewPCG(1, 2))
	for len(shapes) < 300 {
		sizes := make([]int, 1+random.IntN(6))
		for i := range sizes {
			sizes[i] = 1 + random.IntN(12)
		}
		if product(sizes) <= 2000 {
			shapes = append(shapes, sizes)
		}
	}
	for _, sizes := range shapes {
		seen, counts := make([]bool, product(sizes)), [][]int{}
		for _, size := range sizes {
			counts = append(counts, make([]int, size))
		}
		for position := range seen {
			number := 0
			for axis, index := range spread(position, sizes) {
				number = number*sizes[axis] + index
				if counts[axis][index]++; slices.Max(counts[axis])-slices.Min(counts[axis]) > 1 {
					t.Fatalf("%v: after position %d, axis %d has the counts %v", sizes, position, axis, counts[axis])
				}
			}
			if seen[number] {
				t.Fatalf("%v: position %d repeats a cell", sizes, position)
			}
			seen[number] = true
		}
	}
}

func TestSwitchesDoNotMoveAsOne(t *testing.T) {
	const switches, prefix = 16, 40
	sizes, pairs := slices.Repeat([]int{2}, switches), map[[4]int]bool{}
	for position := range prefix {
		c := spread(position, sizes)
		for a := range c {
			for b := range a {
				pairs[[4]int{a, b, c[a], c[b]}] = true
			}
		}
	}
	if want := 4 * switches * (switches - 1) / 2; len(pairs) != want {
		t.Errorf("the first %d cells have %d of the %d settings of two switches", prefix, len(pairs), want)
	}
}

// With exclusions, the counts of two values may differ by 1 more than the number of cells that are left out.
func TestEveryPrefixOfACampaignIsEven(t *testing.T) {
	inScratch(t)
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		text, left, slack, counts := "format = 1\n", map[string]int{}, map[string]int{}, map[[2]string][]int{}
		for target := range 1 + random.IntN(5) {
			name, cells, last := fmt.Sprint("t", target), 1, 1
			text += fmt.Sprintf("[[target]]\nname = %q\nsources = 'a.c'\n", name)
			axes := random.IntN(4)
			for axis := range axes {
				last = 1 + random.IntN(6)
				text += fmt.Sprintf("matrix.define.M%d = [%s]\n", axis, strings.Join(strings.Split("012345"[:last], ""), ", "))
				cells, counts[[2]string{name, fmt.Sprint("M", axis)}] = cells*last, make([]int, last)
			}
			if last > 1 && random.IntN(3) == 0 {
				text += fmt.Sprintf("exclude.define.M%d = 0\n", axes-1)
				slack[name] = cells / last
			}
			left[name] = cells - slack[name]
		}
		c, done, names := mustLoad(t, text), map[string]int{}, map[string]bool{}
		for j := range c.Jobs() {
			names[j.Name] = true
			done[j.Group]++
			left[j.Group]--
			for other := range left {
				if left[other] > 0 && done[j.Group] > done[other]+1 {
					t.Fatalf("%s comes before %s has had its turn, in\n%s", j.Name, other, text)
				}
			}
			for _, s := range j.Cell {
				n := counts[[2]string{j.Group, s.Axis}]
				if n[s.Value[0]-'0']++; slices.Max(n)-slices.Min(n) > 1+slack[j.Group] {
					t.Fatalf("after %s, %s has the counts %v, in\n%s", j.Name, s.Axis, n, text)
				}
			}
		}
		for name, n := range left {
			if n != 0 || len(names) != c.Len() {
				t.Fatalf("%s lacks %d jobs, and %d jobs have %d names, in\n%s", name, n, c.Len(), len(names), text)
			}
		}
	}
}

package tomldoc

import "strings"

// nearestWord returns the known word of which a word may be a slip, or "".
func nearestWord(word string, known []string) (nearest string) {
	word = strings.ReplaceAll(strings.ToLower(word), "-", "_")
	least := min(len(word), 2+min(len(word), 12)/4)
	for _, candidate := range known {
		plain := strings.ReplaceAll(strings.ToLower(candidate), "-", "_")
		d := least
		if len(word) < len(plain)+least {
			d = distance(word, plain)
		}
		if min(len(word), len(plain)) >= 4 && (strings.HasPrefix(word, plain) || strings.HasPrefix(plain, word)) {
			d = min(d, 2)
		}
		if d < least {
			least, nearest = d, candidate
		}
	}
	return nearest
}

// Hint is an ending for a message about an unknown word: a question that names the nearest known one, or "".
func Hint(word string, known []string) string {
	if nearest := nearestWord(word, known); nearest != "" {
		return " (did you mean " + nearest + "?)"
	}
	return ""
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(old[j], old[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

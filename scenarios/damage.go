package scenarios

import "bytes"

// damagedLines returns the lines around the first difference, before and after.
func damagedLines(intact, content []byte) (before, after []byte) {
	if len(intact) != len(content) || bytes.IndexByte(intact, 0) >= 0 { // as in UTF-16, of which a part cannot be read alone
		return intact, content
	}
	at := 0
	for size := len(intact); size > 0; size /= 2 {
		for at+size <= len(intact) && bytes.Equal(intact[at:at+size], content[at:at+size]) {
			at += size
		}
	}
	start, end := bytes.LastIndexByte(intact[:at], '\n')+1, len(intact)
	if at < end {
		if length := bytes.IndexByte(intact[at+1:], '\n'); length >= 0 {
			end = at + 1 + length
		}
	}
	return intact[start:end], content[start:end]
}

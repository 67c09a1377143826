package testing

import "strings"

// untabulate puts first what a report of testify's has to say. It is a table, whose
// rows for the place and the test would only repeat the finding. Other text is left alone.
func untabulate(text string) string {
	if !strings.HasPrefix(text, "Error Trace:") {
		return text
	}
	var kept strings.Builder
	row := ""
	for line := range strings.Lines(text) {
		label, content, _ := strings.Cut(strings.TrimPrefix(line, "\t"), "\t")
		if label = strings.TrimSpace(label); label != "" {
			if row = label; row != "Error:" {
				content = label + " " + content
			}
		}
		if row != "Error Trace:" && row != "Test:" {
			kept.WriteString(content)
		}
	}
	return strings.TrimSpace(kept.String())
}

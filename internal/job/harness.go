package job

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"strings"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A test that calls vs.Check searches by itself. When vscheck test runs it, the
// command sends a [Request], and each check answers with lines of [News].

// RequestVariable, in a test binary's environment, names a file that holds a [Request], as a gob.
const RequestVariable = "VSCHECK_REQUEST"

// A Request holds the flags of vscheck test. A field that is set overrules a check's own option.
type Request struct {
	Target  Target
	Options scheduler.Options
	Budget  time.Duration // for a check that has no time limit
	Workers int           // the most that vs.Jobs may have
}

// News tells that a search has begun, or else how it has ended.
type News struct {
	Began  bool
	Target Target // has no Name if the test is left to judge the result
	Result scheduler.Result
	Error  string
}

const newsMark = "\x00vscheck news "

// Line returns the news for standard output, where the test may print too.
func (n News) Line() string {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(n); err != nil {
		return News{Target: Target{Name: n.Target.Name}, Error: err.Error()}.Line()
	}
	return newsMark + base64.StdEncoding.EncodeToString(data.Bytes()) + "\n"
}

// CutNews divides a line into what the test has printed, and any news.
func CutNews(line string) (printed string, news *News, err error) {
	printed, encoded, ok := strings.Cut(line, newsMark)
	if !ok {
		return line, nil, nil
	}
	news = new(News)
	return printed, news, gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))).Decode(news)
}

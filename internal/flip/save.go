package flip

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/tracefile"
)

// SavePicture writes the picture to a path. Without one it goes into the folder, named after its content as a trace is.
func (r *Result) SavePicture(target tracefile.Target, folder, path string) (err error) {
	var picture bytes.Buffer
	if err := r.WriteSVG(&picture); err != nil {
		return err
	}
	if path == "" {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		path = filepath.Join(folder, tracefile.Name(target, "flips", picture.Bytes())+".svg")
	}
	if path, err = hostpath.Abs(path); err != nil {
		return err
	}
	if err = os.WriteFile(path, picture.Bytes(), 0o666); err == nil {
		r.Picture = path
	}
	return err
}

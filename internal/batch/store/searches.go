package store

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
)

// A searchHeader is the first line of a divided search's checkpoint. The state follows as gob, which
// only the build that wrote it need understand: the build is part of the job's ID.
type searchHeader struct {
	Format int `json:"format"`
	seal
}

func searchFile(id string) string { return "searches/" + id }

// SaveSearch replaces the checkpoint of a job's divided search by a state that gob can encode. It waits for the disk.
func (w *Writer) SaveSearch(id string, state any) error {
	if err := checkHash(id); err != nil {
		return err
	}
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(state); err != nil {
		return fmt.Errorf("cannot save the search of job %s: %w", id, err)
	}
	return w.writeSynced(searchFile(id), func(out io.Writer) error {
		if err := json.NewEncoder(out).Encode(searchHeader{format, sealOf(body.Bytes())}); err != nil {
			return err
		}
		_, err := body.WriteTo(out)
		return err
	})
}

// LoadSearch reads a job's checkpoint into state, which is a pointer. A damaged one is not found.
func (r *Reader) LoadSearch(id string, state any) (found bool, err error) {
	if err := checkHash(id); err != nil {
		return false, err
	}
	data, err := r.read(searchFile(id))
	if data == nil {
		return false, err
	}
	line, body, _ := bytes.Cut(data, []byte("\n"))
	var header searchHeader
	if whole, err := r.decode(searchFile(id), line, &header); !whole || header.seal != sealOf(body) {
		return false, err
	}
	return gob.NewDecoder(bytes.NewReader(body)).Decode(state) == nil, nil
}

// DropSearch removes a job's checkpoint, if it has one.
func (w *Writer) DropSearch(id string) error {
	if err := checkHash(id); err != nil {
		return err
	}
	return w.remove(searchFile(id))
}

package store

import (
	"bytes"
	"fmt"

	"github.com/vscheck/vscheck/internal/batch"
)

// PutBlob stores data under its [batch.Hash], which it returns. It mends a blob that is torn.
func (w *Writer) PutBlob(data []byte) (hash string, err error) {
	hash = batch.Hash(data)
	if stored, err := w.read(sharded("blobs", hash)); err != nil || stored != nil && bytes.Equal(stored, data) {
		return hash, err
	}
	return hash, w.write(sharded("blobs", hash), data)
}

// Blob returns the data that have a hash.
func (r *Reader) Blob(hash string) ([]byte, error) {
	if err := checkHash(hash); err != nil {
		return nil, err
	}
	data, err := r.read(sharded("blobs", hash))
	if err == nil && batch.Hash(data) != hash {
		return nil, fmt.Errorf("%s is missing or damaged", r.path(sharded("blobs", hash)))
	}
	return data, err
}

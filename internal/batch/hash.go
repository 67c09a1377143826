package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
)

// Hash is the name of a blob.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Build identifies the running executable, which holds the model and the scenarios.
var Build = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot identify this build of vscheck: %w", err)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot identify this build of vscheck: %w", err)
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return hex.EncodeToString(sum.Sum(nil)[:8]), err
})

// Identify returns the [Job.ID] of a spec, whose inputs are in a parcel, under a build.
func Identify(spec Spec, parcel, build string) string {
	data, _ := json.Marshal([]any{spec, parcel, build}) // plain data
	return Hash(data)[:32]
}

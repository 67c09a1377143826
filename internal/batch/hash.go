package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/vscheck/vscheck/internal/cache"
)

// Hash is the name of a blob.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Build identifies the running executable, which holds the model and the scenarios.
func Build() (string, error) {
	build, err := cache.OwnBuild()
	if err != nil {
		return "", fmt.Errorf("cannot identify this build of vscheck: %w", err)
	}
	return build[:16], nil
}

// Identify returns the [Job.ID] of a spec, whose inputs are in a parcel, under a build.
func Identify(spec Spec, parcel, build string) string {
	data, _ := json.Marshal([]any{spec, parcel, build}) // plain data
	return Hash(data)[:32]
}

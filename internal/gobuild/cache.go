package gobuild

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"sync"

	"github.com/vscheck/vscheck/internal/cache"
)

var (
	typesShelf   = cache.Shelf{Path: "go/types", Keep: 5 * cache.Day}
	sourcesShelf = cache.Shelf{Path: "go/sources", Keep: 5 * cache.Day}
	linksShelf   = cache.Shelf{Path: "go/links", Keep: 30 * cache.Day} // saved traces may name files through them
	testsShelf   = cache.Shelf{Path: "go/tests", Keep: 5 * cache.Day}
)

var hash = cache.Hash

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

// ownBuild identifies this program, and so its rewriter and the sources that it embeds.
var ownBuild = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashFile(self)
})

package gobuild

import "github.com/vscheck/vscheck/internal/cache"

var (
	typesShelf   = cache.Shelf{Path: "go/types", Keep: 5 * cache.Day}
	sourcesShelf = cache.Shelf{Path: "go/sources", Keep: 5 * cache.Day}
	linksShelf   = cache.Shelf{Path: "go/links", Keep: 30 * cache.Day} // saved traces may name files through them
	testsShelf   = cache.Shelf{Path: "go/tests", Keep: 5 * cache.Day}
)

var hash = cache.Hash

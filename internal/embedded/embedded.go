// Package embedded lets the module's root package hand over its files without exporting them.
package embedded

import "embed"

// Sources has the checker's packages, by their folders in the module. Importing the root package sets it.
var Sources embed.FS

// Package plugin is changed only through the registry.
package plugin

import "suite/language/registry"

var count = 10

func init() { registry.Register("plugin", &count) }

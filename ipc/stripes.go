package ipc

import "github.com/vscheck/vscheck/scheduler"

// stripes are a resource for two kinds of steps that conflict with each other, but not with their own kind.
// One kind reads them all. The other writes its thread's, which near siblings do not share.
type stripes struct {
	object *object
	part   int32
}

const stripeCount = 8

func (s stripes) of(t *Thread) scheduler.Resource {
	return s.object.resource(s.part, int(t.ordinal%stripeCount))
}

func (s stripes) useAll(c *call, writes bool) {
	for i := range stripeCount {
		c.use(s.object.resource(s.part, i), writes)
	}
}

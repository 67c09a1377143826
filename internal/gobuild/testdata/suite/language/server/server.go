// Package server starts a goroutine, and reads the clock, as it is initialised.
package server

import "time"

var (
	Started = time.Now()
	Tickets = make(chan int)
)

func init() {
	go func() {
		for n := 1; ; n++ {
			Tickets <- n
		}
	}()
}

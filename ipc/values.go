package ipc

import "github.com/vscheck/vscheck/scheduler"

// Values tells the variables of the assertion that the last step has failed, if its thread's body can.
func (k *Kernel) Values(f scheduler.Finding) []scheduler.Value {
	type teller interface {
		Values(message string) []scheduler.Value
	}
	for _, t := range k.threads.inUse() {
		if body, ok := t.body.(teller); ok && (t.state == failed || f.Class != "") && t.id() == f.Thread {
			return body.Values(f.Message)
		}
	}
	return nil
}

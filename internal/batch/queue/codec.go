package queue

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"sync"
)

// A codec turns values of a type without interfaces into messages that each stand alone.
//
// A message is the length of a preamble, the preamble, and the value as a gob. The
// preamble describes the types. Writing and compiling it costs far more than a value
// does, so there is one encoder, and one decoder for each preamble that has been seen.
// They differ since each process numbers its types in its own order.
type codec[T any] struct {
	mu       sync.Mutex
	stream   bytes.Buffer // of the encoder and of all decoders, and empty between calls
	encoder  *gob.Encoder
	preamble []byte
	decoders map[string]*gob.Decoder
}

const maxDecoders = 64

func (c *codec[T]) encode(value *T) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.empty()
	if c.encoder == nil {
		encoder := gob.NewEncoder(&c.stream)
		if err := encoder.Encode(new(T)); err != nil {
			return nil, err
		}
		c.encoder, c.preamble = encoder, bytes.Clone(c.stream.Bytes())
		c.empty()
	}
	c.stream.Write(binary.BigEndian.AppendUint32(nil, uint32(len(c.preamble))))
	c.stream.Write(c.preamble)
	err := c.encoder.Encode(value)
	return c.stream.Bytes(), err
}

func (c *codec[T]) decode(message []byte) (value T, err error) {
	if len(message) < 4 || int64(binary.BigEndian.Uint32(message)) > int64(len(message)-4) {
		return value, errors.New("a message is cut short")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.empty()
	c.stream = *bytes.NewBuffer(message[4:])
	preamble := message[4:][:binary.BigEndian.Uint32(message)]
	decoder := c.decoders[string(preamble)]
	if decoder != nil {
		c.stream.Next(len(preamble))
	} else {
		decoder = gob.NewDecoder(&c.stream)
		if err := decoder.Decode(new(T)); err != nil {
			return value, err
		}
		if c.decoders == nil || len(c.decoders) == maxDecoders {
			c.decoders = map[string]*gob.Decoder{}
		}
		c.decoders[string(preamble)] = decoder
	}
	err = decoder.Decode(&value)
	return value, err
}

func (c *codec[T]) empty() { c.stream = bytes.Buffer{} }

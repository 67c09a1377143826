package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/vscheck/vscheck/internal/batch"
)

// errorHeader, in the answer to a request for a blob, says that the data is an error's text.
const errorHeader = "Vscheck-Error"

// lendBlobs returns the handler of requests for blobs. A large one is put on the server once, for all workers.
func (q *Queue) lendBlobs() nats.MsgHandler {
	stored := map[string]nats.Header{}
	return func(request *nats.Msg) {
		hash := string(request.Data)
		if header, ok := stored[hash]; ok {
			request.RespondMsg(&nats.Msg{Header: header})
			return
		}
		data, err := q.options.Blob(hash)
		if err != nil {
			request.RespondMsg(&nats.Msg{Header: nats.Header{errorHeader: {"yes"}}, Data: []byte(err.Error())})
			return
		}
		message, err := q.wrap(q.life, "", data)
		if err != nil {
			q.fail(err)
			return
		}
		if message.Header != nil {
			stored[hash] = message.Header
		}
		request.RespondMsg(message) // or it asks again
	}
}

// Blob fetches a blob from the coordinator, for a task that [Worker.Serve] has handed out with this context.
func (w *Worker) Blob(ctx context.Context, hash string) ([]byte, error) {
	l := w.link.Load()
	var message *nats.Msg
	err := persist(ctx, func(ctx context.Context) (err error) {
		message, err = l.conn.RequestWithContext(ctx, l.subject("blob"), []byte(hash))
		return err
	})
	if err != nil {
		return nil, err
	}
	if message.Header.Get(errorHeader) != "" {
		return nil, fmt.Errorf("the coordinator cannot send the job's files: %s", message.Data)
	}
	data, err := l.unwrap(ctx, message.Header, message.Data)
	if err == nil && batch.Hash(data) != hash {
		return nil, errors.New("the job's files have arrived damaged")
	}
	return data, err
}

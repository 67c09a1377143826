package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
)

// The streams of a campaign. Those of tasks and of pieces keep one message for a subject, and refuse a second.
const (
	tasks   = "tasks"   // KEY, from its submission to its reply
	replies = "replies" // KEY.SEQUENCE.WORD, with the sequence number of the task
	pieces  = "pieces"  // NAME.INDEX, of what is too large for one message
)

// The words in which a worker ends a task.
const (
	answered   = "answered"
	handedBack = "back"
)

// pause is the wait before something that failed is tried again.
const pause = 100 * time.Millisecond

var (
	taskCodec  codec[batch.Task]
	replyCodec codec[batch.Reply]
)

// key is the part of a subject that identifies a task.
func key(job, part string) string { return job + "_" + part }

// isWord reports whether a name can stand in a key or a subject.
func isWord(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
}

// A link is either side's access to one run of a campaign. The run is in every subject,
// and in the consumer's name, so nothing that was meant for an earlier run can reach it.
type link struct {
	conn          *nats.Conn
	js            jetstream.JetStream
	campaign, run string
}

func newLink(conn *nats.Conn, campaign, run string) link {
	js, _ := jetstream.New(conn) // only options can be wrong
	return link{conn, js, campaign, run}
}

func (l link) stream(kind string) string { return "vscheck_" + l.campaign + "_" + kind }

func (l link) subject(words ...string) string {
	return "vscheck." + l.campaign + "." + l.run + "." + strings.Join(words, ".")
}

// persist repeats a request until the server grants or refuses it. Each one that times out is given twice as long.
func persist(ctx context.Context, request func(context.Context) error) error {
	for limit := 5 * time.Second; ; {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := request(attempt)
		cancel()
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			limit *= 2
		case err == nil, refused && refusal.ErrorCode != leaderless, errors.Is(err, nats.ErrConnectionClosed), errors.Is(err, nats.ErrMaxPayload):
			return err
		}
		if !sleep(ctx, pause) {
			return context.Cause(ctx)
		}
	}
}

// leaderless is the error of a cluster during an election.
const leaderless jetstream.ErrorCode = 10008

// sleep reports whether the time has passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// put stores a message, and returns its sequence number, or 0 if its subject has one already.
func (l link) put(ctx context.Context, message *nats.Msg) (sequence uint64, err error) {
	err = persist(ctx, func(ctx context.Context) error {
		ack, err := l.js.PublishMsg(ctx, message, jetstream.WithRetryAttempts(0))
		if err == nil {
			sequence = ack.Sequence
		} else if strings.Contains(err.Error(), "maximum messages per subject") { // it has no code of its own
			return nil
		}
		return err
	})
	return sequence, err
}

// piecesHeader, in a message without data, has the name and the number of its pieces.
const piecesHeader = "Vscheck-Pieces"

// wrap returns a message for data of any size. What does not fit is stored in pieces.
func (l link) wrap(ctx context.Context, subject string, data []byte) (*nats.Msg, error) {
	size := int(min(l.conn.MaxPayload(), 1<<20) / 2)
	if len(data) <= size {
		return &nats.Msg{Subject: subject, Data: data}, nil
	}
	name, count := rand.Text(), 0
	for piece := range slices.Chunk(data, size) {
		if _, err := l.put(ctx, &nats.Msg{Subject: l.subject(pieces, name, strconv.Itoa(count)), Data: piece}); err != nil {
			return nil, err
		}
		count++
	}
	return &nats.Msg{Subject: subject, Header: nats.Header{piecesHeader: {fmt.Sprint(name, " ", count)}}}, nil
}

func piecesOf(header nats.Header) (name string, count int) {
	name, digits, _ := strings.Cut(header.Get(piecesHeader), " ")
	count, _ = strconv.Atoi(digits)
	return name, count
}

// unwrap returns the data that a message was made for.
func (l link) unwrap(ctx context.Context, header nats.Header, data []byte) ([]byte, error) {
	name, count := piecesOf(header)
	var stream jetstream.Stream
	for i := range count {
		err := persist(ctx, func(ctx context.Context) (err error) {
			if stream == nil {
				if stream, err = l.js.Stream(ctx, l.stream(pieces)); err != nil {
					return err
				}
			}
			piece, err := stream.GetLastMsgForSubject(ctx, l.subject(pieces, name, strconv.Itoa(i)))
			if err == nil {
				data = append(data, piece.Data...)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

package osnet

import (
	"database/sql"
	"database/sql/driver"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"log/slog"
	"strings"
	"testing"
)

// database is a driver and its connection, whose transactions do nothing.
type database struct{}

func (d database) Open(string) (driver.Conn, error)  { return d, nil }
func (d database) Begin() (driver.Tx, error)         { return d, nil }
func (database) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (database) Close() error                        { return nil }
func (database) Commit() error                       { return nil }
func (database) Rollback() error                     { return nil }

func init() { sql.Register("empty", database{}) }

func openPoolOfOne() *sql.DB {
	db := must(sql.Open("empty", ""))
	db.SetMaxOpenConns(1)
	return db
}

// want: deadlock
func TestPoolExhausted(t *testing.T) {
	db := openPoolOfOne()
	defer must(db.Begin()).Commit()
	db.Ping() // at
}

// The goroutine that the pool leaves waiting is no leak.
//
// want: verified
func TestPoolShared(t *testing.T) {
	db := openPoolOfOne()
	together(func() { check(must(db.Begin()).Commit()) }, func() { check(db.Ping()) })
}

// Each of these holds a lock while its writer waits.
//
// want: verified
func TestLockedWriters(t *testing.T) {
	for _, writerTo := range []func(io.Writer) func(){
		func(w io.Writer) func() { l := log.New(w, "", 0); return func() { l.Print("word") } },
		func(w io.Writer) func() { l := slog.New(slog.NewTextHandler(w, nil)); return func() { l.Info("word") } },
		func(w io.Writer) func() { e := gob.NewEncoder(w); return func() { check(e.Encode("word")) } },
	} {
		r, w := io.Pipe()
		write := writerTo(w)
		go func() { together(write, write); w.Close() }()
		equal(t, strings.Count(string(must(io.ReadAll(r))), "word"), 2)
	}
}

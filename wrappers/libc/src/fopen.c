/* Opening, closing and positioning streams, and their state. */
#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "stream.h"

int parse_mode(const char *mode) {
  reads_string(mode);
  if (strstr(mode, ",ccs=")) refuse("fopen with ccs= is not modelled");
  if (!*mode || !strchr("rwa", *mode)) return fail_with(EINVAL);
  int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  if (*mode != 'r') flags |= O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
  return flags | (strchr(mode, 'x') ? O_EXCL : 0) | (strchr(mode, 'e') ? O_CLOEXEC : 0);
}

/* A stream that only appends begins at the end, if its file has one. */
static void start_at_end(int fd, int flags) {
  if (flags & O_APPEND && (flags & O_ACCMODE) == O_WRONLY) REQUEST(lseek, fd, 0, SEEK_END);
}

static FILE *over(int fd, int flags) {
  struct stream *s = new_stream(fd, flags);
  return enlist(s), &s->public;
}

FILE *fopen(const char *path, const char *mode) {
  int flags = parse_mode(mode);
  if (!path) return errno = EFAULT, NULL;
  if (lacks_memory("fopen", 0)) return NULL;
  int fd = flags < 0 ? -1 : open(path, flags, 0666);
  return fd < 0 ? NULL : (start_at_end(fd, flags), over(fd, flags));
}

FILE *fdopen(int fd, const char *mode) {
  int flags = parse_mode(mode), status = flags < 0 ? -1 : fcntl(fd, F_GETFL);
  if (status < 0) return NULL;
  if ((status & O_ACCMODE) != O_RDWR && (status & O_ACCMODE) != (flags & O_ACCMODE)) return errno = EINVAL, NULL;
  if (lacks_memory("fdopen", 0)) return NULL;
  if (flags & ~status & O_APPEND) fcntl(fd, F_SETFL, status | O_APPEND), start_at_end(fd, flags);
  return over(fd, flags);
}

static FILE *reopen(struct stream *s, const char *path, int flags) {
  synchronise(s), drop_buffer(s);
  int old = s->public._fileno, fd = flags < 0 ? -1 : open(path, flags, 0666), error = errno;
  if (fd < 0 && old >= 0) close(old);
  if (fd >= 0) start_at_end(fd, flags);
  if (fd >= 0 && old >= 0 && fd != old) dup3(fd, old, flags & O_CLOEXEC), close(fd), fd = old;
  s->public._fileno = fd, s->public._flags = 0;
  s->readable = fd >= 0 && (flags & O_ACCMODE) != O_WRONLY, s->writable = fd >= 0 && (flags & O_ACCMODE) != O_RDONLY;
  s->appends = flags & O_APPEND, s->buffering = UNDECIDED, s->used = false, s->capacity = BLOCK, s->offset = -1;
  return errno = error, fd < 0 ? NULL : &s->public;
}

FILE *freopen(const char *path, const char *mode, FILE *file) {
  if (!path) refuse("freopen without a path is not modelled");
  if (stream_of(file)->in_memory) refuse("freopen of a stream without a descriptor is not modelled");
  int flags = parse_mode(mode);
  return LOCKED(file, reopen(s, path, flags));
}

static int close_stream(struct stream *s) {
  bool flushed = flush_output(s);
  int status = !s->in_memory ? close(s->public._fileno) : s->functions.close ? s->functions.close(s->cookie) : 0;
  if (heap_inspection & VS_HEAP_REMEMBERS && in_heap((uintptr_t)s->buffer)) leave_behind(s->buffer, s->capacity, BY_FCLOSE);
  return retire(s), flushed && status == 0 ? 0 : EOF;
}

int fclose(FILE *file) {
  struct stream *s = lock_stream(file);
  int status = close_stream(s);
  return s->depth = 1, unlock_stream(s), status;
}

int fflush(FILE *file) { return (file ? LOCKED(file, synchronise(s)) : flush_all()) ? 0 : EOF; }

/* C lets the library use a buffer of its own. Only the size of the caller's is taken. */
static int set_buffering(struct stream *s, bool given, int mode, size_t size) {
  enum { LARGEST = VS_DATA_SIZE - 1 };
  if (given || mode == _IONBF) {
    if (!synchronise(s)) return EOF;
    size = mode == _IONBF ? s->capacity : size > LARGEST ? LARGEST : size ?: 1;
    if (size > s->capacity) drop_buffer(s);
    s->capacity = size, s->read_at = s->read_end = s->pushed_count = 0;
  }
  return s->buffering = mode, 0;
}

int setvbuf(FILE *file, char *space, int mode, size_t size) {
  if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) return EOF;
  return LOCKED(file, set_buffering(s, space, mode, size));
}

void setbuffer(FILE *file, char *space, size_t size) { setvbuf(file, space, space ? _IOFBF : _IONBF, size); }

void setbuf(FILE *file, char *space) { setbuffer(file, space, BUFSIZ); }

void setlinebuf(FILE *file) { setvbuf(file, NULL, _IOLBF, 0); }

int fseek(FILE *file, long offset, int whence) { return LOCKED(file, seek_stream(s, offset, whence)) ? 0 : -1; }

long ftell(FILE *file) { return LOCKED(file, tell_stream(s)); }

static int clear_flags(struct stream *s) { return s->public._flags &= ~(_IO_EOF_SEEN | _IO_ERR_SEEN); }

void rewind(FILE *file) { LOCKED(file, seek_stream(s, 0, SEEK_SET), clear_flags(s)); }

int fgetpos(FILE *file, fpos_t *position) {
  long offset = ftell(file);
  return offset < 0 ? -1 : (touch(position, sizeof *position, VS_WRITES), *position = (fpos_t){.__pos = offset}, 0);
}

int fsetpos(FILE *file, const fpos_t *position) { return touch(position, sizeof *position, 0), fseek(file, position->__pos, SEEK_SET); }

int feof(FILE *file) { return LOCKED(file, (s->public._flags & _IO_EOF_SEEN) != 0); }

int ferror(FILE *file) { return LOCKED(file, (s->public._flags & _IO_ERR_SEEN) != 0); }

void clearerr(FILE *file) { LOCKED(file, clear_flags(s)); }

int fileno(FILE *file) { return stream_of(file)->public._fileno < 0 ? fail_with(EBADF) : file->_fileno; }

size_t __fpending(FILE *file) { return LOCKED(file, s->pending); }

void __fpurge(FILE *file) { LOCKED(file, drop_buffer(s), 0); }

ALIAS(fopen64, fopen);
ALIAS(freopen64, freopen);
ALIAS(fseeko, fseek);
ALIAS(fseeko64, fseek);
ALIAS(ftello, ftell);
ALIAS(ftello64, ftell);
ALIAS(fgetpos64, fgetpos);
ALIAS(fsetpos64, fsetpos);
ALIAS(fflush_unlocked, fflush);
ALIAS(feof_unlocked, feof);
ALIAS(ferror_unlocked, ferror);
ALIAS(clearerr_unlocked, clearerr);
ALIAS(fileno_unlocked, fileno);

/* Streams without a descriptor: fopencookie, fmemopen and open_memstream. */
#include <fcntl.h>

#include "stream.h"

static struct stream *over(void *cookie, int flags, cookie_io_functions_t functions) {
  struct stream *s = new_stream(-1, flags);
  s->cookie = cookie, s->functions = functions, s->in_memory = true, s->capacity = BUFSIZ;
  return s;
}

static FILE *enlisted(struct stream *s) { return enlist(s), &s->public; }

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions) {
  int flags = parse_mode(mode);
  return flags < 0 || lacks_memory("fopencookie", 0) ? NULL : enlisted(over(cookie, flags, functions));
}

struct memory {
  char *bytes;
  size_t capacity, length, position;
  bool appends, owned;
  char **published_bytes; /* for open_memstream */
  size_t *published_length;
};

static ssize_t read_memory(void *cookie, char *to, size_t size) {
  struct memory *m = cookie;
  size_t rest = m->position < m->length ? m->length - m->position : 0, length = size < rest ? size : rest;
  if (!m->owned) touch(m->bytes + m->position, length, 0);
  memcpy(to, m->bytes + m->position, length);
  return m->position += length, length;
}

static ssize_t write_memory(void *cookie, const char *bytes, size_t length) {
  struct memory *m = cookie;
  size_t at = m->appends ? m->length : m->position;
  bool terminates = bytes[length - 1] != '\0';
  if (at + length > m->capacity) {
    if (at + terminates >= m->capacity) return errno = ENOSPC, 0;
    length = m->capacity - at;
  }
  if (!m->owned) touch(m->bytes + at, length + (terminates && at + length < m->capacity), VS_WRITES);
  memcpy(m->bytes + at, bytes, length);
  if ((m->position = at + length) > m->length) {
    m->length = m->position;
    if (terminates && m->length < m->capacity) m->bytes[m->length] = '\0';
    else if (terminates && !m->appends) m->bytes[m->capacity - 1] = '\0';
  }
  return length;
}

static int seek_memory(void *cookie, off_t *offset, int whence) {
  struct memory *m = cookie;
  *offset += whence == SEEK_SET ? 0 : whence == SEEK_CUR ? m->position : m->length;
  if (*offset < 0 || (!m->published_bytes && (size_t)*offset > m->capacity)) return fail_with(EINVAL);
  return m->position = *offset, 0;
}

static int close_memory(void *cookie) {
  struct memory *m = cookie;
  if (m->owned) release(m->bytes);
  return release(m), 0;
}

FILE *fmemopen(void *bytes, size_t size, const char *mode) {
  int flags = parse_mode(mode);
  if (flags < 0) return NULL;
  char *space = bytes ?: calloc(size, 1);
  if (!space || (bytes && lacks_memory("fmemopen", 0))) return NULL;
  struct memory *m = allocate(sizeof *m, 1);
  *m = (struct memory){.bytes = space, .capacity = size, .appends = flags & O_APPEND, .owned = !bytes};
  if (flags & O_TRUNC && (flags & O_ACCMODE) == O_RDWR && size) STORE(m->bytes, '\0');
  if (m->appends) m->position = strnlen(m->bytes, size);
  m->length = *mode == 'r' ? size : m->position;
  return enlisted(over(m, flags, (cookie_io_functions_t){read_memory, write_memory, seek_memory, close_memory}));
}

/* reserve makes room for so many bytes and a zero. What is past the length is all zeros. */
static bool reserve(struct memory *m, size_t length) {
  if (length < m->capacity) return true;
  size_t capacity = m->capacity ? 2 * length : BUFSIZ + length;
  char *larger = malloc(capacity);
  if (!larger) return false;
  memcpy(memset(larger, 0, capacity), m->bytes, m->length);
  return free(m->bytes), m->bytes = larger, m->capacity = capacity, true;
}

static ssize_t write_growing(void *cookie, const char *bytes, size_t length) {
  struct memory *m = cookie;
  if (!reserve(m, m->position + length)) return 0;
  memcpy(m->bytes + m->position, bytes, length);
  if ((m->position += length) > m->length) m->length = m->position;
  return length;
}

static void publish(void *cookie) {
  struct memory *m = cookie;
  if (!reserve(m, m->position)) m->position = m->length;
  STORE(m->published_bytes, m->bytes), STORE(m->published_length, m->position);
}

static int close_growing(void *cookie) {
  struct memory *m = cookie;
  publish(m), m->bytes[m->position] = '\0';
  return close_memory(m);
}

/* Neither fflush(NULL) nor exit knows of such a stream. */
FILE *open_memstream(char **bytes, size_t *length) {
  struct memory *m = allocate(sizeof *m, 1);
  *m = (struct memory){.published_bytes = bytes, .published_length = length};
  if (!reserve(m, 0)) return release(m), NULL;
  struct stream *s = over(m, O_WRONLY, (cookie_io_functions_t){NULL, write_growing, seek_memory, close_growing});
  s->flushed = publish, s->buffering = _IONBF;
  return &s->public;
}

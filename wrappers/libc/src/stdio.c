/* Reading and writing streams. The _unlocked spellings lock all the same. */
#include <unistd.h>

#include "files.h"
#include "stream.h"

/* put_some returns how many of the bytes it took, which the caller has just touched. */
static size_t put_some(FILE *file, const char *bytes, size_t length, bool ends_line) {
  /* Shared memory could change during the steps that follow. */
  char *copy = is_shared((uintptr_t)bytes) ? memcpy(allocate(length, 1), bytes, length) : NULL;
  struct stream *s = lock_stream(file);
  size_t done = put_bytes(s, copy ?: bytes, length);
  if (ends_line && done == length) done += put_bytes(s, "\n", 1);
  unlock_stream(s);
  if (copy) release(copy);
  return done;
}

static bool put(FILE *file, const char *bytes, size_t length) { return put_some(file, bytes, length, false) == length; }

typedef bool sink(void *target, const char *bytes, size_t length);

static int print(sink *emit, void *target, const char *format, va_list args) {
  char small[256], *text = small;
  va_list again;
  va_copy(again, args);
  reads_format(format, args);
  int length = vsnprintf(small, sizeof small, format, args);
  if (length >= (int)sizeof small) vsnprintf(text = allocate(length + 1ul, 1), length + 1ul, format, again);
  va_end(again);
  if (length >= 0 && !emit(target, text, length)) length = -1;
  if (text != small) release(text);
  return length;
}

static bool to_stream(void *file, const char *bytes, size_t length) { return put(file, bytes, length); }

static bool to_descriptor(void *fd, const char *bytes, size_t length) {
  for (ssize_t part; length > 0; bytes += part, length -= part)
    if ((part = write(*(int *)fd, bytes, length)) < 0) return false;
  return true;
}

int vfprintf(FILE *file, const char *format, va_list args) { return print(to_stream, file, format, args); }

int vprintf(const char *format, va_list args) { return vfprintf(stdout, format, args); }

int fprintf(FILE *file, const char *format, ...) { return WITH_ARGS(format, vfprintf(file, format, args)); }

int printf(const char *format, ...) { return WITH_ARGS(format, vfprintf(stdout, format, args)); }

int vdprintf(int fd, const char *format, va_list args) { return print(to_descriptor, &fd, format, args); }

int dprintf(int fd, const char *format, ...) { return WITH_ARGS(format, vdprintf(fd, format, args)); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *file) {
  if (size * count == 0) return 0;
  touch(items, size * count, 0);
  return put_some(file, items, size * count, false) / size;
}

int fputs(const char *text, FILE *file) { return put(file, text, reads_string(text)) ? 1 : EOF; }

int fputc(int c, FILE *file) { return put(file, &(char){c}, 1) ? (unsigned char)c : EOF; }

int putchar(int c) { return fputc(c, stdout); }

int __overflow(FILE *file, int c) { return c == EOF ? fflush(file) : fputc(c, file); }

int puts(const char *text) {
  size_t length = reads_string(text);
  return put_some(stdout, text, length, true) > length ? (int)length + 1 : EOF;
}

int putw(int word, FILE *file) { return put(file, (char *)&word, sizeof word) ? 0 : EOF; }

size_t fread(void *items, size_t size, size_t count, FILE *file) {
  return size * count == 0 ? 0 : LOCKED(file, get_bytes(s, items, size * count)) / size;
}

int fgetc(FILE *file) { return LOCKED(file, get_byte(s)); }

int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *file) { return LOCKED(file, unget_byte(s, c)); }

int getw(FILE *file) {
  int word;
  return fread(&word, sizeof word, 1, file) ? word : EOF;
}

static void store(char *to, char byte) { touch(to, 1, VS_WRITES), *to = byte; }

/* get_line reads at most limit bytes, into a buffer that is known to have so much room. */
static char *get_line(struct stream *s, char *to, size_t limit, size_t room) {
  int earlier_error = s->public._flags & _IO_ERR_SEEN;
  size_t length = 0;
  s->public._flags &= ~_IO_ERR_SEEN;
  for (int c = 0; c != '\n' && length < limit && (c = get_byte(s)) != EOF;) check_room(length + 2, room), store(to + length++, c);
  bool failed = (length == 0 && limit > 0) || (s->public._flags & _IO_ERR_SEEN && errno != EAGAIN);
  s->public._flags |= earlier_error;
  return failed ? NULL : (store(to + length, '\0'), to);
}

char *__fgets_chk(char *to, size_t room, int size, FILE *file) { return size <= 0 ? NULL : LOCKED(file, get_line(s, to, size - 1, room)); }

char *fgets(char *to, int size, FILE *file) { return __fgets_chk(to, SIZE_MAX, size, file); }

char *__gets_chk(char *to, size_t room) {
  if (!LOCKED(stdin, get_line(s, to, SIZE_MAX, room))) return NULL;
  return to[strcspn(to, "\n")] = '\0', to;
}

char *gets(char *to) { return __gets_chk(to, SIZE_MAX); }

static ssize_t get_delimited(struct stream *s, char **line, size_t *size, int delimiter) {
  enum { FIRST_SIZE = 120 };
  if (s->public._flags & _IO_ERR_SEEN) return -1;
  touch(line, sizeof *line, VS_WRITES), touch(size, sizeof *size, VS_WRITES);
  if ((!*line || !*size) && !(*line = malloc(*size = FIRST_SIZE))) return s->public._flags |= _IO_ERR_SEEN, -1;
  size_t length = 0;
  for (int c = EOF; c != (unsigned char)delimiter && (c = get_byte(s)) != EOF; store(*line + length++, c)) {
    if (length + 2 <= *size) continue;
    char *larger = malloc(2 * *size);
    if (!larger) return unget_byte(s, c), s->public._flags |= _IO_ERR_SEEN, -1;
    memcpy(larger, *line, length), free(*line), *line = larger, *size *= 2;
  }
  return length ? (store(*line + length, '\0'), (ssize_t)length) : -1;
}

ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *file) {
  return line && size ? LOCKED(file, get_delimited(s, line, size, delimiter)) : fail_with(EINVAL);
}

ssize_t getline(char **line, size_t *size, FILE *file) { return getdelim(line, size, '\n', file); }

ALIAS(putc, fputc);
ALIAS(_IO_putc, fputc);
ALIAS(putc_unlocked, fputc);
ALIAS(fputc_unlocked, fputc);
ALIAS(putchar_unlocked, putchar);
ALIAS(fputs_unlocked, fputs);
ALIAS(fwrite_unlocked, fwrite);
ALIAS(getc, fgetc);
ALIAS(_IO_getc, fgetc);
ALIAS(__uflow, fgetc);
ALIAS(getc_unlocked, fgetc);
ALIAS(fgetc_unlocked, fgetc);
ALIAS(getchar_unlocked, getchar);
ALIAS(fgets_unlocked, fgets);
ALIAS(__fgets_unlocked_chk, __fgets_chk);
ALIAS(fread_unlocked, fread);
ALIAS(__getdelim, getdelim);

/* Temporary files. Their names depend on the thread that asks, and not on the schedule. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

typedef int claim(const char *path, int flags);

/* fill_template tries names until take does not fail with EEXIST. */
static int fill_template(char *template, int suffix, claim *take, int flags) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  enum { BLANKS = 6, BASE = sizeof letters - 1 };
  size_t length = reads_string(template);
  if (suffix < 0 || length < (size_t)suffix + BLANKS) return fail_with(EINVAL);
  char *blanks = template + length - suffix - BLANKS;
  if (strspn(blanks, "X") < BLANKS) return fail_with(EINVAL);
  for (int before = errno;; errno = before) {
    uint32_t number = REQUEST(temporary_name);
    touch(blanks, BLANKS, VS_WRITES);
    for (int i = 0; i < BLANKS; i++, number /= BASE) blanks[i] = letters[number % BASE];
    int result = take(template, flags);
    if (result >= 0) return errno = before, result;
    if (errno != EEXIST) return -1;
  }
}

static int as_file(const char *path, int flags) { return open(path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600); }

static int as_directory(const char *path, int flags) { return (void)flags, mkdir(path, 0700); }

static int as_name(const char *path, int flags) {
  (void)flags;
  return lstat(path, &(struct stat){0}) == 0 ? fail_with(EEXIST) : errno == ENOENT ? 0 : -1;
}

int mkostemps(char *template, int suffix, int flags) { return fill_template(template, suffix, as_file, flags); }

int mkostemp(char *template, int flags) { return mkostemps(template, 0, flags); }

int mkstemps(char *template, int suffix) { return mkostemps(template, suffix, 0); }

int mkstemp(char *template) { return mkostemps(template, 0, 0); }

char *mkdtemp(char *template) { return fill_template(template, 0, as_directory, 0) ? NULL : template; }

char *mktemp(char *template) {
  if (fill_template(template, 0, as_name, 0)) *template = '\0';
  return template;
}

char *tmpnam(char to[L_tmpnam]) {
  static char shared[L_tmpnam];
  char name[L_tmpnam] = P_tmpdir "/fileXXXXXX";
  if (!*mktemp(name)) return NULL;
  return touch(to = to ?: shared, strlen(name) + 1, VS_WRITES), strcpy(to, name);
}

FILE *tmpfile(void) {
  char name[] = P_tmpdir "/tmpfXXXXXX";
  int fd = mkstemp(name);
  if (fd < 0) return NULL;
  FILE *file = (unlink(name), fdopen(fd, "w+"));
  return file ?: (close(fd), NULL);
}

ALIAS(mkostemps64, mkostemps);
ALIAS(mkostemp64, mkostemp);
ALIAS(mkstemps64, mkstemps);
ALIAS(mkstemp64, mkstemp);
ALIAS(tmpfile64, tmpfile);

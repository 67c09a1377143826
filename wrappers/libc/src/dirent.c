/* Reading directories. The first readdir takes the whole listing, as glibc's does for all but large ones. */
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

struct __dirstream {
  int fd;
  char *records; /* NULL until the directory is listed */
  size_t length, position;
};

static DIR *over(int fd) {
  DIR *dir = allocate(sizeof *dir, 1);
  *dir = (DIR){.fd = fd};
  return dir;
}

static DIR *open_directory(int directory, const char *path) {
  int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return NULL;
  return lacks_memory("opendir", 0) ? (close(fd), NULL) : over(fd);
}

DIR *opendir(const char *path) { return open_directory(AT_FDCWD, path); }

DIR *fdopendir(int fd) {
  struct stat status;
  if (fstat(fd, &status)) return NULL;
  if (!S_ISDIR(status.st_mode)) return errno = ENOTDIR, NULL;
  return lacks_memory("fdopendir", 0) ? NULL : (fcntl(fd, F_SETFD, FD_CLOEXEC), over(fd));
}

int dirfd(DIR *dir) { return touch(&dir->fd, sizeof dir->fd, 0), dir->fd; }

int closedir(DIR *dir) {
  DIR *volatile given = dir; /* the header promises that it is not null, but glibc checks */
  if (!given) return fail_with(EINVAL);
  int fd = dirfd(dir);
  release(dir->records), release(dir);
  return close(fd);
}

/* Threads that share a DIR without a lock overwrite each other's entry, so that counts as a race. */
static void moves(DIR *dir) { touch(&dir->position, sizeof dir->position, VS_WRITES); }

struct dirent *readdir(DIR *dir) {
  if (moves(dir), !dir->records) {
    int64_t length = REQUEST(list, dir->fd);
    if (vs_channel.error == ENOENT) return NULL; /* it was removed */
    if (or_errno(length) < 0) return NULL;
    /* Programs copy a whole struct dirent, even from the last entry. */
    char *records = allocate(length + sizeof(struct dirent), 1);
    receive_bytes(records, length);
    dir->records = records, dir->length = length;
  }
  if (dir->position >= dir->length) return NULL;
  struct dirent *entry = (struct dirent *)(dir->records + dir->position);
  dir->position += entry->d_reclen;
  return entry;
}

int readdir_r(DIR *dir, struct dirent *to, struct dirent **result) {
  int before = errno;
  errno = 0;
  struct dirent *entry = readdir(dir);
  int error = errno;
  if (entry) {
    size_t size = offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
    touch(to, size, VS_WRITES), memcpy(to, entry, size);
  }
  touch(result, sizeof *result, VS_WRITES), *result = entry ? to : NULL;
  return errno = before, error;
}

long telldir(DIR *dir) { return touch(&dir->position, sizeof dir->position, 0), dir->position; }

void seekdir(DIR *dir, long position) { moves(dir), dir->position = position; }

void rewinddir(DIR *dir) { seekdir(dir, 0), release(dir->records), dir->records = NULL; }

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

int scandirat(int directory, const char *path, struct dirent ***result, entry_filter *wanted, entry_order *compare) {
  DIR *dir = open_directory(directory, path);
  if (!dir) return -1;
  struct dirent **list = NULL;
  size_t count = 0;
  for (struct dirent *entry; (entry = readdir(dir));) {
    if (wanted && !wanted(entry)) continue;
    if (!list) list = malloc(dir->length / offsetof(struct dirent, d_name) * sizeof *list);
    struct dirent *copy = list ? malloc(entry->d_reclen) : NULL;
    if (!copy) {
      while (count > 0) free(list[--count]);
      return free(list), closedir(dir), fail_with(ENOMEM);
    }
    list[count++] = memcpy(copy, entry, entry->d_reclen);
  }
  closedir(dir);
  if (compare && list) qsort(list, count, sizeof *list, (__compar_fn_t)compare);
  touch(result, sizeof *result, VS_WRITES), *result = list;
  return count;
}

int scandir(const char *path, struct dirent ***result, entry_filter *wanted, entry_order *compare) {
  return scandirat(AT_FDCWD, path, result, wanted, compare);
}

int alphasort(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

int versionsort(const struct dirent **a, const struct dirent **b) { return strverscmp((*a)->d_name, (*b)->d_name); }

ALIAS(readdir64, readdir);
ALIAS(readdir64_r, readdir_r);
ALIAS(scandir64, scandir);
ALIAS(scandirat64, scandirat);
ALIAS(alphasort64, alphasort);
ALIAS(versionsort64, versionsort);

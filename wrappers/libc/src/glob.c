/* glob, on the listing of directories. */
#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#include "files.h"

struct search {
  int flags;
  int (*on_error)(const char *path, int error);
  glob_t *found;
};

static void add(glob_t *found, const char *path, const char *mark) {
  size_t end = found->gl_offs + found->gl_pathc++;
  char **longer = memset(allocate((end + 2) * sizeof *longer, 1), 0, end * sizeof *longer);
  if (found->gl_pathv) memcpy(longer, found->gl_pathv, end * sizeof *longer), release(found->gl_pathv);
  found->gl_pathv = longer;
  found->gl_pathv[end] = strcat(strcpy(allocate(strlen(path) + strlen(mark) + 1, 1), path), mark);
  found->gl_pathv[end + 1] = NULL;
}

static bool is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void conclude(const struct search *search, const char *path, bool listed) {
  if (!*path || (!listed && lstat(path, &(struct stat){0}))) return;
  bool marks = search->flags & GLOB_MARK && path[strlen(path) - 1] != '/';
  add(search->found, path, marks && is_directory(path) ? "/" : "");
}

static void unescape(char *text) {
  for (const char *from = text; (*text++ = *from == '\\' && from[1] ? *++from : *from); from++) {}
}

static int expand(const struct search *search, const char *prefix, const char *pattern, bool listed);

/* descend adds a name to the prefix, with the slashes that the rest of the pattern begins with. */
static int descend(const struct search *search, const char *prefix, const char *name, const char *rest, bool listed) {
  int slashes = strspn(rest, "/");
  char path[strlen(prefix) + strlen(name) + slashes + 1];
  sprintf(path, "%s%s%.*s", prefix, name, slashes, rest);
  return expand(search, path, rest + slashes, listed && !slashes);
}

/* expand finds what matches the pattern below a prefix, which is empty or ends in a slash. */
static int expand(const struct search *search, const char *prefix, const char *pattern, bool listed) {
  if (!*pattern) return conclude(search, prefix, listed), 0;
  const char *rest = strchrnul(pattern, '/');
  char part[rest - pattern + 1];
  *(char *)mempcpy(part, pattern, rest - pattern) = '\0';
  if (!strpbrk(part, "*?[")) {
    if (!(search->flags & GLOB_NOESCAPE)) unescape(part);
    return descend(search, prefix, part, rest, false);
  }
  char folder[strlen(prefix) + 2];
  if (strlen(strcpy(folder, *prefix ? prefix : ".")) > 1) folder[strlen(folder) - 1] = '\0';
  DIR *dir = opendir(folder);
  if (!dir) return errno != ENOTDIR && ((search->on_error && search->on_error(folder, errno)) || search->flags & GLOB_ERR) ? GLOB_ABORTED : 0;
  int error = 0, rules = (search->flags & GLOB_PERIOD ? 0 : FNM_PERIOD) | (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0);
  for (struct dirent *entry; !error && (entry = readdir(dir));)
    if (fnmatch(part, entry->d_name, rules) == 0) error = descend(search, prefix, entry->d_name, rest, true);
  return closedir(dir), error;
}

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
  check_flags("glob", flags, GLOB_ERR | GLOB_MARK | GLOB_NOSORT | GLOB_DOOFFS | GLOB_NOCHECK | GLOB_APPEND | GLOB_NOESCAPE | GLOB_PERIOD | GLOB_BRACE | GLOB_TILDE);
  reads_string(pattern);
  if (flags & GLOB_BRACE && strchr(pattern, '{')) refuse("glob with GLOB_BRACE is not modelled, on a pattern with braces");
  if (flags & GLOB_TILDE && *pattern == '~') refuse("glob with GLOB_TILDE is not modelled, on a pattern with a tilde");
  touch(found, sizeof *found, VS_WRITES);
  if (!(flags & GLOB_DOOFFS)) found->gl_offs = 0;
  if (!(flags & GLOB_APPEND)) found->gl_pathc = 0, found->gl_pathv = NULL;
  found->gl_flags = flags;
  if (lacks_memory("glob", 0)) return GLOB_NOSPACE;
  if (flags & GLOB_DOOFFS && !found->gl_pathv && !(found->gl_pathv = calloc(found->gl_offs + 1, sizeof(char *)))) return GLOB_NOSPACE;
  size_t before = found->gl_pathc;
  int error = expand(&(struct search){flags, on_error, found}, "", pattern, false);
  if (error) return error;
  if (found->gl_pathc == before) return flags & GLOB_NOCHECK ? (add(found, pattern, ""), 0) : GLOB_NOMATCH;
  qsort(found->gl_pathv + found->gl_offs + before, found->gl_pathc - before, sizeof(char *), by_text);
  return 0;
}

void globfree(glob_t *found) {
  touch(found, sizeof *found, VS_WRITES);
  for (size_t i = 0; found->gl_pathv && i < found->gl_pathc; i++) release(found->gl_pathv[found->gl_offs + i]);
  release(found->gl_pathv), found->gl_pathv = NULL;
}

ALIAS(glob64, glob);
ALIAS(globfree64, globfree);

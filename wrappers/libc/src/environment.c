/* The environment, and the locale, which is always "C". */
#include <locale.h>
#include <unistd.h>

#include "runtime.h"

char **environ;
ALIAS(__environ, environ);

HIDDEN_STATE(state, "the environment");

/* find returns the entry for a name, or the NULL at the end. */
static char **find(const char *name, size_t length) {
  static char *empty[1];
  char **entry = environ ?: empty;
  while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '=')) entry++;
  return entry;
}

static void put(char *assignment, size_t name_length) {
  char **entry = find(assignment, name_length);
  if (*entry) {
    *entry = assignment;
    return;
  }
  size_t count = environ ? entry - environ : 0;
  char **longer = memcpy(allocate((count + 2) * sizeof *longer, 1), entry - count, count * sizeof *longer);
  longer[count] = assignment, longer[count + 1] = NULL;
  environ = longer;
}

static bool is_name(const char *name) { return *name && !strchr(name, '='); }

char *getenv(const char *name) {
  will_read(state);
  char *entry = *find(name, strlen(name));
  return entry ? entry + strlen(name) + 1 : NULL;
}

char *secure_getenv(const char *name) { return getenv(name); }

int setenv(const char *name, const char *value, int overwrite) {
  if (!is_name(name)) return fail_with(EINVAL);
  if (heap_inspection & VS_HEAP_FAILS && (overwrite || !getenv(name)) && is_denied_memory("setenv", 0)) return -1;
  will_write(state);
  size_t length = strlen(name);
  if (!overwrite && *find(name, length)) return 0;
  char *assignment = allocate(length + strlen(value) + 2, 1);
  strcpy(stpcpy(stpcpy(assignment, name), "="), value);
  return put(assignment, length), 0;
}

int unsetenv(const char *name) {
  if (!is_name(name)) return fail_with(EINVAL);
  will_write(state);
  for (char **entry = find(name, strlen(name)); *entry; entry++) entry[0] = entry[1];
  return 0;
}

int putenv(char *assignment) {
  size_t length = strcspn(assignment, "=");
  if (!assignment[length]) return unsetenv(assignment);
  will_write(state);
  return put(assignment, length), 0;
}

int clearenv(void) { return will_write(state), environ = NULL, 0; }

char *setlocale(int category, const char *name) {
  (void)category;
  if (!name || !strcmp(name, "C") || !strcmp(name, "POSIX")) return "C";
  if (*name) refuse("setlocale with the locale \"%s\" is not modelled", name);
  will_read(state);
  for (char **entry = environ; entry && *entry; entry++)
    if (!strncmp(*entry, "LC_", 3) || !strncmp(*entry, "LANG=", 5)) refuse("setlocale with %s is not modelled", *entry);
  return "C";
}

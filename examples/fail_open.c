// A login check that looks a name up in a list of locked accounts, and takes "could not look" for "not there".
// It is right for as long as malloc succeeds: try --faults malloc, and then -DFIXED=1.
#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char locked_accounts[] = "guest,mallory,trudy";

// Returns 1 if the name is in the list, 0 if it is not, and -1 on an error.
static int is_listed(const char *list, const char *name) {
  char *copy = strdup(list), *rest = copy, *entry;
  if (!copy) return -1;
  while ((entry = strsep(&rest, ",")) && strcmp(entry, name) != 0) continue;
  int found = entry != NULL;
  free(copy);
  return found;
}

static bool may_log_in(const char *name) {
#if FIXED
  return is_listed(locked_accounts, name) == 0;
#else
  return is_listed(locked_accounts, name) != 1;
#endif
}

int main(void) {
  assert(!may_log_in("mallory"));
  return may_log_in("alice") ? EXIT_SUCCESS : EXIT_FAILURE;
}

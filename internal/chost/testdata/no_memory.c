/* Each function that allocates, under the fault malloc. The first argument names it. The program prints how it fared. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <netdb.h>
#include <regex.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *name;

#define CASE(text, succeeds) if (!strcmp(name, text)) return (succeeds)

static bool grows(void) {
  char *small = strdup("kept"), *large = small ? reallocarray(small, 100, 10) : NULL;
  assert(!small || !strcmp(large ?: small, "kept"));
  return large;
}

static bool reads_long_line(void) {
  static char text[300];
  char *line = NULL;
  size_t size = 0;
  FILE *in = fmemopen(memset(text, 'x', sizeof text), sizeof text, "r");
  if (!in) return false;
  ssize_t length = getline(&line, &size, in);
  assert(length == sizeof text || (length < 0 && ferror(in)));
  return length > 0;
}

static bool prints_to_memory(void) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  return out && fprintf(out, "%10000d", 1) == 10000 && !fclose(out) && size == 10000;
}

static bool fares_well(void) {
  void *block = NULL;
  char *text;
  struct dirent **entries;
  struct addrinfo *addresses;
  CASE("malloc", malloc(1));
  CASE("calloc", calloc(1, 1));
  CASE("realloc", grows());
  CASE("aligned_alloc", aligned_alloc(64, 64));
  CASE("posix_memalign", !(errno = posix_memalign(&block, 64, 64)));
  CASE("strndup", strndup("text", 2));
  CASE("asprintf", asprintf(&text, "%d", 1) == 1);
  CASE("getline", reads_long_line());
  CASE("open_memstream", prints_to_memory());
  CASE("fopen", fopen("/etc/passwd", "r"));
  CASE("tmpfile", tmpfile());
  CASE("scandir", scandir("/etc", &entries, NULL, NULL) > 0);
  CASE("glob", glob("/etc/passwd", 0, NULL, &(glob_t){0}) != GLOB_NOSPACE);
  CASE("sscanf", sscanf("word", "%ms", &text) == 1);
  CASE("realpath", realpath("/etc", NULL));
  CASE("setenv", !setenv("A", "b", 0));
  CASE("getaddrinfo", getaddrinfo("127.0.0.1", "80", NULL, &addresses) != EAI_MEMORY);
  CASE("regcomp", regcomp(&(regex_t){0}, "a*", 0) != REG_ESPACE);
  CASE("tsearch", tsearch("key", &block, (__compar_fn_t)strcmp));
  CASE("mmap", mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  return strcpy(malloc(8), "text"); // unchecked
}

int main(int argc, char **argv) {
  name = argv[argc - 1];
  fputs(fares_well() ? "well" : strerror(errno), stdout);
}

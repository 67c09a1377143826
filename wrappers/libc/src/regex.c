/* Regular expressions. A regex_t holds the text of its pattern, and the host does the matching. */
#include <regex.h>

#include "runtime.h"

int regcomp(regex_t *regex, const char *pattern, int flags) {
  touch(regex, sizeof *regex, VS_WRITES);
  if (lacks_memory("regcomp", 0)) return *regex = (regex_t){0}, REG_ESPACE;
  send_string(pattern);
  int status = REQUEST(regcomp, flags);
  *regex = (regex_t){.re_nsub = status ? 0 : vs_channel.args[0], .syntax = flags};
  if (status == 0) regex->buffer = (void *)strcpy(allocate(strlen(pattern) + 1, 1), pattern);
  return status;
}

int regexec(const regex_t *regex, const char *text, size_t count, regmatch_t matches[count], int flags) {
  touch(regex, sizeof *regex, 0);
  if (!regex->buffer) report("memory", "use of a regex_t that is not compiled, or that was freed");
  if (flags & REG_STARTEND) touch(matches, sizeof *matches, 0), touch(text, matches->rm_eo, 0);
  regmatch_t range = flags & REG_STARTEND ? *matches : (regmatch_t){0, reads_string(text)};
  size_t pattern_size = reads_string((char *)regex->buffer) + 1, size = pattern_size + range.rm_eo;
  char *both = allocate(size, 1);
  memcpy(mempcpy(both, regex->buffer, pattern_size), text, range.rm_eo);
  send_bytes(both, size);
  int status = REQUEST(regexec, regex->syntax, flags, range.rm_so, range.rm_eo);
  if (status == 0 && !(regex->syntax & REG_NOSUB)) {
    size_t found = count <= regex->re_nsub ? count : regex->re_nsub + 1;
    receive_bytes(matches, found * sizeof *matches);
    touch(matches, count * sizeof *matches, VS_WRITES);
    while (found < count) matches[found++] = (regmatch_t){-1, -1};
  }
  release(both);
  return status;
}

void regfree(regex_t *regex) {
  touch(regex, sizeof *regex, VS_WRITES);
  if (regex->buffer) release(regex->buffer);
  regex->buffer = NULL;
}

size_t host_regerror(int, const regex_t *, char *, size_t) __asm__("vs_host_regerror");

size_t regerror(int status, const regex_t *regex, char *text, size_t room) {
  if (status < 0 || status > REG_ERPAREN) abort(); /* as the host's would, taking the checker with it */
  size_t size = host_regerror(status, regex, NULL, 0);
  touch(text, size < room ? size : room, VS_WRITES);
  return host_regerror(status, regex, text, room);
}

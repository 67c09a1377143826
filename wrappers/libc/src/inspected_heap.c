/* The heap under an inspection. For the detector residual, the host remembers what freed blocks held,
 * and under the fault malloc each allocation is a step that can fail. */
#include "runtime.h"

int heap_inspection;

bool is_denied_memory(const char *function, size_t size) {
  REQUEST(keep_channel);
  attach(function, strlen(function));
  bool denied = SYSCALL(heap_ask, size) < 0;
  return REQUEST(restore_channel), denied;
}

/* inherit_leftovers fills a new block, from an offset on, with what Linux could have left there. */
void inherit_leftovers(char *block, size_t from, size_t size) {
  REQUEST(keep_channel), REQUEST(heap_reuse, size, threaded);
  if ((size_t)vs_channel.length > from) memcpy(block + from, vs_channel.data + from, vs_channel.length - from);
  REQUEST(restore_channel);
}

void leave_behind(const void *block, size_t size, enum freeing by) {
  REQUEST(keep_channel);
  attach(block, size < VS_DATA_SIZE ? size : VS_DATA_SIZE), REQUEST(heap_free, size, by, threaded);
  REQUEST(restore_channel);
}

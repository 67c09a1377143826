/* The heap. Each thread allocates from its own arena and keeps the blocks that
 * it frees, so an address depends on that thread's past and not on the schedule. */
#include <malloc.h>

#include "runtime.h"

enum {
  ALIGNMENT = 16,
  CLASSES = 128,
  /* A freed block is not reused until this much more was freed, so that freeing it again is noticed. */
  QUARANTINE = 1 << 20,
  POISON = 0xdd,
  POISONED_BYTES = 1024,
};

#define LIVE 0x6c69766520626c6bul
#define FREED 0x6672656564206974ul

struct header {
  uintptr_t seal; /* LIVE or FREED, mixed with the header's address */
  struct header *next;
  uint32_t size, capacity;
  uintptr_t second_seal; /* next to the block, where an underflow strikes first */
};

/* It lies at the start of the thread's heap, and begins as zeros. */
struct arena {
  size_t used;
  struct header *oldest, *newest; /* in quarantine */
  size_t quarantined;
  struct header *reusable[CLASSES];
};

_Static_assert(sizeof(struct arena) % ALIGNMENT == 0, "blocks must line up with their shadow");

static struct arena *own_arena(void) { return (struct arena *)(id_of_slot(self()->slot) + VS_HEAP_OFFSET); }

static struct arena *arena_at(uintptr_t address) { return (struct arena *)(address - address % VS_SLOT_SIZE + VS_HEAP_OFFSET); }

uintptr_t heap_start(uintptr_t address) { return (uintptr_t)(arena_at(address) + 1); }

uintptr_t heap_end(uintptr_t address) { return heap_start(address) + arena_at(address)->used; }

static void seal(struct header *header, uintptr_t state) { header->seal = header->second_seal = state ^ (uintptr_t)header; }

static bool is_sealed(const struct header *header, uintptr_t state) {
  return header->seal == (state ^ (uintptr_t)header) && header->second_seal == header->seal;
}

/* Capacities go up in steps of 16 bytes to 128, and then in four steps to each power of two. */
static size_t capacity_for(size_t size) {
  size_t step = size <= 128 ? ALIGNMENT : 1ul << (61 - __builtin_clzl(size - 1));
  return size ? (size + step - 1) & -step : ALIGNMENT;
}

static size_t class_of(size_t capacity) {
  if (capacity <= 128) return capacity / ALIGNMENT;
  int shift = 61 - __builtin_clzl(capacity - 1);
  return 4 * (shift - 4) + (capacity >> shift);
}

static _Noreturn void refuse_over_limit(void) {
  refuse("a thread is past the limit of %lu MiB of heap memory", VS_HEAP_LIMIT >> 20);
}

static struct header *carve(struct arena *arena, size_t capacity, size_t alignment) {
  size_t start = (sizeof *arena + arena->used + sizeof(struct header) + alignment - 1) & -alignment;
  if (start + capacity > VS_HEAP_LIMIT) refuse_over_limit();
  arena->used = start + capacity - sizeof *arena;
  struct header *header = (struct header *)((char *)arena + start) - 1;
  header->capacity = capacity;
  return header;
}

/* allocate returns NULL only for a size that Linux could never grant. */
void *allocate(size_t size, size_t alignment) {
  if (size >> 47 || alignment >> 47) return errno = ENOMEM, NULL;
  if (size > VS_HEAP_LIMIT || alignment > VS_HEAP_OFFSET / 3) refuse_over_limit();
  struct arena *arena = own_arena();
  size_t capacity = capacity_for(size);
  struct header **reusable = &arena->reusable[class_of(capacity)], *header = *reusable;
  if (header && alignment <= ALIGNMENT) {
    if (!is_sealed(header, FREED)) report("memory", "the heap was overwritten near %p", (void *)(header + 1));
    *reusable = header->next;
    shadow_block((uintptr_t)header, (uintptr_t)(header + 1), size, capacity, true);
  } else {
    uintptr_t end = heap_end((uintptr_t)arena);
    header = carve(arena, capacity, alignment < ALIGNMENT ? ALIGNMENT : alignment);
    shadow_block(end, (uintptr_t)(header + 1), size, capacity, false);
  }
  header->size = size;
  seal(header, LIVE);
  return header + 1;
}

static struct header *live_header(void *block, const char *function) {
  struct header *header = (struct header *)block - 1;
  bool ours = in_heap((uintptr_t)header);
  if (ours && is_sealed(header, LIVE)) return header;
  if (ours && is_sealed(header, FREED)) report("memory", "%s of %p, which was already freed", function, block);
  if (ours) report("memory", "%s of %p, which malloc did not return, or whose header was overwritten", function, block);
  report("memory", "%s of %p, which is not on the heap", function, block);
}

static void retire(struct header *header) {
  void *block = header + 1;
  seal(header, FREED);
  shadow_free((uintptr_t)block, header->capacity);
  memset(block, POISON, header->size < POISONED_BYTES ? header->size : POISONED_BYTES);

  struct arena *arena = own_arena();
  header->next = NULL;
  *(arena->oldest ? &arena->newest->next : &arena->oldest) = header;
  arena->newest = header;
  arena->quarantined += header->capacity;
  while (arena->quarantined - arena->oldest->capacity >= QUARANTINE) {
    struct header *old = arena->oldest;
    if (!is_sealed(old, FREED)) report("memory", "the heap was overwritten near %p", (void *)(old + 1));
    arena->oldest = old->next;
    arena->quarantined -= old->capacity;
    struct header **reusable = &arena->reusable[class_of(old->capacity)];
    old->next = *reusable;
    *reusable = old;
  }
}

void release(void *block) {
  if (!block) return;
  struct header *header = live_header(block, "free");
  touch(block, header->size, VS_WRITES | VS_FREES);
  retire(header);
}

/* grant is allocate for the program, which does not ask for zeros. */
static inline void *grant(const char *function, size_t size, size_t alignment) {
  if (lacks_memory(function, size)) return NULL;
  void *block = allocate(size, alignment);
  if (heap_inspection & VS_HEAP_REMEMBERS && block) inherit_leftovers(block, 0, size);
  return block;
}

void *malloc(size_t size) { return grant("malloc", size, ALIGNMENT); }

void free(void *block) {
  if (heap_inspection & VS_HEAP_REMEMBERS && block) leave_behind(block, live_header(block, "free")->size, BY_FREE);
  release(block);
}

void *calloc(size_t count, size_t size) {
  if (__builtin_mul_overflow(count, size, &size)) return errno = ENOMEM, NULL;
  if (lacks_memory("calloc", size)) return NULL;
  size_t used = own_arena()->used;
  void *block = allocate(size, ALIGNMENT);
  /* New memory is zero already, and writing to it would make its pages hot. */
  if (block && own_arena()->used == used) memset(block, 0, size);
  return block;
}

static void *resize(void *block, size_t size) {
  struct header *header = live_header(block, "realloc");
  touch(block, header->size, VS_WRITES | VS_FREES); /* even if it stays, it might have moved */
  if (size <= header->capacity) {
    shadow_block((uintptr_t)header, (uintptr_t)block, size, header->capacity, true);
    return header->size = size, block;
  }
  void *larger = allocate(size, ALIGNMENT);
  if (larger) memcpy(larger, block, header->size), retire(header);
  return larger;
}

/* What a block gains can be stale, and what it loses or moves out of is left behind. */
static void *resize_remembering(char *block, size_t size) {
  const struct header *header = live_header(block, "realloc");
  size_t old_size = header->size;
  if (size >> 47) return resize(block, size);
  if (size < old_size) leave_behind(block + size, old_size - size, BY_REALLOC);
  if (size <= old_size) return resize(block, size);
  char *larger = size <= header->capacity ? resize(block, size) : allocate(size, ALIGNMENT);
  inherit_leftovers(larger, old_size, size);
  if (larger == block) return block;
  leave_behind(block, live_header(block, "realloc")->size, BY_REALLOC);
  return memcpy(larger, block, old_size), release(block), larger;
}

void *realloc(void *block, size_t size) {
  if (!block) return grant("realloc", size, ALIGNMENT);
  /* glibc never fails to shrink a block. */
  if (heap_inspection & VS_HEAP_FAILS && size > live_header(block, "realloc")->size && is_denied_memory("realloc", size)) return NULL;
  bool remembers = heap_inspection & VS_HEAP_REMEMBERS;
  if (size > 0) return remembers ? resize_remembering(block, size) : resize(block, size);
  size_t old_size = live_header(block, "realloc")->size;
  if (remembers) leave_behind(block, old_size, BY_REALLOC);
  return release(block), NULL;
}

void *reallocarray(void *block, size_t count, size_t size) {
  if (__builtin_mul_overflow(count, size, &size)) return errno = ENOMEM, NULL;
  return realloc(block, size);
}

static bool is_power_of_two(size_t n) { return n && !(n & (n - 1)); }

void *aligned_alloc(size_t alignment, size_t size) {
  return is_power_of_two(alignment) ? grant("aligned_alloc", size, alignment) : (errno = EINVAL, NULL);
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

void *valloc(size_t size) { return grant("valloc", size, 4096); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *block = grant("posix_memalign", size, alignment);
  return block ? (*result = block, 0) : ENOMEM;
}

size_t malloc_usable_size(void *block) { return block ? live_header(block, "malloc_usable_size")->size : 0; }

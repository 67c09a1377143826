/* What the library and the host (internal/chost) agree on. */
#ifndef VS_ABI_H
#define VS_ABI_H

#include <stdint.h>

/* Each thread has a slot of address space: a guard, its stack, a gap, its heap.
 * The addresses are fixed, so that a trace replays in another process. */
#define VS_SLOTS 0x400000000000ul
#define VS_SLOT_COUNT 16384ul
#define VS_SLOT_SIZE (512ul << 20)
#define VS_STACK_OFFSET (64ul << 20)
#define VS_STACK_DEFAULT (8ul << 20)
#define VS_STACK_LIMIT (64ul << 20)
#define VS_HEAP_OFFSET (192ul << 20)
#define VS_HEAP_LIMIT (256ul << 20)

#define VS_SHADOW_SIZE (VS_HEAP_LIMIT / 16) /* which follows the heap */

/* Memory that processes share has the same address in all of them, below the slots. */
#define VS_SHARED_SIZE (4ul << 40)
#define VS_SHARED (VS_SLOTS - VS_SHARED_SIZE)

#define VS_DATA_SIZE 65536

/* Where a thread's control block has the address of its thread-local variables. */
#define VS_TLS_OFFSET 16

/* Where it has the flags that tell what the thread has done since the host last cleared them. */
#define VS_DEEDS_OFFSET 4
enum {
  VS_CHANGED = 1, /* perhaps changed something other than its registers and its stack */
  VS_CALLED = 2,  /* called the library */
};

/* What a request adds to the type of a mutex. A word is a spin lock or a once. */
enum { VS_MUTEX_ROBUST = 16, VS_MUTEX_WORD = 32 };

/* As scheduler.Touch. */
enum { VS_WRITES = 1, VS_ATOMICALLY = 2, VS_FREES = 4 };

/* An access that is a step can also be of a string, of anything in its space, or made by the library. */
enum { VS_TEXT = 8, VS_ANYWHERE = 16, VS_FOR_CALLER = 32 };

/* Whether the accesses at a site are steps, when races are explored. */
enum { VS_SITE_UNKNOWN, VS_SITE_PLAIN, VS_SITE_RACING };

/* What an inspection asks of a process's heap. */
enum { VS_HEAP_REMEMBERS = 1, VS_HEAP_FAILS = 2 };

/* Added to an address in the heap, it stands for the lock that lies there. */
#define VS_LOCK_ALIAS (1ul << 47)

struct vs_touch {
  uint64_t address, site;
  uint32_t size, kind;
};

#define VS_TOUCH_LIMIT (1u << 20)

/* The plain accesses of the step so far. */
struct vs_touches {
  struct vs_touch *list; /* NULL if races are not checked */
  const uint8_t *sites;  /* by their offset in the program; NULL unless races are explored */
  uintptr_t copy_to;     /* the target of the assignment that is being announced */
  uint32_t count;
  uint32_t reads; /* by the program itself, repeated ones too */
  uint32_t by_site[1021], by_address[4096]; /* guesses at indexes in list */
};

/* The one place through which requests and replies pass. It is the host's
 * memory, and every thread's: a reply must be read before the next request. */
/* The values of signal_due. */
enum { VS_SIGNAL_OWED = 1, VS_SIGNAL_POSSIBLE = 2 };

struct vs_channel {
  uintptr_t site; /* the return address of the thread's latest call into the library */
  uintptr_t self; /* the running thread's control block, which begins with its errno */
  int64_t request, args[6];
  int64_t result, error;
  int64_t length; /* of data */
  int64_t signal_due; /* a step was taken, and a handler may run before the code that follows it */
  struct vs_touches touches;
  unsigned char data[VS_DATA_SIZE];
};

/* What the loader tells the library about the program. */
struct vs_program {
  uintptr_t main;
  uintptr_t constants_end;
  uintptr_t sets_handlers; /* whether it imports a function that does */
  uintptr_t has_exit_handlers; /* whether it imports a function that registers one, or has destructors */
  uintptr_t has_fork_handlers;
  uintptr_t opens_streams, locks_streams; /* whether it imports a function that makes a FILE, or flockfile */
  uintptr_t early_constructors, early_constructor_count;
  uintptr_t constructors, constructor_count;
  uintptr_t destructors, destructor_count;
  uintptr_t tls_image, tls_image_size, tls_size, tls_align;
};

#endif

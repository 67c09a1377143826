/* What the library's files share. Whatever is not hidden, a program can import. */
#ifndef VS_RUNTIME_H
#define VS_RUNTIME_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALIAS(name, original) __asm__(".globl " #name "\n.set " #name ", " #original)

/* WITH_ARGS evaluates a call with the arguments that follow last as the va_list args. */
#define WITH_ARGS(last, call) \
  ({                          \
    va_list args;             \
    va_start(args, last);     \
    int result_ = (call);     \
    va_end(args);             \
    result_;                  \
  })

/* The loader binds this and vs_yield to the host. It binds any other import, or NAME in
 * vs_host_NAME, to the host's libc. */
extern struct vs_channel vs_channel;

extern struct vs_program vs_program;

/* REQUEST(name, integers...) has the host's handler of that name serve the
 * thread, and returns its result. Other threads may run in the meantime. The
 * loader makes the handler's number the address of vs_request_name. */
#define REQUEST(name, ...)                                        \
  ({                                                              \
    extern const char vs_request_##name[];                        \
    const int64_t args_[] = {(int64_t)vs_request_##name, __VA_ARGS__}; \
    request(args_, COUNT(args_));                                 \
  })

/* SYSCALL is REQUEST for a call that fails with -1 and errno. */
#define SYSCALL(...) or_errno(REQUEST(__VA_ARGS__))

/* STATUS is REQUEST for a call that returns an error number. */
#define STATUS(...) (REQUEST(__VA_ARGS__), (int)vs_channel.error)

static inline int64_t request(const int64_t *args, size_t count) {
  vs_channel.request = args[0];
  for (size_t i = 1; i < count; i++) vs_channel.args[i - 1] = args[i];
  /* The host keeps what a called function would keep. */
  __asm__ volatile("leaq 1f(%%rip), %%rdx; jmp *vs_yield@GOTPCREL(%%rip); 1:"
                   :
                   :
                   : "memory", "cc", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                     "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                     "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
  return vs_channel.result;
}

struct thread {
  int error; /* first, where the host looks for it */
  uint8_t deeds; /* see VS_DEEDS_OFFSET */
  size_t slot;
  char *tls;
  struct specific *specifics; /* by pthread_key_t */
  __pthread_unwind_buf_t *cleanup;
  void *result;
  stack_t signal_stack;
  char dotted_quad[16]; /* for inet_ntoa */
  int host_error;       /* h_errno */
};

_Static_assert(offsetof(struct thread, deeds) == VS_DEEDS_OFFSET, "the host looks for it there");
_Static_assert(offsetof(struct thread, tls) == VS_TLS_OFFSET, "the host looks for it there");

static inline struct thread *self(void) { return (struct thread *)vs_channel.self; }

#undef errno
#define errno (self()->error)

static inline int fail_with(int error) { return errno = error, -1; }

static inline int64_t or_errno(int64_t result) { return vs_channel.error ? fail_with(vs_channel.error) : result; }

/* A pthread_t is the address of the thread's slot. */
static inline pthread_t id_of_slot(size_t slot) { return VS_SLOTS + slot * VS_SLOT_SIZE; }

static inline bool in_heap(uintptr_t address) {
  return address - VS_SLOTS < VS_SLOT_COUNT * VS_SLOT_SIZE && address % VS_SLOT_SIZE - VS_HEAP_OFFSET < VS_HEAP_LIMIT;
}

static inline bool is_shared(uintptr_t address) { return address - VS_SHARED < VS_SHARED_SIZE; }

#pragma GCC visibility push(hidden)

/* marshal.c. Between the program's memory and the host, at any length. */
void send_bytes(const void *bytes, size_t length);
void send_string(const char *text);
void receive_bytes(void *to, size_t length);

/* signal.c */
extern bool handles_signals; /* whether this process has a handler */

/* report.c */
void attach(const void *bytes, size_t length);
void attach_formatted(const char *format, va_list args);
_Noreturn void report(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
void assume(const char *assumption);

/* thread.c */
extern bool threaded; /* whether this process has ever had a second thread */
void begin_thread(struct thread *thread);

/* atomic.c. State that the library hides, such as the seed of rand, is shared
 * by threads all the same. A step before each use lets the search try every order. */
#define HIDDEN_STATE(variable, name) static _Alignas(8) const char variable[] = name
void will_read(const char *state);
void will_write(const char *state);

/* malloc.c. The library's own blocks, whatever the program's malloc is. */
void *allocate(size_t size, size_t alignment);
void release(void *block);

uintptr_t heap_start(uintptr_t address), heap_end(uintptr_t address); /* of the blocks in its arena */

/* inspected_heap.c. These may be steps, and leave the channel as it was. */
extern int heap_inspection;
bool is_denied_memory(const char *function, size_t size);
/* lacks_memory is where a function allocates, and reports whether a fault strikes it. It has then set errno. */
static inline bool lacks_memory(const char *function, size_t size) { return heap_inspection & VS_HEAP_FAILS && is_denied_memory(function, size); }
void inherit_leftovers(char *block, size_t from, size_t size);
enum freeing { BY_FREE, BY_REALLOC, BY_FCLOSE }; /* as ipc.Freeing */
void leave_behind(const void *block, size_t size, enum freeing by);

/* shadow.c */
void shadow_block(uintptr_t after_previous, uintptr_t block, size_t size, size_t capacity, bool reused);
void shadow_free(uintptr_t block, size_t capacity);
bool is_allocated(uintptr_t address, size_t size);
void check_heap_misuse(uintptr_t address, size_t size, bool writes, uintptr_t site); /* of what is_allocated turns down */

/* access.c and ranges.c. A function tells what it reads and writes for its caller, before it does.
 * That can be a step, which covers all that the function has touched so far, and leaves the channel as it was. */
void touch(const volatile void *address, size_t size, unsigned kind);
#define LOAD(pointer) (touch(pointer, sizeof *(pointer), 0), *(pointer))
#define STORE(pointer, value) ({ __auto_type value_ = (value); touch(pointer, sizeof *(pointer), VS_WRITES), *(pointer) = value_; })
size_t reads_string(const char *text);
void reads_format(const char *format, va_list args);

/* key.c */
void destroy_specifics(void);

/* stdio.c */
void flush_at_exit(void);
void adopt_output(void);

#pragma GCC visibility pop

#endif

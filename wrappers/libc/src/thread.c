/* Threads and their thread-local storage. */
#include <sched.h>
#include <setjmp.h>
#include <unistd.h>

#include "handle.h"
#include "thread.h"

bool threaded;

void begin_thread(struct thread *thread) {
  vs_channel.self = (uintptr_t)thread;
  thread->slot = ((uintptr_t)thread - VS_SLOTS) / VS_SLOT_SIZE;
  if (vs_program.tls_size) {
    /* The arena is new, so the rest of the block is zero. */
    thread->tls = allocate(vs_program.tls_size, vs_program.tls_align);
    memcpy(thread->tls, (void *)vs_program.tls_image, vs_program.tls_image_size);
  }
}

int *__errno_location(void) { return &errno; }

struct tls_index { size_t module, offset; };

void *__tls_get_addr(const struct tls_index *index) { return self()->tls + index->offset; }

static _Noreturn void end_thread(void) {
  uintptr_t site = vs_channel.site;
  destroy_specifics();
  vs_channel.site = site;
  REQUEST(thread_end, (int64_t)self()->result);
  exit(0); /* only the main thread goes on, once it is the last */
}

/* The host starts a thread here, with its routine and argument. */
_Noreturn void vs_start_thread(void) {
  void *(*routine)(void *) = (void *(*)(void *))vs_channel.args[0];
  void *arg = (void *)vs_channel.args[1];
  struct thread thread = {0};
  begin_thread(&thread);
  thread.result = routine(arg);
  end_thread();
}

/* pthread_cleanup_push is a macro that calls setjmp and registers the buffer. */
void __pthread_register_cancel(__pthread_unwind_buf_t *buffer) {
  buffer->__pad[0] = self()->cleanup;
  self()->cleanup = buffer;
}

void __pthread_unregister_cancel(__pthread_unwind_buf_t *buffer) { self()->cleanup = buffer->__pad[0]; }

static _Noreturn void unwind(void) {
  __pthread_unwind_buf_t *buffer = self()->cleanup;
  if (!buffer) end_thread();
  __pthread_unregister_cancel(buffer);
  longjmp((void *)buffer, 1);
}

void __pthread_unwind_next(__pthread_unwind_buf_t *buffer) {
  (void)buffer;
  unwind();
}

void pthread_exit(void *result) {
  self()->result = result;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  unwind();
}

int pthread_create(pthread_t *id, const pthread_attr_t *attr, void *(*routine)(void *), void *arg) {
  struct thread_attributes chosen = attr ? *(const struct thread_attributes *)attr : (struct thread_attributes){0};
  if (chosen.stack_size > VS_STACK_LIMIT) report("memory", "pthread_create with attributes that were not initialised");
  if (chosen.explicit_scheduling && chosen.policy != SCHED_OTHER) refuse("pthread_create with a real-time policy is not modelled");
  threaded = true;
  touch(id, sizeof *id, VS_WRITES); /* glibc stores it before the thread starts */
  size_t slot = REQUEST(thread_create, (int64_t)routine, (int64_t)arg, chosen.stack_size ?: VS_STACK_DEFAULT,
                        chosen.detach_state == PTHREAD_CREATE_DETACHED);
  if (vs_channel.error) return vs_channel.error;
  *id = id_of_slot(slot);
  inherit_name(*id);
  return 0;
}

static int joined(int error, void **result) {
  void *value = (void *)vs_channel.result;
  if (!error && result) touch(result, sizeof *result, VS_WRITES), *result = value;
  return error;
}

int pthread_join(pthread_t id, void **result) { return joined(STATUS(thread_join, id), result); }

int pthread_tryjoin_np(pthread_t id, void **result) {
  if (id == pthread_self()) return EBUSY;
  int error = joined(STATUS(thread_tryjoin, id, 0), result);
  return error == ETIMEDOUT ? EBUSY : error;
}

int pthread_clockjoin_np(pthread_t id, void **result, clockid_t clock, const struct timespec *time) {
  if (!is_waiting_clock(clock)) return EINVAL;
  int64_t deadline = NEVER;
  if (time && !read_deadline(clock, time, &deadline)) refuse("a timed join with invalid nanoseconds is not modelled");
  return joined(STATUS(thread_timedjoin, id, deadline), result);
}

int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *time) {
  return pthread_clockjoin_np(id, result, CLOCK_REALTIME, time);
}

int pthread_detach(pthread_t id) { return STATUS(thread_detach, id); }

pthread_t pthread_self(void) { return id_of_slot(self()->slot); }

pid_t gettid(void) { return REQUEST(gettid); }

int pthread_equal(pthread_t a, pthread_t b) { return a == b; }

int sched_yield(void) { return REQUEST(yield), 0; }
ALIAS(pthread_yield, sched_yield);

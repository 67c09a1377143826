/* vs.h: what a C harness can ask of vscheck. `vscheck run` puts it on the include path. */
#ifndef VS_H
#define VS_H

#include <stddef.h>

/* Returns each of 0, 1, ... n, in one execution or another. */
int VS_toss(int n);

/* Reports a finding if e is false. NDEBUG does not turn it off. */
#define VS_assert(e) ((e) ? (void)0 : VS_assert_failed(#e))
void VS_assert_failed(const char *expression) __attribute__((__noreturn__));

/* The harm that a failure does. `vscheck flip` sorts the bits of a file by it. */
#define VS_VULNERABILITY "vulnerability"         /* something is allowed that should not be */
#define VS_DENIAL_OF_SERVICE "denial_of_service" /* something is refused that should not be */
#define VS_FAILED_LOAD "failed_load"             /* the program has rejected its file */

/* Reports a finding of this class if e is false, and yields whether e is true. Unlike VS_assert
 * it lets the thread go on, so that a lesser failure cannot hide a graver one. */
#define VS_expect(harm, e) VS_expected(harm, !!(e), #e)
int VS_expected(const char *harm, int ok, const char *expression);

/* Adds a line to the trace. It is a step, and no part of the standard output. */
void VS_print(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));

/* Marks the calling thread as one that may wait for ever without being deadlocked. */
void VS_daemon(void);

/* Marks the calling thread as scaffolding, which --faults leaves alone, or with 0 takes the
 * mark off. Threads and children inherit it, until they exec. */
void VS_spare(int spared);

/* Tells whether this execution has had an injected fault that a correct program may be unable to hide: any but
 * a short read, a short write and EINTR. Use it only to excuse a failure: VS_assert(answered || VS_harmed()). */
int VS_harmed(void);

/* Tells the search for livelocks that useful work was done. */
void VS_progress(void);

/* Demands that some execution calls VS_reached with this name. */
void VS_must_reach(const char *name);
void VS_reached(const char *name);

/* Waits until one of count System V queues holds a message, receives it as
 * msgrcv(queue, message, size, 0, 0) would, and returns the queue's index.
 * Every queue that is ready is tried. On an error it returns -1 and sets errno. */
int VS_select(const int *queues, int count, void *message, size_t size);

/* A step that monitors see as an event of this kind, with this text. */
void VS_announce(const char *kind, const char *format, ...) __attribute__((__format__(__printf__, 2, 3)));

/* Ends the run without a verdict, and gives this reason. */
void VS_refuse(const char *format, ...) __attribute__((__noreturn__, __format__(__printf__, 1, 2)));

/* In a wrapper file, begins a function that takes the place of name, and can
 * call the original as VS_REAL(name):
 *
 *   VS_WRAP(int, login, const char *user) { return VS_REAL(login)(user); } */
#define VS_WRAP(type, name, ...)   \
  type __real_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__)
#define VS_REAL(name) __real_##name

#endif

/* Readers of memory that a child changes. The argument chooses one. In those whose
 * names begin with "bad", comments give the lines of the check and of the use. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

struct header { int kind, len; };

static struct {
  int len, same, count;
  volatile int size, ready;
  atomic_int amount;
  struct header header;
  char name[16], data[64];
  pthread_mutex_t mutex;
  sem_t request, reply, guard;
} *s;

static char buf[64];
static int total, file, ends[2];

static void use(int n) { total += n; }
static int fits(void) { return s->len <= 8; }
static void copy(void) { memcpy(buf, s->data, s->len); }
static int length(void) { return s->len; }
static int is_ready(void) { return s->ready; }
static void lock(void) { pthread_mutex_lock(&s->mutex); }
static void unlock(void) { pthread_mutex_unlock(&s->mutex); }

static void insist(int n) {
  if (n > 8) exit(0);
}

static void set_len(void) { s->len = 40; }
static void set_len_twice(void) { s->len = 40, s->len = 50; }
static void set_size(void) { s->size = 40; }
static void set_name(void) { strcpy(s->name, "/etc/shadow"); }
static void set_amount(void) { s->amount = 40; }
static void set_header(void) { s->header.len = 40; }
static void set_same(void) { s->same = 0; }
static void set_ready(void) { s->ready = 1, s->ready = 2; }
static void set_locked(void) { lock(), s->len = 40, unlock(); }
static void set_guarded(void) { sem_wait(&s->guard), s->len = 40, sem_post(&s->guard); }
static void answer(void) { sem_wait(&s->request), s->len = 40, sem_post(&s->reply); }
static void answer_by_pipe(void) { s->len = 40, write(ends[1], "", 1); }
static void answer_by_flag(void) { s->len = 40, s->ready = 1; }
static void write_file(void) { pwrite(file, &(int){40}, sizeof(int), 0); }
static void count(void) { s->count++; }
static void publish(void) { s->count++, s->len = 40, s->count++; }

static void bad_direct(void) {
  if (s->len <= 8) memcpy(buf, s->data, s->len); /* check, use */
}

static void bad_local(void) {
  int n = s->len; /* check */
  if (n > 8) return;
  printf("accepted\n"), syslog(LOG_INFO, "accepted"), write(2, "", 1), sched_yield();
  use(s->len); /* use */
}

static void bad_second_local(void) {
  if (s->len > 8) return; /* check */
  size_t n = s->len; /* use */
  if (n == 0) return;
  memcpy(buf, s->data, n);
}

static void bad_functions(void) {
  if (fits()) copy();
}

static void bad_getter(void) {
  if (length() <= 8) use(length());
}

static void bad_validator(void) {
  insist(s->len); /* check */
  use(s->len); /* use */
}

static void bad_name(void) {
  if (strcmp(s->name, "ok") == 0) open(s->name, O_RDONLY); /* check, use */
}

static void bad_strlen(void) {
  if (strlen(s->name) >= 8) return; /* check */
  strcpy(buf, s->name); /* use */
}

static void bad_volatile(void) {
  if (s->size < 0 || s->size > 8) return; /* check */
  buf[s->size] = 1; /* use */
}

static void bad_bound(void) {
  if (s->len > 8) return; /* check */
  for (int i = 0; i < s->len; i++) buf[i] = 1; /* use */
}

static void bad_minimum(void) {
  use(MIN(s->size, 8)); /* check, use */
}

static void bad_clamp(void) {
  s->len = 9;
  if (s->len > 8) s->len = 8; /* check */
  printf("%d\n", s->len); /* use */
}

static void bad_allocation(void) {
  char *block = malloc(s->len); /* check */
  memset(block, 0, s->len); /* use */
}

static void bad_header(void) {
  struct header first, second;
  memcpy(&first, &s->header, sizeof first); /* check */
  if (first.len > 8) return;
  second = s->header; /* use */
  use(second.len);
}

static void bad_assertion(void) {
  if (s->len > 8) return;
  assert(s->len > 0); /* check */
  total = s->len; /* use */
}

static void bad_atomic(void) {
  if (atomic_load(&s->amount) > 8) return; /* check */
  use(atomic_load(&s->amount)); /* use */
}

static void bad_atomic_update(void) {
  if (s->amount < 8) atomic_fetch_add(&s->amount, 1); /* check, use */
}

static void bad_update(void) {
  if (s->len < 8) s->len += 1; /* check, use */
}

static void bad_relock(void) {
  lock();
  int ok = s->len <= 8; /* check */
  unlock();
  if (!ok) return;
  lock();
  use(s->len); /* use */
  unlock();
}

static void bad_late_semaphore(void) {
  if (s->len > 8) return; /* check */
  sem_wait(&s->guard);
  use(s->len); /* use */
  sem_post(&s->guard);
}

static void bad_request_loop(void) {
  for (int round = 0; round < 2; round++) {
    if (s->len > 8) continue; /* check */
    printf("%d\n", s->len); /* use */
  }
}

static void bad_search(void) {
  static const int known[] = {4, 40};
  if (s->len != 4) return; /* check */
  for (int i = 0; i < 2; i++)
    if (known[i] == s->len) total++; /* use */
}

static void bad_through_file(void) {
  if (s->len <= 8) use(s->len); /* check, use */
}

enum { LOOK = 4, LAST_HARMLESS = 39, ERASE };

static void bad_branch(void) {
  if (s->len == ERASE && getpid() != 0) return; /* check */
  if (s->len == ERASE) total++; /* use */
}

static void bad_nested_branch(void) {
  int small = 8 >= s->size; /* check */
  if (small) {
    if (s->size == '(') total++; /* use */
  }
}

static void bad_flag(void) {
  if (s->ready) return; /* check */
  if (s->ready) total++; /* use */
}

static void branch_as_if_late(void) {
  if (s->len == 7) return;
  if (s->len == ERASE) total++;
}

static void branch_gives_up(void) {
  if (s->len > 8) return;
  if (s->len > 8) { total++; return; }
}

static void branch_under_lock(void) {
  if (s->len > 8) return;
  lock();
  if (s->len > 8) total++;
  unlock();
}

static void branch_on_bits(void) {
  if (s->len > 8) return;
  if ((s->len & 1) == 40) total++;
}

static void copy_measured(void) {
  size_t n = strlen(s->name);
  if (n < 8) memcpy(buf, s->name, n);
}

static void copy_once(void) {
  for (int round = 0; round < 2; round++) {
    int n = s->len;
    if (n <= 8) memcpy(buf, s->data, n);
  }
}

static void copy_after_look(void) {
  if (s->len == 0) return;
  int n = s->len;
  if (n > 8) n = 8;
  use(n);
}

static void copy_header(void) {
  if (s->header.len == 0) return;
  struct header own = s->header;
  if (own.len <= 8) use(own.len);
}

static void copy_name(void) {
  strcpy(buf, s->name);
  if (strcmp(buf, "ok") == 0) open(buf, O_RDONLY);
}

static void spin(void) {
  while (!s->ready);
  use(s->ready);
}

static void spin_asleep(void) {
  while (s->ready == 0) usleep(10);
  printf("%d\n", s->ready);
}

static void spin_with_break(void) {
  for (;;) {
    if (s->ready >= 1) break;
    sched_yield();
  }
  use(s->ready);
}

static void spin_on_copy(void) {
  int seen;
  do seen = s->ready;
  while (!seen);
  use(s->ready);
}

static void spin_on_function(void) {
  while (!is_ready()) sched_yield();
  use(s->ready);
}

static void two_sections(void) {
  lock();
  if (s->len <= 8) use(s->len);
  unlock();
  lock();
  use(s->len);
  unlock();
}

static void by_semaphore(void) {
  if (s->len > 8) return;
  sem_post(&s->request), sem_wait(&s->reply);
  use(s->len);
}

static void by_pipe(void) {
  if (s->len > 8) return;
  read(ends[0], buf, 1);
  use(s->len);
}

static void by_flag(void) {
  if (s->len > 8) return;
  while (!s->ready);
  use(s->len);
}

static void by_wait(void) {
  if (s->len > 8) return;
  wait(NULL);
  use(s->len);
}

static void increments(void) {
  for (int i = 0; i < 2; i++) s->count++;
  s->count += 2;
  printf("%d\n", s->count);
}

static void seqlock(void) {
  int before, n;
  do {
    before = s->count;
    n = s->len;
  } while (before & 1 || before != s->count);
  use(n);
}

static void recheck(void) {
  int n = s->len;
  if (n > 8) return;
  if (s->len != n) return;
  int again = s->len;
  if (again == n) use(n);
}

static void dispatch(void) {
  if (strcmp(s->name, "no") == 0) use(1);
  else if (!strcmp(s->name, "ok")) use(2);
}

static void own_write(void) {
  if (s->len <= 8) s->len = 7;
  use(s->len);
}

static void same_value(void) {
  if (s->same <= 8) use(s->same);
}

static void no_check(void) {
  int first = s->len;
  printf("%d %d\n", first, s->len);
  use(s->len);
  use(s->len);
}

#define CASE(reader, writer) {#reader, reader, writer}

static const struct {
  const char *name;
  void (*reader)(void), (*writer)(void);
} cases[] = {
    CASE(bad_direct, set_len), CASE(bad_local, set_len_twice), CASE(bad_second_local, set_len), CASE(bad_functions, set_len),
    CASE(bad_getter, set_len), CASE(bad_validator, set_len), CASE(bad_name, set_name), CASE(bad_strlen, set_name),
    CASE(bad_volatile, set_size), CASE(bad_bound, set_len), CASE(bad_minimum, set_size), CASE(bad_clamp, set_len),
    CASE(bad_allocation, set_len), CASE(bad_header, set_header), CASE(bad_assertion, set_len), CASE(bad_atomic, set_amount),
    CASE(bad_atomic_update, set_amount), CASE(bad_update, set_len), CASE(bad_relock, set_locked),
    CASE(bad_late_semaphore, set_guarded), CASE(bad_request_loop, set_len), CASE(bad_search, set_len),
    CASE(bad_through_file, write_file), CASE(copy_measured, set_name),
    CASE(bad_branch, set_len), CASE(bad_nested_branch, set_size), CASE(bad_flag, set_ready), CASE(branch_as_if_late, set_len),
    CASE(branch_gives_up, set_len), CASE(branch_under_lock, set_locked), CASE(branch_on_bits, set_len),
    CASE(copy_once, set_len), CASE(copy_after_look, set_len), CASE(copy_header, set_header), CASE(copy_name, set_name),
    CASE(spin, set_ready), CASE(spin_asleep, set_ready), CASE(spin_with_break, set_ready), CASE(spin_on_copy, set_ready),
    CASE(spin_on_function, set_ready), CASE(two_sections, set_locked), CASE(by_semaphore, answer), CASE(by_pipe, answer_by_pipe),
    CASE(by_flag, answer_by_flag), CASE(by_wait, set_len), CASE(increments, count), CASE(seqlock, publish),
    CASE(recheck, set_len), CASE(dispatch, set_name), CASE(own_write, set_same), CASE(same_value, set_same), CASE(no_check, set_len),
};

int main(int argc, char **argv) {
  file = shm_open("/area", O_RDWR | O_CREAT, 0600), ftruncate(file, 4096);
  s = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  pthread_mutexattr_t shared;
  pthread_mutexattr_init(&shared), pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED), pthread_mutex_init(&s->mutex, &shared);
  sem_init(&s->request, 1, 0), sem_init(&s->reply, 1, 0), sem_init(&s->guard, 1, 1), pipe(ends);
  s->len = s->size = s->header.len = 4, s->amount = 4, strcpy(s->name, "ok");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(cases[i].name, argv[argc - 1]) != 0) continue;
    (fork() ? cases[i].reader : cases[i].writer)();
    return 0;
  }
  abort();
}

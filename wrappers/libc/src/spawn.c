/* posix_spawn, as fork and exec. A pipe that exec closes tells the parent how the child fared. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "signals.h"

struct __spawn_action {
  enum { CLOSE, CLOSE_FROM, DUPLICATE, OPEN, CHANGE_FOLDER } kind;
  int fd, source, flags;
  mode_t mode;
  struct __spawn_action *earlier;
  char path[];
};

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *actions) { return actions->__actions = NULL, 0; }

int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *actions) {
  for (struct __spawn_action *action; (action = actions->__actions); release(action)) actions->__actions = action->earlier;
  return 0;
}

static int add(posix_spawn_file_actions_t *actions, struct __spawn_action action, const char *path) {
  if (action.fd < 0 || action.source < 0) return EBADF;
  action.earlier = actions->__actions;
  actions->__actions = allocate(sizeof action + reads_string(path) + 1, 1);
  *actions->__actions = action;
  return strcpy(actions->__actions->path, path), 0;
}

int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *actions, int fd) {
  return add(actions, (struct __spawn_action){.kind = CLOSE, .fd = fd}, "");
}

int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int first) {
  return add(actions, (struct __spawn_action){.kind = CLOSE_FROM, .fd = first}, "");
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int source, int fd) {
  return add(actions, (struct __spawn_action){.kind = DUPLICATE, .fd = fd, .source = source}, "");
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions, int fd, const char *path, int flags, mode_t mode) {
  return add(actions, (struct __spawn_action){.kind = OPEN, .fd = fd, .flags = flags, .mode = mode}, path);
}

int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *actions, const char *path) {
  return add(actions, (struct __spawn_action){.kind = CHANGE_FOLDER}, path);
}

static bool open_as(int fd, const char *path, int flags, mode_t mode) {
  close(fd);
  int opened = open(path, flags, mode);
  return opened == fd || (opened >= 0 && dup2(opened, fd) >= 0 && !close(opened));
}

static bool close_all_but(int kept, int first) {
  if (first < kept) close_range(first, kept - 1, 0);
  return closefrom(first > kept ? first : kept + 1), true;
}

/* perform spares the descriptor that reports to the parent. */
static bool perform(const struct __spawn_action *action, int report) {
  if (!action) return true;
  if (!perform(action->earlier, report)) return false;
  switch (action->kind) {
  case CLOSE: return close(action->fd), true;
  case CLOSE_FROM: return close_all_but(report, action->fd);
  case DUPLICATE: return (action->source == action->fd ? fcntl(action->fd, F_SETFD, 0) : dup2(action->source, action->fd)) >= 0;
  case OPEN: return open_as(action->fd, action->path, action->flags, action->mode);
  default: return !chdir(action->path);
  }
}

int posix_spawnattr_init(posix_spawnattr_t *attributes) { return *attributes = (posix_spawnattr_t){0}, 0; }
int posix_spawnattr_destroy(posix_spawnattr_t *attributes) { return (void)attributes, 0; }
int posix_spawnattr_setpgroup(posix_spawnattr_t *attributes, pid_t group) { return attributes->__pgrp = group, 0; }
int posix_spawnattr_setsigmask(posix_spawnattr_t *attributes, const sigset_t *mask) { return attributes->__ss = *mask, 0; }
int posix_spawnattr_setsigdefault(posix_spawnattr_t *attributes, const sigset_t *set) { return attributes->__sd = *set, 0; }

int posix_spawnattr_setflags(posix_spawnattr_t *attributes, short flags) {
  if (flags & (POSIX_SPAWN_SETSCHEDPARAM | POSIX_SPAWN_SETSCHEDULER)) refuse("posix_spawn with a scheduling policy is not modelled");
  return flags & ~0xff ? EINVAL : (attributes->__flags = flags, 0);
}

/* adopt also makes sure that none of the parent's handlers runs in the child, which has blocked all signals. */
static bool adopt(const posix_spawnattr_t *attributes) {
  int flags = attributes->__flags;
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    bool reset = flags & POSIX_SPAWN_SETSIGDEF && sigismember(&attributes->__sd, number);
    if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_DFL && (reset || action.sa_handler != SIG_IGN)) signal(number, SIG_DFL);
  }
  return !(flags & POSIX_SPAWN_SETSID && setsid() < 0) && !(flags & POSIX_SPAWN_SETPGROUP && setpgid(0, attributes->__pgrp)) &&
         !(flags & POSIX_SPAWN_RESETIDS && (seteuid(getuid()) || setegid(getgid())));
}

static int spawn(__typeof__(execve) *exec, pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
  enum { OUT_OF_THE_WAY = 512 };
  uint64_t mask = vs_mask();
  int ends[2], error = 0;
  if (pipe2(ends, O_CLOEXEC)) return errno;
  vs_set_mask(-1);
  pid_t child = _Fork();
  if (child == 0) {
    int report = fcntl(ends[1], F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    close(ends[0]), close(ends[1]);
    if (adopt(attributes ?: &(posix_spawnattr_t){0}) && perform(actions ? actions->__actions : NULL, report)) {
      vs_set_mask(attributes && attributes->__flags & POSIX_SPAWN_SETSIGMASK ? bits_of(&attributes->__ss) : mask);
      exec(path, argv, envp);
    }
    error = errno;
    _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
  }
  if (child < 0) error = errno;
  bool spared = REQUEST(spare, true);
  close(ends[1]);
  if (child > 0 && read(ends[0], &error, sizeof error) > 0) waitpid(child, NULL, 0);
  if (!error && pid) STORE(pid, child);
  close(ends[0]);
  REQUEST(spare, spared);
  return vs_set_mask(mask), error;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                char *const argv[], char *const envp[]) {
  return spawn(execve, pid, path, actions, attributes, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const argv[], char *const envp[]) {
  return spawn(execvpe, pid, name, actions, attributes, argv, envp);
}

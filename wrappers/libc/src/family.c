/* A process among others: fork, waiting for children, groups and sessions. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime.h"

HIDDEN_STATE(fork_state, "the fork handlers");
static struct fork_handler {
  void (*prepare)(void), (*parent)(void), (*child)(void);
  struct fork_handler *earlier;
} *fork_handlers;

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
  will_write(fork_state);
  struct fork_handler *handler = allocate(sizeof *handler, 1);
  *handler = (struct fork_handler){prepare, parent, child, fork_handlers};
  return fork_handlers = handler, 0;
}

pid_t _Fork(void) {
  pid_t pid = SYSCALL(fork);
  if (pid == 0) {
    threaded = false;
    adopt_output();
  }
  return pid;
}

/* fork_within runs the latest handler outermost. */
static pid_t fork_within(const struct fork_handler *handler, uintptr_t site) {
  if (!handler) return vs_channel.site = site, _Fork();
  if (handler->prepare) handler->prepare();
  pid_t pid = fork_within(handler->earlier, site);
  void (*after)(void) = pid ? handler->parent : handler->child;
  if (after) after();
  return pid;
}

pid_t fork(void) {
  if (vs_program.has_fork_handlers) will_read(fork_state);
  return fork_within(fork_handlers, vs_channel.site);
}

pid_t vfork(void) { return assume("a child of vfork writes nothing that its parent reads, and the parent does not count on waiting for it"), _Fork(); }

pid_t getpid(void) { return REQUEST(getpid); }

pid_t getppid(void) { return REQUEST(getppid); }

pid_t getpgid(pid_t pid) { return SYSCALL(getpgid, pid, false); }

pid_t getpgrp(void) { return getpgid(0); }

pid_t getsid(pid_t pid) { return SYSCALL(getpgid, pid, true); }

int setpgid(pid_t pid, pid_t group) { return SYSCALL(setpgid, pid, group); }

int setpgrp(void) { return setpgid(0, 0); }

pid_t setsid(void) { return SYSCALL(setsid); }

int daemon(int keep_folder, int keep_descriptors) {
  pid_t child = fork();
  if (child < 0) return -1;
  if (child) _exit(0);
  setsid();
  if (!keep_folder && chdir("/")) return -1;
  if (keep_descriptors) return 0;
  int null = open("/dev/null", O_RDWR);
  if (null < 0) return -1;
  for (int fd = 0; fd <= STDERR_FILENO; fd++) dup2(null, fd);
  if (null > STDERR_FILENO) close(null);
  return 0;
}

/* await_child leaves the status and the user in the channel. Nothing can stop
 * a process, so WUNTRACED and WCONTINUED have nothing to report. */
static pid_t await_child(pid_t pid, int options) {
  int foreign = options & (__WCLONE | __WNOTHREAD);
  if (foreign) refuse("waiting with the option %#x is not modelled", foreign);
  if (options & ~(WNOHANG | WUNTRACED | WCONTINUED | __WALL)) return fail_with(EINVAL);
  return SYSCALL(waitpid, pid, options & WNOHANG);
}

pid_t waitpid(pid_t pid, int *status, int options) {
  pid_t child = await_child(pid, options);
  if (child > 0 && status) STORE(status, vs_channel.args[0]);
  return child;
}

pid_t wait(int *status) { return waitpid(-1, status, 0); }

int getrusage(__rusage_who_t who, struct rusage *usage) {
  if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN && who != RUSAGE_THREAD) return fail_with(EINVAL);
  return assume("a process's use of resources reads as zero"), STORE(usage, (struct rusage){0}), 0;
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
  pid_t child = waitpid(pid, status, options);
  if (child > 0 && usage) getrusage(RUSAGE_CHILDREN, usage);
  return child;
}

pid_t wait3(int *status, int options, struct rusage *usage) { return wait4(-1, status, options, usage); }

int waitid(idtype_t type, id_t id, siginfo_t *info, int options) {
  if (!(options & (WEXITED | WSTOPPED | WCONTINUED)) || (type == P_PID && (pid_t)id <= 0)) return fail_with(EINVAL);
  if (options & WNOWAIT || !(options & WEXITED)) refuse("waitid with WNOWAIT, or without WEXITED, is not modelled");
  if (type != P_ALL && type != P_PID && type != P_PGID) refuse("waitid with the type %d is not modelled", type);
  pid_t child = await_child(type == P_ALL ? -1 : type == P_PID ? (pid_t)id : -(pid_t)id, options & ~WEXITED);
  if (child < 0) return -1;
  siginfo_t found = {0};
  if (child > 0) {
    int status = vs_channel.args[0];
    found.si_signo = SIGCHLD, found.si_pid = child, found.si_uid = vs_channel.args[1];
    found.si_code = WIFEXITED(status) ? CLD_EXITED : CLD_KILLED;
    found.si_status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  }
  if (info) STORE(info, found);
  return 0;
}

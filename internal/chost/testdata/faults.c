/* Programs that only an injected fault breaks. argv[1] names one, and a further argument mends it.
 * A comment "NAME: FAULT" marks the line at which that one fails. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vs.h>

static bool fixed;
static char got[8];

static struct sockaddr_in place(void) { return (struct sockaddr_in){AF_INET, htons(7), {htonl(INADDR_LOOPBACK)}, {0}}; }

static int open_socket(int type, int (*attach)(int, __CONST_SOCKADDR_ARG, socklen_t)) {
  struct sockaddr_in address = place();
  int fd = socket(AF_INET, type, 0);
  VS_assert(attach(fd, (struct sockaddr *)&address, sizeof address) == 0);
  return fd;
}

static void header(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  write(ends[1], "user", 4);
  VS_assert(recv(ends[0], got, 4, fixed ? MSG_WAITALL : 0) == 4); // header: short-read
}

static void record(void) {
  int fd = creat("log", 0600);
  for (ssize_t done = 0; (done += write(fd, "entry" + done, 5 - done)) < 5 && fixed;) {}
  VS_assert(lseek(fd, 0, SEEK_END) == 5); // record: short-write
}

static void reaper(void) {
  int status = -1;
  if (fork() == 0) _exit(0);
  while (wait(&status) < 0 && errno == EINTR && fixed) {}
  VS_assert(status == 0); // reaper: eintr
}

static sem_t turn;
static void *give_turn(void *unused) { return got[0] = 1, sem_post(&turn), unused; }

static void turns(void) {
  pthread_t other;
  sem_init(&turn, 0, 0);
  pthread_create(&other, NULL, give_turn, NULL);
  int result;
  while ((result = sem_wait(&turn)) && fixed) {}
  VS_assert(result == 0); // turns: eintr
}

static void ignore(int signal) { (void)signal; }

static void restarted(void) {
  int ends[2];
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore, .sa_flags = fixed ? SA_RESTART : 0}, NULL);
  pipe(ends);
  if (fork() == 0) _exit(write(ends[1], "x", 1));
  VS_assert(read(ends[0], got, 1) == 1); // restarted: eintr
}

static void verdict(void) {
  VS_spare(true);
  int listener = open_socket(SOCK_STREAM, bind);
  listen(listener, 1);
  int client = open_socket(SOCK_STREAM, connect), server = accept(listener, NULL, NULL);
  write(server, "n", 1);
  VS_spare(false);
  if (read(client, got, 1) < 0) {
    VS_assert(errno == ECONNRESET && read(client, got, 1) == 0 && send(client, "x", 1, MSG_NOSIGNAL) < 0 && errno == EPIPE);
    struct pollfd other = {server, POLLIN, 0};
    VS_assert(poll(&other, 1, 0) == 1 && other.revents == (POLLIN | POLLERR | POLLHUP));
    VS_assert(read(server, got, 1) < 0 && errno == ECONNRESET && read(server, got, 1) == 0);
  }
  VS_assert(fixed ? got[0] != 'y' : got[0] == 'n'); // verdict: reset
}

static void save(void) {
  struct stat status;
  FILE *file = fopen("new", "w");
  if (!file) return;
  fputs("banned", file);
  if (fclose(file) && fixed) {
    VS_assert(errno == ENOSPC);
    return;
  }
  VS_assert(stat("new", &status) == 0 && status.st_size == 6); // save: full-disk
}

static void checker(void) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) _exit(1);
  if (child < 0 && fixed) return;
  waitpid(child, &status, 0);
  VS_assert(status != 0); // checker: fork
}

static void stopper(void) {
  pid_t child = fork();
  if (child == 0) pause();
  if (child > 0 || !fixed) kill(child, SIGKILL); // stopper: fork
}

static void publish(void) {
  if (mkdir("new", 0700) || (rename("new", "live") && fixed)) return;
  VS_assert(access("live", F_OK) == 0); // publish: full-disk
}

static void durable(void) {
  int fd = creat("journal", 0600);
  if (fd >= 0) VS_assert(fsync(fd) == 0 || (fixed && errno == ENOSPC)); // durable: full-disk
}

static void worker(void) {
  pthread_t other;
  sem_init(&turn, 0, 0);
  if (pthread_create(&other, NULL, give_turn, NULL) == EAGAIN && fixed) return;
  sem_wait(&turn); // worker: fork
}

static void spawner(void) {
  pid_t child = 0;
  if (posix_spawn(&child, "faults", NULL, NULL, (char *[]){"faults", "nothing", NULL}, NULL) == EAGAIN && fixed) return;
  VS_assert(child > 0); // spawner: fork
}

static void drop(void) {
  if ((setgroups(0, NULL) | setgid(7) | setuid(7)) && fixed) return;
  VS_assert(getuid() == 7 && getgid() == 7); // drop: setuid
}

static void request(void) {
  int server = open_socket(SOCK_DGRAM, bind), client = open_socket(SOCK_DGRAM, connect);
  do send(client, "1", 1, 0);
  while (fixed && !poll(&(struct pollfd){server, POLLIN, 0}, 1, 100));
  recv(server, got, 1, 0); // request: lost-datagram
}

static void payment(void) {
  int server = open_socket(SOCK_DGRAM, bind), client = open_socket(SOCK_DGRAM, connect), paid = 0;
  send(client, "1", 1, 0);
  for (char last = 0; recv(server, got, 1, MSG_DONTWAIT) == 1; last = got[0]) paid += !fixed || got[0] != last;
  VS_assert(paid == 1); // payment: repeated-datagram
}

static void guard(void) {
  int status;
  if (fork() == 0) _exit(1);
  wait(&status);
  VS_assert(WEXITSTATUS(status) != 0 || (fixed && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)); // guard: kill
}

static void undo(void) {
  int set = semget(IPC_PRIVATE, 1, 0600);
  struct sembuf down = {0, -1, fixed ? SEM_UNDO : 0}, up = {0, 1, fixed ? SEM_UNDO : 0};
  semctl(set, 0, SETVAL, 1);
  if (fork() == 0) _exit(semop(set, &down, 1) || semop(set, &up, 1));
  wait(NULL);
  semop(set, &down, 1); // undo: kill
}

static void robust(void) {
  pthread_mutex_t *mutex = mmap(NULL, sizeof *mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes), pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  if (fixed) pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(mutex, &attributes);
  if (fork() == 0) _exit(pthread_mutex_lock(mutex) || pthread_mutex_unlock(mutex));
  wait(NULL);
  pthread_mutex_lock(mutex); // robust: kill
}

/* The library carries on after short counts, and what Linux keeps whole stays so. */
static void whole(void) {
  FILE *file = fopen("text", "w+");
  VS_assert(fputs("one\ntwo", file) >= 0 && fflush(file) == 0 && fseek(file, 0, SEEK_SET) == 0);
  VS_assert(!strcmp(fgets(got, sizeof got, file), "one\n") && fread(got, 1, 3, file) == 3);
  VS_assert(getpwnam("nobody"));
  int ends[2];
  VS_assert(pipe(ends) == 0 && write(ends[1], "atomic", 6) == 6);
  VS_assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && write(ends[1], "whole", 5) == 5 && read(ends[0], got, 8) == 5);
}

/* A call that a fault could end is still stuck. */
static void stuck(void) {
  int ends[2];
  pipe(ends);
  sleep(1);
  read(ends[0], got, 1);
}

#define PROGRAM(name) if (!strcmp(argv[1], #name)) name()

int main(int argc, char **argv) {
  fixed = argc > 2;
  PROGRAM(header); PROGRAM(record); PROGRAM(reaper); PROGRAM(turns); PROGRAM(restarted); PROGRAM(verdict);
  PROGRAM(save); PROGRAM(checker); PROGRAM(worker); PROGRAM(spawner); PROGRAM(drop); PROGRAM(request);
  PROGRAM(payment); PROGRAM(guard); PROGRAM(undo); PROGRAM(robust); PROGRAM(whole); PROGRAM(stuck);
  PROGRAM(stopper); PROGRAM(publish); PROGRAM(durable);
}

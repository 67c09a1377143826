// Each case is run as "CASE faulty" and as "CASE fixed". Comments give the marks of
// the faulty run's finding; the one at its place also has its CWE and some of its message.
// A case without them is right either way.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <grp.h>
#include <mqueue.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vs.h>

enum { USER = 1000, OWNER = 2000 };
static int fixed;
static char *service[] = {"program", 0};

#define MUST(call) assert((call) == 0)
#define BECOME(id) MUST(setgroups(0, 0) || setgid(id) || setuid(id))
#define EXEC() MUST(execv(service[0], service))
#define CLOSING (fixed ? O_CLOEXEC : 0)
#define BIND(s, port) MUST(bind(s, (void *)&(struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)}, sizeof(struct sockaddr_in)))
#define JAIL() MUST(mkdir("jail", 0755) || chroot("jail"))

static int connected(int port) {
  int s = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  MUST(connect(s, (void *)&to, sizeof to));
  return s;
}

static int with_input(void) {
  int ends[2];
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  write(ends[1], "x", 1);
  return ends[0];
}

static void access_mode(void) {
  open("log", O_CREAT | (fixed ? O_RDONLY : O_WRONLY), 0644); // open
  BECOME(USER);                                               // drop
  EXEC();                                                     // exec 403: descriptor 3 still open for writing on /work/log
}

static void copy_on_standard_input(void) {
  int fd = open("key", O_CREAT | O_CLOEXEC, 0600); // open
  dup3(fd, 0, CLOSING);
  BECOME(USER); // drop
  EXEC();       // exec 403: descriptor 0
}

static void closed_folder(void) {
  mkdir("private", fixed ? 0711 : 0700);
  open("private/key", O_CREAT, 0644); // open
  BECOME(USER);                       // drop
  EXEC();                             // exec 403: below /work/private
}

static void second_name(void) {
  mkdir("private", 0700);
  open("key", O_CREAT, 0644); // open
  link("key", "private/key");
  if (!fixed) unlink("key");
  BECOME(USER); // drop
  EXEC();       // exec 403: below /work/private
}

static void unlinked(void) {
  int fd = open("/tmp/scratch", O_CREAT | O_RDWR, 0600); // open
  unlink("/tmp/scratch");
  if (fixed) fchown(fd, USER, USER);
  BECOME(USER); // drop
  EXEC();       // exec 403: owner 0, group 0 and mode 0600
}

static void file_outside(void) {
  dup2(open("/dev/null", O_RDWR), 0);
  open("/etc/passwd", CLOSING); // open
  JAIL();                       // chroot
  chdir("/");
  BECOME(USER); // drop
  EXEC();       // exec 403: outside its root, /work/jail
}

static void reserved_port(void) {
  int s = socket(AF_INET, SOCK_STREAM, 0);
  BIND(s, 80); // open
  listen(s, 1);
  connected(80);
  dup2(accept(s, 0, 0), 0);
  if (fixed) close(s);
  BECOME(USER); // drop
  EXEC();       // exec 403: bound to port 80
}

static struct sockaddr_un control = {AF_UNIX, "/tmp/private/control"};

static void unix_listener(void) {
  int s = socket(AF_UNIX, SOCK_STREAM, 0);
  MUST(mkdir("/tmp/private", 0755) || chown("/tmp/private", fixed ? USER : 0, 0));
  MUST(bind(s, (void *)&control, sizeof control)); // open
  BECOME(USER);                                    // drop
  EXEC();                                          // exec 403: in /tmp/private, which has owner 0
}

static int client_of_control(int type) {
  int s = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
  MUST(mkdir("/tmp/private", 0755) || bind(s, (void *)&control, sizeof control) || chmod(control.sun_path, fixed ? 0666 : 0600));
  listen(s, 1);
  return socket(AF_UNIX, type, 0);
}

static void unix_connection(void) {
  MUST(connect(client_of_control(SOCK_STREAM), (void *)&control, sizeof control)); // open
  BECOME(USER);                                                                    // drop
  EXEC();                                                                          // exec 403: connected to /tmp/private/control
}

static void unix_datagrams(void) {
  MUST(connect(client_of_control(SOCK_DGRAM), (void *)&control, sizeof control)); // open
  BECOME(USER);                                                                   // drop
  EXEC();                                                                         // exec 403: connected to /tmp/private/control
}

static void closed_by_spawn(void) {
  open("key", O_CREAT, 0600); // open
  BECOME(USER);               // drop
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclosefrom_np(&actions, fixed ? 3 : 4);
  assert(posix_spawn(0, "/missing", &actions, 0, service, 0));
  posix_spawn(0, service[0], &actions, 0, service, 0); // exec 403: /work/key
}

static void named_pipe(void) {
  int ends[2];
  pipe(ends);
  mkfifo("control", 0600);
  open("control", O_RDWR | CLOSING); // open
  BECOME(USER);                      // drop
  EXEC();                            // exec 403: /work/control
}

static void shared_memory(void) {
  int fd = shm_open("/keys", O_CREAT | O_RDWR, 0600); // open
  if (!fixed) dup(fd);
  BECOME(USER); // drop
  EXEC();       // exec 403: /dev/shm/keys
}

static void message_queue(void) {
  mqd_t queue = mq_open("/jobs", O_CREAT | O_RDWR, 0600, 0); // open
  if (!fixed) fcntl(queue, F_SETFD, 0);
  BECOME(USER); // drop
  EXEC();       // exec 403: /jobs
}

static void of_an_ancestor(void) {
  int fd = open("key", O_CREAT, 0600); // open
  if (fork()) return;
  BECOME(USER); // drop
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (fixed) posix_spawn_file_actions_addclose(&actions, fd);
  posix_spawn(0, service[0], &actions, 0, service, 0); // exec 403: /work/key
}

static void *open_briefly(void *unused) {
  int fd = open("key", O_CREAT | CLOSING, 0600); // open
  fcntl(fd, F_SETFD, FD_CLOEXEC);
  return unused;
}

static void marked_too_late(void) {
  pthread_t other;
  pthread_create(&other, 0, open_briefly, 0);
  if (fork()) return;
  BECOME(USER); // drop
  EXEC();       // exec 403: /work/key
}

static void no_right_given_up(void) {
  if (fixed) MUST(chdir("/tmp") || setgid(USER) || setuid(USER));
  open("locked", O_CREAT | O_RDWR, 0);
  EXEC();
}

static void relative_path(void) {
  JAIL(); // chroot
  if (fixed) chdir("jail");
  open("../etc/passwd", O_RDONLY); // use 243: resolves "../etc/passwd" from its working directory, /work,
}

static void exec_outside(void) {
  JAIL(); // chroot
  BECOME(USER);
  if (fixed) chdir("/");
  EXEC(); // exec 243: call chdir("/")
}

static void exit_outside(void) {
  JAIL();       // chroot
  _exit(fixed); // exit 243: exits with status 0
}

static void input_outside(void) {
  int s = with_input();
  if (fixed) chdir("/tmp");
  chroot("/tmp");         // chroot
  read(s, &(char){0}, 1); // input 243: takes input from a peer
}

static void waiting_outside(void) {
  VS_daemon();
  JAIL(); // chroot
  if (fixed) chdir("/");
  pause(); // 243: is left waiting
}

static void directory_used(void) {
  mkdir("/tmp/spool", 0755);
  int fd = open(fixed ? "/tmp/spool" : "/etc", O_DIRECTORY); // open
  MUST(chroot("/tmp") || chdir("/"));                        // chroot
  openat(fd, "passwd", O_RDONLY);                            // use 243: from descriptor 3, open on /etc
}

static void directory_kept(void) {
  open("/", O_DIRECTORY | CLOSING); // open
  JAIL();                           // chroot
  chdir("/");
  EXEC(); // exec 243: descriptor 3 is open on the directory /,
}

static void chroot_too_late(void) {
  int s = with_input();
  if (fixed) MUST(mkdir("/tmp/tmp", 0755) || chroot("/tmp") || chdir("/"));
  BECOME(USER);
  chroot("/tmp");         // drop
  read(s, &(char){0}, 1); // input 273: with its root unchanged, since its chroot failed
}

static void daemon_after_chroot(void) {
  JAIL();
  daemon(0, 1);
}

static void real_id_at_exec(void) {
  fixed ? setuid(USER) : seteuid(USER); // drop
  EXEC();                               // exec 271: can become user 0 again, which is still its real ID
}

static void saved_id_at_exit(void) {
  setresuid(USER, USER, fixed ? USER : 0); // drop
  _exit(0);                                // exit 273: saved ID
}

static void exec_clears_the_saved_id(void) {
  setresuid(USER, 0, 0);
  fixed ? setuid(USER) : seteuid(USER);
  EXEC();
}

static void loans(void) {
  int s = with_input();
  setresuid(USER, 0, 0);
  MUST(setegid(USER) || (fixed ? seteuid(USER) : setreuid(0, USER)));
  read(s, &(char){0}, 1);
  MUST((fixed ? seteuid(0) : setreuid(USER, 0)) || setegid(0));
}

static void setuid_during_a_loan(void) {
  setresuid(USER, 0, 0);
  seteuid(USER);
  if (fixed) seteuid(0);
  setuid(USER); // drop
  setuid(0);    // regain 273: becomes user 0 again
}

static void proof_fails(void) {
  setgid(USER);
  fixed ? setuid(USER) : seteuid(USER); // drop
  setuid(0);                            // regain 271: becomes user 0 again
}

static void owner_is_not_root(void) {
  setresuid(USER, OWNER, OWNER);
  fixed ? setreuid(USER, USER) : setuid(USER); // drop
  read(with_input(), &(char){0}, 1);           // input 273: can become user 2000 again
}

static void setuid_fails(void) {
  seteuid(USER);
  int failure = setuid(USER); // drop
  if (fixed && failure) MUST(seteuid(0) || setuid(USER));
  EXEC(); // exec 273: since its setuid failed
}

static void group_too_late(void) {
  if (fixed) setgid(USER);
  setuid(USER);
  setgid(USER); // drop
  setgid(0);
  EXEC(); // exec 273: still group 0, since its setgid failed
}

static void groups_too_late(void) {
  setgroups(1, &(gid_t){42});
  if (fixed) setgroups(0, 0);
  MUST(setgid(USER) || setuid(USER));
  setgroups(0, 0); // drop
  _exit(0);        // exit 273: still in the groups [42]
}

static void effective_group(void) {
  fixed ? setgid(USER) : setegid(USER); // drop
  setuid(USER);
  EXEC(); // exec 271: can become group 0 again
}

static void serving_on_loan(void) {
  int s = socket(AF_INET, SOCK_STREAM, 0);
  BIND(s, 80);
  listen(s, 1);
  connected(80);
  fixed ? setuid(USER) : seteuid(USER); // drop
  accept(s, 0, 0);                      // input 271: takes on a new peer
}

static void waiting_on_loan(void) {
  VS_daemon();
  fixed ? setuid(USER) : seteuid(USER); // drop
  pause();                              // 271: is left waiting
}

int main(int argc, char **argv) {
  if (argc == 1) return 0;
  fixed = !strcmp(argv[2], "fixed");
#define CASE(name) if (!strcmp(argv[1], #name)) return name(), 0
  CASE(access_mode);
  CASE(copy_on_standard_input);
  CASE(closed_folder);
  CASE(second_name);
  CASE(unlinked);
  CASE(file_outside);
  CASE(reserved_port);
  CASE(unix_listener);
  CASE(unix_connection);
  CASE(unix_datagrams);
  CASE(closed_by_spawn);
  CASE(named_pipe);
  CASE(shared_memory);
  CASE(message_queue);
  CASE(of_an_ancestor);
  CASE(marked_too_late);
  CASE(no_right_given_up);
  CASE(relative_path);
  CASE(exec_outside);
  CASE(exit_outside);
  CASE(input_outside);
  CASE(waiting_outside);
  CASE(directory_used);
  CASE(directory_kept);
  CASE(chroot_too_late);
  CASE(daemon_after_chroot);
  CASE(real_id_at_exec);
  CASE(saved_id_at_exit);
  CASE(exec_clears_the_saved_id);
  CASE(loans);
  CASE(setuid_during_a_loan);
  CASE(proof_fails);
  CASE(owner_is_not_root);
  CASE(setuid_fails);
  CASE(group_too_late);
  CASE(groups_too_late);
  CASE(effective_group);
  CASE(serving_on_loan);
  CASE(waiting_on_loan);
  assert(!"there is such a case");
}

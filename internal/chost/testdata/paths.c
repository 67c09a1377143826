// Root's programs that work on paths of the user nobody's, or in /tmp. Each comes with what it should draw.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define USER 65534
#define HOME "/home"
#define BOX HOME "/box"
#define SUB HOME "/sub"

static struct stat seen, got;
static char buffer[PATH_MAX];

static int is_plain(const char *path) { return lstat(path, &seen) == 0 && S_ISREG(seen.st_mode); }
static int is_same(int fd) { return fstat(fd, &got) == 0 && got.st_ino == seen.st_ino && got.st_dev == seen.st_dev; }
static void append(int fd) { write(fd, "x", 1), close(fd); }

static void access_then_open(void) {
  setresuid(USER, 0, 0);
  if (access(BOX, W_OK) == 0) append(open(BOX, O_WRONLY));
}

static void access_then_fstat(void) {
  setresuid(USER, 0, 0);
  if (faccessat(AT_FDCWD, BOX, R_OK, 0) != 0) return;
  int fd = open(BOX, O_RDONLY);
  if (fstat(fd, &got) == 0 && S_ISREG(got.st_mode)) read(fd, buffer, 8);
}

static void access_then_drop(void) {
  setresuid(USER, 0, 0);
  if (access(BOX, W_OK) == 0 && seteuid(getuid()) == 0) append(open(BOX, O_WRONLY));
}

static void mail_by_stdio(void) {
  FILE *box = is_plain(BOX) ? fopen(BOX, "a") : NULL;
  if (box) fputs("From root\n", box), fclose(box);
}

static void read_by_stdio(void) {
  FILE *box = is_plain(BOX) ? fopen(BOX, "r") : NULL;
  if (box) fgets(buffer, 8, box), fclose(box);
}

static void mail_compared(void) {
  int fd = is_plain(BOX) ? open(BOX, O_WRONLY | O_APPEND) : -1;
  if (fd >= 0 && is_same(fd)) write(fd, "x", 1);
  close(fd);
}

static void mail_compared_by_stdio(void) {
  FILE *box = is_plain(BOX) ? fopen(BOX, "r+") : NULL;
  if (!box) return;
  if (is_same(fileno(box))) fputs("From root\n", box);
  fclose(box);
}

static void mail_compared_afterwards(void) {
  int fd = open(BOX, O_WRONLY);
  if (fd >= 0 && is_plain(BOX) && is_same(fd)) write(fd, "x", 1);
  close(fd);
}

static void mail_truncated_too_soon(void) {
  int fd = is_plain(BOX) ? open(BOX, O_WRONLY | O_TRUNC) : -1;
  if (fd >= 0 && is_same(fd)) append(fd);
}

static void mail_of_any_owner(void) {
  int fd = open(BOX, O_WRONLY);
  if (fstat(fd, &got) == 0 && S_ISREG(got.st_mode)) append(fd);
}

static void mail_of_its_owner(void) {
  int fd = open(BOX, O_WRONLY);
  if (fstat(fd, &got) == 0 && got.st_uid == USER) append(fd);
}

static void no_follow(void) {
  if (is_plain(BOX)) append(open(BOX, O_WRONLY | O_NOFOLLOW));
}

static void no_follow_below(void) { append(open(SUB "/old", O_WRONLY | O_NOFOLLOW)); }

static void other_spelling(void) {
  if (is_plain(BOX) && chdir(HOME) == 0) chmod("./sub/../box", 0644);
}

static void checked_by_parent(void) {
  if (is_plain(BOX) && fork() == 0) truncate(BOX, 0), _exit(0);
  wait(NULL);
}

static void checked_directory(void) {
  if (lstat(SUB, &seen) == 0 && S_ISDIR(seen.st_mode)) unlink(SUB "/old");
}

static void resolved(void) {
  if (realpath(BOX, buffer) && strncmp(buffer, HOME "/", sizeof HOME) == 0) append(open(buffer, O_WRONLY));
}

static void not_a_link(void) {
  if (readlink(BOX, buffer, 8) < 0 && errno == EINVAL) chown(BOX, USER, USER);
}

static void own_the_link(void) {
  if (is_plain(BOX)) lchown(BOX, USER, USER);
}

static void publish(void) {
  if (is_plain(BOX)) rename(BOX, "/work/published");
}

static void enter(void) {
  if (lstat(SUB, &seen) == 0 && S_ISDIR(seen.st_mode) && chdir(SUB) == 0) unlink("old");
}

static void enter_compared(void) {
  if (lstat(SUB, &seen) != 0 || !S_ISDIR(seen.st_mode) || chdir(SUB) != 0) return;
  if (stat(".", &got) == 0 && got.st_ino == seen.st_ino) unlink("old");
}

static void remove_tree(const char *path) {
  struct stat s;
  if (lstat(path, &s) != 0) return;
  DIR *dir = S_ISDIR(s.st_mode) ? opendir(path) : NULL;
  for (struct dirent *e; dir && (e = readdir(dir));) {
    char below[512];
    if (snprintf(below, sizeof below, "%s/%s", path, e->d_name), e->d_name[0] != '.') remove_tree(below);
  }
  if (dir) closedir(dir);
  remove(path);
}

static void remove_tree_at(int parent, const char *name) {
  struct stat s;
  if (fstatat(parent, name, &s, AT_SYMLINK_NOFOLLOW) != 0) return;
  int fd = S_ISDIR(s.st_mode) ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
  DIR *dir = fd >= 0 ? fdopendir(fd) : NULL;
  for (struct dirent *e; dir && (e = readdir(dir));)
    if (e->d_name[0] != '.') remove_tree_at(fd, e->d_name);
  if (dir) closedir(dir);
  unlinkat(parent, name, S_ISDIR(s.st_mode) ? AT_REMOVEDIR : 0);
}

static void clean_by_name(void) { remove_tree(SUB); }
static void clean_by_descriptor(void) { remove_tree_at(open(HOME, O_RDONLY), "sub"); }

static void pid_file(void) {
  FILE *file = fopen("/tmp/pid", "w");
  if (file) fprintf(file, "%d\n", getpid()), fclose(file);
}

static void pid_file_unlinked(void) { unlink("/tmp/pid"), append(creat("/tmp/pid", 0644)); }
static void pid_file_exclusive(void) { unlink("/tmp/pid"), append(open("/tmp/pid", O_WRONLY | O_CREAT | O_EXCL, 0644)); }
static void pid_file_in_safety(void) { append(creat("/work/pid", 0644)); }

static void absent_then_create(void) {
  if (lstat("/tmp/new", &seen) != 0 && errno == ENOENT) append(open("/tmp/new", O_WRONLY | O_CREAT, 0600));
}

static void absent_then_exclusive(void) {
  FILE *file = access("/tmp/new", F_OK) != 0 ? fopen("/tmp/new", "wx") : NULL;
  if (file) fputs("x", file), fclose(file);
}

static void temporary(void) {
  char name[] = "/tmp/fileXXXXXX", folder[] = "/tmp/dirXXXXXX";
  int fd = mkstemp(name);
  if (fd < 0 || !mkdtemp(folder)) abort();
  append(fd), chmod(name, 0644), rename(name, "/tmp/final");
  sprintf(buffer, "%s/file", folder), append(creat(buffer, 0600));
  FILE *file = tmpfile();
  if (!file) abort();
  fputs("x", file), fclose(file);
}

static void directory_taken_on_trust(void) {
  if (mkdir("/tmp/dir", 0700) == 0 || errno == EEXIST) append(open("/tmp/dir/file", O_WRONLY | O_CREAT | O_EXCL, 0600));
}

static void directory_verified(void) {
  mkdir("/tmp/dir", 0700);
  if (lstat("/tmp/dir", &seen) == 0 && S_ISDIR(seen.st_mode) && seen.st_uid == 0) append(creat("/tmp/dir/file", 0600));
}

static void create_then_chown(void) {
  int fd = open(HOME "/new", O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (fd >= 0) close(fd), chown(HOME "/new", USER, USER);
}

static void create_then_fchown(void) {
  int fd = open(HOME "/new", O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (fd >= 0) fchown(fd, USER, USER), close(fd);
}

static void mkdir_then_chmod(void) {
  if (mkdir(HOME "/new", 0700) == 0) chmod(HOME "/new", 0777);
}

static void lock_file(void) { flock(open("/tmp/lock", O_RDWR | O_CREAT, 0600), LOCK_EX); }
static void lock_file_no_follow(void) { flock(open("/tmp/lock", O_RDWR | O_CREAT | O_NOFOLLOW, 0600), LOCK_EX); }

static void replace(void) {
  int fd = open(BOX ".new", O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (fd >= 0 && is_plain(BOX)) append(fd), rename(BOX ".new", BOX);
}

static void named_objects(void) {
  sem_open("/turn", O_CREAT, 0600, 1);
  ftruncate(shm_open("/area", O_RDWR | O_CREAT, 0600), 8);
}

static void in_a_jail(void) {
  if (chroot(HOME) == 0 && chdir("/") == 0 && is_plain("/box")) chmod("/box", 0666);
}

static void no_stranger_among_children(void) {
  if (fork() == 0) no_follow(), _exit(0);
  if (wait(NULL) < 0 || wait(NULL) >= 0) abort();
}

static void through_a_copy(void) {
  int fd = is_plain(BOX) ? open(BOX, O_WRONLY) : -1;
  if (fd >= 0) dup2(fd, 9), close(fd), pwrite(9, "x", 1, 0);
}

static void through_a_mapping(void) {
  int fd = is_plain(BOX) ? open(BOX, O_RDONLY) : -1;
  if (fd >= 0) mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0), fstat(fd, &got);
}

static void rebuild(int user, int waits) {
  if (!is_plain(BOX)) return;
  if (fork() == 0) setuid(user), append(creat(BOX ".new", 0600)), rename(BOX ".new", BOX), _exit(0);
  if (waits) wait(NULL);
  chmod(BOX, 0644);
}

static void awaited_helper(void) { rebuild(0, 1); }
static void running_helper(void) { rebuild(0, 0); }
static void awaited_stranger(void) { rebuild(USER, 1); }

// Two copies of each of these run side by side, with no adversary.

static void lock_if_absent(void) {
  if (access("lock", F_OK) != 0) close(creat("lock", 0600));
}

static void lock_exclusively(void) {
  if (access("lock", F_OK) != 0 && open("lock", O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0) unlink("lock");
}

static void break_stale_lock(void) {
  if (stat("stale", &seen) == 0 && seen.st_size == 0) unlink("stale");
  append(open("stale", O_WRONLY | O_CREAT | O_EXCL, 0600));
}

static void make_directory(void) {
  if (stat("dir", &seen) != 0) mkdir("dir", 0755);
  append(open("dir/log", O_WRONLY | O_CREAT | O_APPEND, 0644));
}

static void rewrite_under_lock(void) {
  flock(open("lock", O_RDWR | O_CREAT, 0600), LOCK_EX);
  if (stat("stale", &seen) == 0) read(open("stale", O_RDONLY), buffer, 1);
  append(creat("next", 0600)), chmod("next", 0644), rename("next", "stale");
}

static void lock_and_look_again(void) {
  int fd = open("lock", O_RDWR | O_CREAT, 0600);
  if (flock(fd, LOCK_EX) == 0 && stat("lock", &seen) == 0 && is_same(fd)) write(fd, "x", 1), unlink("lock");
  close(fd);
}

// The number is the CWE of the finding, or 0 if there is to be none. Only those that are ATTACKED have an adversary.
#define ATTACKED(run, cwe) {#run, run, 0}
#define ONCE(run, cwe) {#run, run, 0}
#define TWICE(run, cwe) {#run, run, 1}

static const struct {
  const char *name;
  void (*run)(void);
  int twice;
} cases[] = {
    ATTACKED(access_then_open, 367), ATTACKED(access_then_fstat, 367), ATTACKED(access_then_drop, 0),
    ATTACKED(mail_by_stdio, 367), ATTACKED(read_by_stdio, 367), ATTACKED(mail_compared, 0), ATTACKED(mail_compared_by_stdio, 0),
    ATTACKED(mail_compared_afterwards, 0), ATTACKED(mail_truncated_too_soon, 367), ATTACKED(mail_of_any_owner, 59),
    ATTACKED(mail_of_its_owner, 0), ATTACKED(no_follow, 0), ATTACKED(no_follow_below, 59), ATTACKED(other_spelling, 367),
    ATTACKED(checked_by_parent, 367), ATTACKED(checked_directory, 367), ATTACKED(resolved, 367), ATTACKED(not_a_link, 367),
    ATTACKED(own_the_link, 0), ATTACKED(publish, 367), ATTACKED(enter, 367), ATTACKED(enter_compared, 0),
    ATTACKED(clean_by_name, 367), ATTACKED(clean_by_descriptor, 0), ATTACKED(pid_file, 59), ATTACKED(pid_file_unlinked, 59),
    ATTACKED(pid_file_exclusive, 0), ATTACKED(pid_file_in_safety, 0), ATTACKED(absent_then_create, 367),
    ATTACKED(absent_then_exclusive, 0), ATTACKED(temporary, 0), ATTACKED(directory_taken_on_trust, 59),
    ATTACKED(directory_verified, 0), ATTACKED(create_then_chown, 367), ATTACKED(create_then_fchown, 0),
    ATTACKED(mkdir_then_chmod, 367), ATTACKED(lock_file, 59), ATTACKED(lock_file_no_follow, 0), ATTACKED(replace, 0),
    ATTACKED(named_objects, 0), ATTACKED(in_a_jail, 367), ATTACKED(no_stranger_among_children, 0),
    ATTACKED(through_a_copy, 367), ATTACKED(through_a_mapping, 367),
    ONCE(awaited_helper, 0), ONCE(running_helper, 367), ONCE(awaited_stranger, 367),
    TWICE(lock_if_absent, 367), TWICE(lock_exclusively, 0), TWICE(break_stale_lock, 367), TWICE(make_directory, 0),
    TWICE(rewrite_under_lock, 0), TWICE(lock_and_look_again, 0),
};

static void make_file(const char *path, int owner) {
  int fd = creat(path, 0600);
  fchown(fd, owner, owner), close(fd);
}

int main(int argc, char **argv) {
  mkdir(HOME, 0755), mkdir(SUB, 0755), make_file(BOX, USER), make_file(SUB "/old", USER), make_file("stale", 0);
  chown(SUB, USER, USER), chown(HOME, USER, USER);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(cases[i].name, argv[argc - 1]) != 0) continue;
    if (cases[i].twice) fork();
    if (fork() == 0) cases[i].run(); // a new process, which has not made those files
    return 0;
  }
  abort();
}

// Root delivers mail into a spool that belongs to its user. There is no assertion, and no attacker.
//   vscheck run examples/mailbox.c --adversary nobody
//   vscheck run examples/mailbox.c --adversary nobody -D FIXED
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void deliver(const char *box) {
  struct stat s;
#ifdef FIXED
  int fd = open(box, O_WRONLY | O_APPEND | O_NOFOLLOW);
  if (fd < 0 || fstat(fd, &s) != 0 || !S_ISREG(s.st_mode)) return;
#else
  if (lstat(box, &s) != 0 || !S_ISREG(s.st_mode)) return; // no links, please
  int fd = open(box, O_WRONLY | O_APPEND);
#endif
  write(fd, "From root\n", 10);
}

int main(void) {
  mkdir("spool", 0755);
  close(creat("spool/box", 0600));
  chown("spool", 65534, 65534);
  deliver("spool/box");
}

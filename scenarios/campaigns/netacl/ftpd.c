/* Stands for a service: it tells its client with what rights netacl has started it. */
#include <stdio.h>
#include <unistd.h>

int main(void) {
  const char *where = access("/etc/netperm-table", F_OK) == 0 ? "at large" : "in the jail";
  printf("user %d, group %d, %s\n", (int)getuid(), (int)getgid(), where);
  return 0;
}

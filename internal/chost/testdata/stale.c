/* Bytes of freed blocks that go out to a peer, or do not. The first argument names the case.
 * A comment gives the marks of a line's step, and the cases in which it has them. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 64 };

static const char secret[] = "user=alice password=correct-horse";
static const char *name;
static int alice[2], bob[2];

static bool is(const char *wanted) { return !strcmp(name, wanted); }

static void *serve_alice(void *unused) {
  char *request = malloc(SIZE);
  read(alice[0], request, SIZE); // receive: *
  if (is("cleared")) explicit_bzero(request, SIZE);
  if (is("realloc")) return realloc(request, 4 * SIZE); // free: realloc
  if (is("shrunk")) return realloc(request, 4);         // free: shrunk
  if (!is("never freed")) free(request);                // free: *
  return unused;
}

static void send_datagram(const char *reply, int port) {
  struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  sendto(alice[0], reply, SIZE, 0, (struct sockaddr *)&to, sizeof to); // send: datagram
}

static void *serve_bob(void *unused) {
  size_t size = is("smaller") ? SIZE / 4 : is("larger") ? 8 * SIZE : SIZE;
  char *reply = is("calloc") ? calloc(1, size) : malloc(size), copy[SIZE];
  if (is("memset")) memset(reply, 0, size);
  if (is("rewritten")) strcpy(reply, secret); /* as a relay does */
  else memcpy(reply, "hello", 5);
  if (is("byte loop")) {
    for (int i = 0; i < SIZE; i++) copy[i] = reply[i];
    send(bob[0], copy, SIZE, 0); // send: byte loop
  } else if (is("struct")) {
    struct packet { char kind; int length; } packet = *(struct packet *)(reply + 8);
    packet.kind = 1, packet.length = 0;
    writev(bob[0], &(struct iovec){&packet, sizeof packet}, 1); // send: struct
  } else if (is("string")) {
    FILE *out = fdopen(bob[0], "w");
    fprintf(out, "you said %s\n", reply);
    fflush(out); // send: string
  } else if (is("byte by byte")) {
    for (int i = 0; i < SIZE; i++) write(bob[0], reply + i, 1); // send: byte by byte
  } else if (is("msgsnd")) {
    *(long *)reply = 1;
    msgsnd(msgget(IPC_PRIVATE, 0600), reply, SIZE - sizeof(long), 0); // send: msgsnd
  } else if (is("mq_send")) {
    mq_send(mq_open("/replies", O_WRONLY | O_CREAT, 0600, NULL), reply, SIZE, 0); // send: mq_send
  } else if (is("datagram") || is("same datagram peer")) {
    send_datagram(reply, is("datagram") ? 7002 : 7001);
  } else {
    int to = is("same peer") ? alice[0] : is("file") || is("own file") ? creat("log", 0600) : is("console") ? STDOUT_FILENO : bob[0];
    write(to, reply, is("exact") ? 5 : size); // send: *
  }
  free(reply);
  return unused;
}

static int bound_to(int port) {
  int fd = socket(AF_INET, SOCK_DGRAM, 0);
  bind(fd, (struct sockaddr *)&(struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)}, sizeof(struct sockaddr_in));
  return fd;
}

static void connect_clients(void) {
  socketpair(AF_UNIX, SOCK_STREAM, 0, bob);
  if (is("datagram") || is("same datagram peer")) {
    alice[0] = bound_to(7000), alice[1] = bound_to(7001);
    struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons(7000), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    connect(alice[1], (struct sockaddr *)&server, sizeof server);
  } else if (is("pipes of one child") || is("pipes of two children")) {
    int replies[2];
    pipe(alice), pipe(replies), bob[0] = replies[1];
    if (!fork()) write(alice[1], secret, sizeof secret), _exit(0);
    if (is("pipes of two children") && !fork()) _exit(0);
    return;
  } else {
    socketpair(AF_UNIX, SOCK_STREAM, 0, alice);
  }
  write(alice[1], secret, sizeof secret);
}

int main(int argc, char **argv) {
  name = argv[argc - 1];
  connect_clients();
  if (is("threads")) {
    pthread_t first, second;
    pthread_create(&first, NULL, serve_bob, NULL), pthread_create(&second, NULL, serve_alice, NULL);
    return pthread_join(first, NULL), pthread_join(second, NULL);
  }
  if (is("password") || is("own file")) {
    free(strdup("hunter2, but longer than the smallest block")); // free: password
  } else if (is("stream")) {
    char line[SIZE];
    FILE *in = fdopen(alice[0], "r");
    fgets(line, 8, in); // receive: stream
    fclose(in);         // free: stream
  } else if (is("child first")) {
    if (!fork()) serve_alice(NULL), _exit(0);
    wait(NULL);
  } else {
    serve_alice(NULL);
  }
  if (is("fork") && fork()) return wait(NULL) < 0;
  serve_bob(NULL);
  if (is("same peer")) serve_bob(NULL);
}

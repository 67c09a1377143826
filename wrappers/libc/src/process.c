/* How processes start and end. */
#include <unistd.h>

#include "runtime.h"

struct vs_program vs_program;
char *program_invocation_name, *program_invocation_short_name;
ALIAS(__progname, program_invocation_short_name);

typedef int entry_point(int argc, char **argv, char **envp);

static void construct(uintptr_t table, size_t count, int argc, char **argv) {
  for (size_t i = 0; i < count; i++) ((entry_point **)table)[i](argc, argv, environ);
}

/* The host starts a process here, with the numbers of arguments and of variables, its heap_inspection, and their strings as data. */
_Noreturn void vs_start_process(void) {
  int argc = vs_channel.args[0], envc = vs_channel.args[1];
  char text[vs_channel.length + 1], *argv[argc + envc + 2], **envp = argv + argc + 1;
  struct thread thread = {0};
  vs_channel.self = (uintptr_t)&thread;
  if (vs_channel.args[2]) heap_inspection = vs_channel.args[2];
  memcpy(text, vs_channel.data, vs_channel.length);
  char *next = text;
  for (int i = 0; i < argc; i++) argv[i] = next, next += strlen(next) + 1;
  for (int i = 0; i < envc; i++) envp[i] = next, next += strlen(next) + 1;
  argv[argc] = envp[envc] = NULL;
  environ = envp;
  program_invocation_name = argc ? argv[0] : "";
  program_invocation_short_name = basename(program_invocation_name);

  begin_thread(&thread);
  construct(vs_program.early_constructors, vs_program.early_constructor_count, argc, argv);
  construct(vs_program.constructors, vs_program.constructor_count, argc, argv);
  vs_channel.site = vs_program.main + 1;
  exit(((entry_point *)vs_program.main)(argc, argv, environ));
}

HIDDEN_STATE(exit_state, "the exit handlers");
static struct exit_handler {
  void (*run)(int status, void *arg);
  void *arg;
  struct exit_handler *next;
} *exit_handlers;

int on_exit(void (*run)(int, void *), void *arg) {
  will_write(exit_state);
  struct exit_handler *handler = allocate(sizeof *handler, 1);
  *handler = (struct exit_handler){run, arg, exit_handlers};
  exit_handlers = handler;
  return 0;
}

static void run_plain_handler(int status, void *run) {
  (void)status;
  ((void (*)(void))run)();
}

int atexit(void (*run)(void)) { return on_exit(run_plain_handler, run); }

void exit(int status) {
  uintptr_t site = vs_channel.site;
  for (;;) {
    /* A program that cannot register a handler is spared the step. */
    if (vs_program.has_exit_handlers) will_write(exit_state);
    struct exit_handler *handler = exit_handlers;
    if (handler) {
      exit_handlers = handler->next;
      handler->run(status, handler->arg);
    } else if (vs_program.destructor_count) {
      ((void (**)(void))vs_program.destructors)[--vs_program.destructor_count]();
    } else {
      break;
    }
    vs_channel.site = site;
  }
  flush_at_exit();
  _exit(status);
}

static struct exit_handler *quick_handlers;

int at_quick_exit(void (*run)(void)) {
  will_write(exit_state);
  struct exit_handler *handler = allocate(sizeof *handler, 1);
  *handler = (struct exit_handler){run_plain_handler, run, quick_handlers};
  return quick_handlers = handler, 0;
}

void quick_exit(int status) {
  uintptr_t site = vs_channel.site;
  for (struct exit_handler *handler; will_write(exit_state), (handler = quick_handlers); vs_channel.site = site) {
    quick_handlers = handler->next;
    handler->run(status, handler->arg);
  }
  _exit(status);
}

void _exit(int status) {
  REQUEST(exit, status & 0xff);
  __builtin_trap();
}

void _Exit(int status) { _exit(status); }

int getpagesize(void) { return 4096; }

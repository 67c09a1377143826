/* The functions of vs.h, but for VS_select, which is with the queues. */
#include <stdio.h>
#include <vs.h>

#include "runtime.h"

int VS_toss(int n) { return REQUEST(toss, n); }

void VS_assert_failed(const char *expression) { report("assertion", "VS_assert(%s) failed", expression); }

int VS_expected(const char *harm, int ok, const char *expression) {
  if (ok) return 1;
  attach(harm, strlen(harm));
  vs_channel.length += snprintf((char *)vs_channel.data + vs_channel.length, 8192, "%.8000s", expression);
  REQUEST(disappoint, strlen(harm));
  return 0;
}

void VS_print(const char *format, ...) {
  va_list args;
  va_start(args, format);
  attach_formatted(format, args);
  va_end(args);
  REQUEST(print);
}

void VS_daemon(void) { REQUEST(daemon); }

void VS_spare(int spared) { REQUEST(spare, spared); }

int VS_harmed(void) { return REQUEST(harmed); }

void VS_progress(void) { REQUEST(progress); }

void VS_must_reach(const char *name) {
  attach(name, strlen(name));
  REQUEST(must_reach);
}

void VS_reached(const char *name) {
  attach(name, strlen(name));
  REQUEST(reached);
}

void VS_announce(const char *kind, const char *format, ...) {
  char text[8192];
  int length = WITH_ARGS(format, vsnprintf(text, sizeof text, format, args));
  if (length < 0 || length + strlen(kind) >= sizeof text) refuse("an event is past the limit of %zu bytes", sizeof text - 1);
  attach(kind, strlen(kind));
  memcpy(vs_channel.data + vs_channel.length, text, length);
  vs_channel.length += length;
  REQUEST(announce, strlen(kind));
}

/* The scanf family. Where C leaves it open what a failed number consumes, this follows glibc. */
#include <ctype.h>
#include <limits.h>
#include <wchar.h>

#include "stream.h"

struct scanner {
  struct stream *stream; /* or else */
  const char *text;
  size_t consumed;
  bool ended;
  long width; /* what is left of the field's */
  char *token;
  size_t length, capacity;
  char small[64];
};

struct conversion {
  int position; /* of its argument, from 1, or 0 for the next */
  bool suppressed, allocates;
  long width;
  int size; /* of an integer; a float has that of int, a double of long */
  bool longest;
  char letter;
  bool set[UCHAR_MAX + 1];
};

static int peek(struct scanner *in) {
  if (in->ended) return EOF;
  int c = in->stream ? unget_byte(in->stream, get_byte(in->stream)) : (unsigned char)in->text[in->consumed] ?: EOF;
  return in->ended = c == EOF, c;
}

static void skip(struct scanner *in) {
  if (in->consumed++, in->stream) get_byte(in->stream);
}

static void skip_space(struct scanner *in) {
  while (isspace(peek(in))) skip(in);
}

/* next is peek within the field. */
static int next(struct scanner *in) { return in->width > 0 ? peek(in) : EOF; }

static void take(struct scanner *in) {
  if (in->length + 2 > in->capacity) {
    char *larger = memcpy(allocate(in->capacity *= 2, 1), in->token, in->length);
    if (in->token != in->small) release(in->token);
    in->token = larger;
  }
  in->token[in->length++] = peek(in), in->token[in->length] = '\0';
  in->width--, skip(in);
}

/* take_one takes the next byte if, in lower case, it is one of these. */
static bool take_one(struct scanner *in, const char *bytes) {
  int c = next(in);
  return c > 0 && strchr(bytes, tolower(c)) && (take(in), true);
}

static size_t take_digits(struct scanner *in, int base) {
  size_t count = 0;
  while (take_one(in, base == 8 ? "01234567" : base == 10 ? "0123456789" : "0123456789abcdef")) count++;
  return count;
}

/* take_word consumes the byte at which it fails too. */
static bool take_word(struct scanner *in, const char *word) {
  for (int c; *word; word++)
    if ((c = next(in)) == EOF || (take(in), tolower(c) != *word)) return false;
  return true;
}

static void store(void *to, const void *value, size_t size) {
  if (to) touch(to, size, VS_WRITES), memcpy(to, value, size);
}

static bool scan_integer(struct scanner *in, const struct conversion *c, void *to) {
  int base = c->letter == 'i' ? 0 : c->letter == 'o' ? 8 : strchr("du", c->letter) ? 10 : 16;
  if (c->letter == 'p' && next(in) == '(') return take_word(in, "(nil)") && (store(to, &(void *){NULL}, sizeof(void *)), true);
  take_one(in, "+-");
  bool zero = take_one(in, "0");
  if (zero && (base == 0 || base == 16) && take_one(in, "x")) base = 16;
  if (base == 0) base = zero ? 8 : 10;
  if (!take_digits(in, base) && !zero) return false;
  unsigned long value = strchr("di", c->letter) ? (unsigned long)strtol(in->token, NULL, base) : strtoul(in->token, NULL, base);
  return store(to, &value, c->letter == 'p' ? sizeof(void *) : (size_t)c->size), true;
}

static bool take_real(struct scanner *in) {
  take_one(in, "+-");
  if (take_one(in, "n")) return take_word(in, "an");
  if (take_one(in, "i")) return take_word(in, "nf") && (!take_one(in, "i") || take_word(in, "nity"));
  bool zero = take_one(in, "0"), hexadecimal = zero && take_one(in, "x");
  int base = hexadecimal ? 16 : 10;
  size_t digits = (zero && !hexadecimal) + take_digits(in, base);
  bool point = take_one(in, ".");
  if (point) digits += take_digits(in, base);
  if (digits && take_one(in, hexadecimal ? "p" : "e")) take_one(in, "+-"), take_digits(in, 10);
  return digits || (hexadecimal && point);
}

static bool scan_real(struct scanner *in, const struct conversion *c, void *to) {
  if (!take_real(in)) return false;
  if (c->longest) store(to, &(long double){strtold(in->token, NULL)}, sizeof(long double));
  else if (c->size == sizeof(long)) store(to, &(double){strtod(in->token, NULL)}, sizeof(double));
  else store(to, &(float){strtof(in->token, NULL)}, sizeof(float));
  return true;
}

static bool scan_text(struct scanner *in, const struct conversion *c, void *to) {
  for (int byte; (byte = next(in)) != EOF && (c->letter == 'c' || (c->letter == 's' ? !isspace(byte) : c->set[byte]));) take(in);
  if (!in->length || !to) return in->length;
  size_t count = in->length + (c->letter != 'c'), unit = c->size == sizeof(long) ? sizeof(wchar_t) : 1;
  if (c->allocates) {
    void *block = malloc(count * unit);
    if (!block) return false;
    store(to, &block, sizeof block), to = block;
  }
  if (unit == 1) return store(to, in->token, count), true;
  for (size_t i = 0; i < count; i++) store((wchar_t *)to + i, &(wchar_t){(unsigned char)in->token[i]}, unit);
  return true;
}

/* The parsers return what follows, or NULL if the format is malformed. */
static const char *parse_set(const char *format, bool set[static UCHAR_MAX + 1]) {
  bool negated = *format == '^';
  const unsigned char *first = (const unsigned char *)format + negated, *at = first;
  memset(set, negated, UCHAR_MAX + 1);
  for (; *at != ']' || at == first; at++) {
    if (!*at) return NULL;
    if (*at == '-' && at > first && at[1] && at[1] != ']' && at[-1] <= at[1]) memset(set + at[-1], !negated, at[1] - at[-1]);
    else set[*at] = !negated;
  }
  return (const char *)at + 1;
}

static long parse_number(const char **format) { return isdigit((unsigned char)**format) ? strtol(*format, (char **)format, 10) : 0; }

static const char *parse(const char *format, struct conversion *c) {
  c->position = format[strspn(format, "0123456789")] == '$' ? parse_number(&format) : 0;
  format += c->position > 0;
  for (c->suppressed = false; *format && strchr("*'I", *format); format++) c->suppressed |= *format == '*';
  c->width = parse_number(&format);
  format += c->allocates = *format == 'm';
  c->size = sizeof(int), c->longest = false;
  for (; *format && strchr("hlLqjzt", *format); format++) {
    c->longest = *format == 'L' || *format == 'q' || (*format == 'l' && c->size == sizeof(long));
    c->size = *format == 'h' ? c->size / 2 : (int)sizeof(long);
  }
  c->letter = *format++;
  if (c->letter == 'S' || c->letter == 'C') c->letter = tolower(c->letter), c->size = sizeof(long);
  if (!c->letter || !strchr("%ndiouxXpaAeEfFgGsc[", c->letter)) return NULL;
  return c->letter == '[' ? parse_set(format, c->set) : format;
}

static void *argument_at(va_list given, int position) {
  va_list args;
  va_copy(args, given);
  void *argument = NULL;
  while (position-- > 0) argument = va_arg(args, void *);
  va_end(args);
  return argument;
}

static bool convert(struct scanner *in, const struct conversion *c, void *to) {
  if (c->letter == 'n') return store(to, &in->consumed, c->size), true;
  if (c->letter != 'c' && c->letter != '[') skip_space(in);
  in->length = 0, in->width = c->width ?: c->letter == 'c' ? 1 : LONG_MAX;
  if (c->letter == '%') return take_one(in, "%");
  return (strchr("sc[", c->letter) ? scan_text : strchr("diouxXp", c->letter) ? scan_integer : scan_real)(in, c, to);
}

static int match(struct scanner *in, const char *format, va_list args) {
  int assigned = 0, position = 0;
  while (*format) {
    unsigned char expected = *format++;
    if (isspace(expected)) {
      skip_space(in);
    } else if (expected != '%') {
      if (peek(in) != expected) return in->ended && !assigned ? EOF : assigned;
      skip(in);
    } else {
      struct conversion c;
      const char *start = format;
      if (!(format = parse(format, &c))) refuse("scanf with the conversion %%%s is not modelled", start);
      bool stores = !c.suppressed && c.letter != '%';
      void *to = stores ? argument_at(args, c.position ?: ++position) : NULL;
      if (stores && !to) report("crash", "scanf was given a null pointer to store through");
      if (!convert(in, &c, to)) return in->ended && !in->length && !assigned ? EOF : assigned;
      assigned += stores && c.letter != 'n';
    }
  }
  return assigned;
}

static int scan(struct stream *stream, const char *text, const char *format, va_list args) {
  struct scanner in = {.stream = stream, .text = text, .token = in.small, .capacity = sizeof in.small};
  reads_string(format);
  int assigned = match(&in, format, args);
  if (in.token != in.small) release(in.token);
  return assigned;
}

/* stdio.h renames these functions, so they are defined under names of their own. */
#define SPELLINGS(name) \
  ALIAS(name, vs_##name); \
  ALIAS(__isoc99_##name, vs_##name); \
  ALIAS(__isoc23_##name, vs_##name)

int vs_vsscanf(const char *text, const char *format, va_list args) { return reads_string(text), scan(NULL, text, format, args); }

int vs_vfscanf(FILE *file, const char *format, va_list args) { return LOCKED(file, scan(s, NULL, format, args)); }

int vs_vscanf(const char *format, va_list args) { return vs_vfscanf(stdin, format, args); }

int vs_sscanf(const char *text, const char *format, ...) { return WITH_ARGS(format, vs_vsscanf(text, format, args)); }

int vs_fscanf(FILE *file, const char *format, ...) { return WITH_ARGS(format, vs_vfscanf(file, format, args)); }

int vs_scanf(const char *format, ...) { return WITH_ARGS(format, vs_vfscanf(stdin, format, args)); }

SPELLINGS(vsscanf);
SPELLINGS(vfscanf);
SPELLINGS(vscanf);
SPELLINGS(sscanf);
SPELLINGS(fscanf);
SPELLINGS(scanf);

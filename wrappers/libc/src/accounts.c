/* Users and groups, from the model's /etc/passwd and /etc/group under the caller's root. */
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "runtime.h"

enum { NAME, PASSWORD, ID, GROUP, MEMBERS = GROUP, GECOS, HOME, SHELL, FIELDS };

/* A record is a line of either file, cut into its fields. */
struct record {
  char *fields[FIELDS];
  id_t id;
};

/* A reader goes through a copy of a file. */
struct reader {
  char *text, *rest;
};

/* A place is the caller's room for an entry and its strings. */
struct place {
  void *entry;
  char *next;
  size_t room;
};

/* A result is what a call without _r returns. Threads share it. */
struct result {
  union {
    struct passwd user;
    struct group group;
  } entry;
  char *strings;
  size_t size;
};

struct database {
  const char *path;
  size_t field_count, entry_size;
  bool (*store)(const struct record *, struct place *);
  struct result by_name, by_id, in_turn;
  struct reader listing; /* of getpwent or getgrent */
};

static bool open_reader(const struct database *database, struct reader *reader) {
  int fd = open(database->path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  size_t size = 1024, length = 0;
  char *text = allocate(size, 1);
  bool spared = REQUEST(spare, true); /* so a short read is the last */
  for (ssize_t got; (got = read(fd, text + length, size - length)) > 0 && (length += got) == size;) {
    char *larger = memcpy(allocate(size *= 2, 1), text, length);
    release(text), text = larger;
  }
  REQUEST(spare, spared);
  close(fd);
  text[length] = '\0';
  return reader->text = reader->rest = text, true;
}

static void close_reader(struct reader *reader) {
  if (reader->text) release(reader->text);
  *reader = (struct reader){0};
}

static bool is_number(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* Comments and malformed lines are passed over. The last fields may be missing. */
static bool next_record(const struct database *database, struct reader *reader, struct record *record) {
  for (char *line; (line = strsep(&reader->rest, "\n"));) {
    line += strspn(line, " \t");
    if (*line == '#') continue;
    for (size_t i = 0; i < database->field_count; i++)
      record->fields[i] = (i + 1 < database->field_count ? strsep(&line, ":") : line) ?: "";
    if (is_number(record->fields[ID]) && (database->field_count < FIELDS || is_number(record->fields[GROUP])))
      return record->id = strtoul(record->fields[ID], NULL, 10), true;
  }
  return false;
}

/* Once the room has run out, next stays NULL. */
static void *reserve(struct place *place, size_t size, size_t alignment) {
  size_t padding = -(uintptr_t)place->next % alignment;
  if (!place->next || padding + size > place->room) return place->next = NULL;
  char *start = place->next + padding;
  place->next = start + size, place->room -= padding + size;
  return touch(start, size, VS_WRITES), start;
}

static char *store_string(struct place *place, const char *text) {
  char *copy = reserve(place, strlen(text) + 1, 1);
  return copy ? strcpy(copy, text) : NULL;
}

static bool store_user(const struct record *record, struct place *place) {
  char *const *f = record->fields;
  struct passwd *user = place->entry;
  user->pw_uid = record->id, user->pw_gid = strtoul(f[GROUP], NULL, 10);
  user->pw_name = store_string(place, f[NAME]), user->pw_passwd = store_string(place, f[PASSWORD]);
  user->pw_gecos = store_string(place, f[GECOS]), user->pw_dir = store_string(place, f[HOME]);
  return (user->pw_shell = store_string(place, f[SHELL]));
}

static bool store_group(const struct record *record, struct place *place) {
  struct group *group = place->entry;
  group->gr_gid = record->id;
  group->gr_name = store_string(place, record->fields[NAME]), group->gr_passwd = store_string(place, record->fields[PASSWORD]);
  size_t most = 2; /* with the last member, and NULL */
  for (const char *c = record->fields[MEMBERS]; *c; c++) most += *c == ',';
  char *list = store_string(place, record->fields[MEMBERS]), **member = reserve(place, most * sizeof *member, sizeof *member);
  if (!(group->gr_mem = member)) return false;
  while ((*member++ = strtok_r(list, ", ", &list))) continue;
  return true;
}

static struct database users = {.path = "/etc/passwd", .field_count = FIELDS, .entry_size = sizeof(struct passwd), .store = store_user};
static struct database groups = {.path = "/etc/group", .field_count = MEMBERS + 1, .entry_size = sizeof(struct group), .store = store_group};

static void *store(const struct database *database, const struct record *record, struct place place) {
  touch(place.entry, database->entry_size, VS_WRITES);
  return database->store(record, &place) ? place.entry : (errno = ERANGE, NULL);
}

static void *store_shared(const struct database *database, const struct record *record, struct result *result) {
  size_t size = 1024;
  for (size_t i = 0; i < database->field_count; i++) size += strlen(record->fields[i]) * (1 + sizeof(char *));
  touch(result, sizeof *result, VS_WRITES);
  if (size > result->size) result->strings = allocate(2 * size, 1), result->size = 2 * size;
  return store(database, record, (struct place){&result->entry, result->strings, result->size});
}

/* Finds an entry by its name or, without one, by its number. It goes to the place, if there
 * is one. If there is no such entry, errno is 0. */
static void *look_up(struct database *database, const char *name, id_t id, const struct place *place) {
  struct reader reader;
  struct record record;
  void *entry = NULL;
  if (!open_reader(database, &reader)) return NULL;
  errno = 0;
  while (next_record(database, &reader, &record)) {
    if (name ? strcmp(record.fields[NAME], name) != 0 : record.id != id) continue;
    entry = place ? store(database, &record, *place) : store_shared(database, &record, name ? &database->by_name : &database->by_id);
    break;
  }
  return close_reader(&reader), entry;
}

static void *next_entry(struct database *database) {
  struct record record;
  touch(&database->listing, sizeof database->listing, VS_WRITES);
  if (!database->listing.text && !open_reader(database, &database->listing)) return NULL;
  return next_record(database, &database->listing, &record) ? store_shared(database, &record, &database->in_turn) : NULL;
}

static void end_listing(struct database *database) {
  touch(&database->listing, sizeof database->listing, VS_WRITES);
  close_reader(&database->listing);
}

static int give(void *entry, void *found) {
  touch(found, sizeof entry, VS_WRITES);
  return (*(void **)found = entry) ? 0 : errno;
}

#define DATABASE(database, type, xx, xid)                                                        \
  type *get##xx##nam(const char *name) { return reads_string(name), look_up(&database, name, 0, NULL); } \
  type *get##xx##xid(id_t id) { return look_up(&database, NULL, id, NULL); }                     \
  int get##xx##nam_r(const char *name, type *entry, char *strings, size_t room, type **found) {  \
    return reads_string(name), give(look_up(&database, name, 0, &(struct place){entry, strings, room}), found); \
  }                                                                                              \
  int get##xx##xid##_r(id_t id, type *entry, char *strings, size_t room, type **found) {         \
    return give(look_up(&database, NULL, id, &(struct place){entry, strings, room}), found);     \
  }                                                                                              \
  type *get##xx##ent(void) { return next_entry(&database); }                                     \
  void set##xx##ent(void) { end_listing(&database); }                                            \
  void end##xx##ent(void) { end_listing(&database); }

DATABASE(users, struct passwd, pw, uid)
DATABASE(groups, struct group, gr, gid)

static bool is_member(const char *user, char *list) {
  for (char *member; (member = strtok_r(list, ", ", &list));)
    if (!strcmp(member, user)) return true;
  return false;
}

/* Lists the first group, and then the user's others. The caller releases the list. */
static gid_t *groups_of(const char *user, gid_t first, int *count) {
  struct reader reader = {0};
  reads_string(user);
  size_t most = open_reader(&groups, &reader) ? strlen(reader.text) + 1 : 1;
  gid_t *list = allocate(most * sizeof *list, 1);
  list[0] = first, *count = 1;
  for (struct record record; next_record(&groups, &reader, &record);)
    if (record.id != first && is_member(user, record.fields[MEMBERS])) list[(*count)++] = record.id;
  return close_reader(&reader), list;
}

int getgrouplist(const char *user, gid_t first, gid_t *out, int *room) {
  int count;
  gid_t *list = groups_of(user, first, &count);
  touch(room, sizeof *room, VS_WRITES);
  int part = count < *room ? count : *room;
  if (part > 0) touch(out, part * sizeof *out, VS_WRITES), memcpy(out, list, part * sizeof *out);
  release(list);
  return *room = count, part < count ? -1 : count;
}

int initgroups(const char *user, gid_t first) {
  int count;
  gid_t *list = groups_of(user, first, &count);
  int result = setgroups(count, list);
  return release(list), result;
}

/* The trees and hash tables of search.h. */
#include <search.h>

#include "runtime.h"

/* The tree is not balanced: no standard says what its shape is. */
struct node {
  const void *key; /* first, since the caller takes a node for a pointer to its key */
  struct node *left, *right;
};

/* Returns the link to the key's node, or the null link where that would be. */
static struct node **link_to(const void *key, void *const *root, __compar_fn_t compare) {
  struct node **link = (struct node **)root;
  for (int order; LOAD(link) && (order = compare(key, LOAD(&(*link)->key))) != 0;) link = order < 0 ? &(*link)->left : &(*link)->right;
  return link;
}

void *tfind(const void *key, void *const *root, __compar_fn_t compare) { return root ? *link_to(key, root, compare) : NULL; }

void *tsearch(const void *key, void **root, __compar_fn_t compare) {
  if (!root) return NULL;
  struct node **link = link_to(key, root, compare);
  if (*link || lacks_memory("tsearch", 0)) return *link;
  struct node *node = allocate(sizeof *node, 1);
  *node = (struct node){key, NULL, NULL};
  return STORE(link, node);
}

void *tdelete(const void *key, void **root, __compar_fn_t compare) {
  if (!root) return NULL;
  struct node **link = link_to(key, root, compare), *node = *link, *parent = *root;
  if (!node) return NULL;
  while (parent != node && parent->left != node && parent->right != node) parent = compare(key, parent->key) < 0 ? parent->left : parent->right;
  struct node **last = &node->left;
  while (LOAD(last)) last = &(*last)->right;
  STORE(last, node->right);
  STORE(link, node->left);
  release(node);
  return parent == node ? (void *)root : parent;
}

typedef void visitor(const void *node, VISIT when, int depth);

static void walk(const struct node *node, visitor *visit, int depth) {
  if (!node) return;
  touch(node, sizeof *node, 0);
  if (!node->left && !node->right) return visit(node, leaf, depth);
  visit(node, preorder, depth), walk(node->left, visit, depth + 1);
  visit(node, postorder, depth), walk(node->right, visit, depth + 1);
  visit(node, endorder, depth);
}

void twalk(const void *root, visitor *visit) { walk(root, visit, 0); }

void tdestroy(void *root, void (*destroy)(void *)) {
  struct node *node = root;
  if (!node) return;
  touch(node, sizeof *node, 0);
  tdestroy(node->left, destroy), tdestroy(node->right, destroy);
  destroy((void *)node->key), release(node);
}

/* The host's hsearch_r is pure, once the table is in the program's memory. This is glibc's slot. */
struct _ENTRY {
  unsigned used;
  ENTRY entry;
};

int host_hsearch_r(ENTRY, ACTION, ENTRY **, struct hsearch_data *) __asm__("vs_host_hsearch_r");

static bool is_prime(size_t odd) {
  for (size_t divisor = 3; divisor * divisor <= odd; divisor += 2)
    if (odd % divisor == 0) return false;
  return true;
}

int hcreate_r(size_t count, struct hsearch_data *table) {
  if (!table) return errno = EINVAL, 0;
  if (LOAD(&table->table) || lacks_memory("hcreate", 0)) return 0;
  size_t size = count < 3 ? 3 : count | 1;
  while (!is_prime(size)) size += 2;
  size_t bytes = (size + 1) * sizeof *table->table;
  STORE(table, ((struct hsearch_data){memset(allocate(bytes, 1), 0, bytes), size, 0}));
  return 1;
}

int hsearch_r(ENTRY item, ACTION action, ENTRY **found, struct hsearch_data *table) {
  reads_string(item.key), touch(found, sizeof *found, VS_WRITES);
  touch(table, sizeof *table, action == ENTER ? VS_WRITES : 0);
  return host_hsearch_r(item, action, found, table);
}

void hdestroy_r(struct hsearch_data *table) {
  if (LOAD(&table->table)) release(table->table);
  STORE(&table->table, NULL);
}

static struct hsearch_data shared_table;

int hcreate(size_t count) { return hcreate_r(count, &shared_table); }

ENTRY *hsearch(ENTRY item, ACTION action) {
  ENTRY *found;
  return hsearch_r(item, action, &found, &shared_table), found;
}

void hdestroy(void) { hdestroy_r(&shared_table); }

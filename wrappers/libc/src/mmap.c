/* mmap and its kin. The host keeps shared mappings. A private one is a block
 * of the heap that is never freed, so that any use after munmap is a crash. */
#include "mmap.h"

#include <sys/mman.h>

#include "runtime.h"

static size_t whole_pages(size_t size) { return (size + PAGE - 1) & -PAGE; }

static int marks_for(int protection) { return (protection ? 0 : PAGE_NO_READ) | (protection & PROT_WRITE ? 0 : PAGE_NO_WRITE); }

static void check_protection(const char *call, int protection) {
  if (protection & PROT_EXEC) refuse("%s with PROT_EXEC is not modelled", call);
  if (protection & ~(PROT_READ | PROT_WRITE)) refuse("%s with the protection %#x is not modelled", call, protection);
}

static void check_flags(int flags) {
  /* These are about when pages are given, and the model always has them. */
  enum { HARMLESS = MAP_NORESERVE | MAP_POPULATE | MAP_STACK | MAP_LOCKED | MAP_NONBLOCK | MAP_DENYWRITE | MAP_EXECUTABLE };
  int unknown = flags & ~(MAP_TYPE | MAP_ANONYMOUS | HARMLESS);
  if (unknown & (MAP_FIXED | MAP_FIXED_NOREPLACE)) refuse("mmap with MAP_FIXED is not modelled");
  if (unknown & MAP_HUGETLB) refuse("mmap with MAP_HUGETLB is not modelled");
  if (unknown) refuse("mmap with the flag %#x is not modelled", unknown);
}

/* new_pages returns zeros: a block with such an alignment is never one that was freed. */
static char *new_pages(size_t size) {
  char *start = allocate(size, PAGE);
  memset(start - sizeof(uintptr_t), 0, sizeof(uintptr_t)); /* without its seal, free does not take it */
  return start;
}

static void *map_private(size_t size, int protection) {
  char *start = new_pages(size);
  for (size_t at = 0; marks_for(protection) && at < size; at += PAGE) mark_page((uintptr_t)start + at, marks_for(protection));
  return start;
}

static void *copy_file(size_t size, int protection, int fd, off_t offset) {
  int64_t length = REQUEST(copy_file, fd, offset, size);
  if (vs_channel.error) return errno = vs_channel.error, MAP_FAILED;
  if (length < 0) return map_private(size, protection); /* of /dev/zero */
  char *start = new_pages(size);
  receive_bytes(start, length);
  for (size_t at = 0; at < size; at += PAGE)
    mark_page((uintptr_t)start + at, marks_for(protection) | PAGE_OF_FILE | (at < (size_t)length ? 0 : PAGE_PAST_FILE));
  return start;
}

void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
  (void)hint;
  check_protection("mmap", protection);
  check_flags(flags);
  int type = flags & MAP_TYPE;
  bool anonymous = flags & MAP_ANONYMOUS;
  if (offset % PAGE) return errno = EINVAL, MAP_FAILED;
  if (!anonymous && fd < 0) return errno = EBADF, MAP_FAILED;
  if (!size) return errno = EINVAL, MAP_FAILED;
  if (size >> 47) return errno = ENOMEM, MAP_FAILED;
  if (!anonymous && offset < 0) return errno = EOVERFLOW, MAP_FAILED;
  if (anonymous && (type == MAP_PRIVATE || type == MAP_SHARED) && lacks_memory("mmap", size)) return MAP_FAILED;
  if (type == MAP_PRIVATE) return anonymous ? map_private(whole_pages(size), protection) : copy_file(whole_pages(size), protection, fd, offset);
  if (type != MAP_SHARED && (type != MAP_SHARED_VALIDATE || anonymous)) return errno = EINVAL, MAP_FAILED;
  return (void *)(anonymous ? SYSCALL(map_anonymous, size, protection) : SYSCALL(map_file, fd, offset, size, protection));
}

ALIAS(mmap64, mmap);

static int private_marks(const char *call, uintptr_t page) {
  int marks = in_heap(page) ? page_marks(page) : -1;
  if (marks < 0) refuse("%s of memory that is neither mapped by mmap nor whole pages of the heap is not modelled", call);
  return marks;
}

/* The first pages of the address space are never mapped, and a call on NULL is a common slip. */
static bool is_void(const void *start, size_t size) { return (uintptr_t)start < 16 * PAGE && size <= 1ul << 30; }

/* change_marks races with the accesses whose fate it changes. */
static void change_marks(uintptr_t page, int old, int marks) {
  if (threaded && old != marks) {
    mark_page(page, 0);
    touch((void *)page, PAGE, (old ^ marks) == PAGE_NO_WRITE ? 0 : VS_WRITES);
  }
  mark_page(page, marks);
}

int munmap(void *start, size_t size) {
  uintptr_t first = (uintptr_t)start;
  if (first % PAGE || !size || size >> 47) return fail_with(EINVAL);
  if (is_shared(first)) return SYSCALL(munmap, first, size);
  for (uintptr_t page = first; !is_void(start, size) && page < first + size; page += PAGE)
    change_marks(page, private_marks("munmap", page), PAGE_UNMAPPED);
  return 0;
}

int mprotect(void *start, size_t size, int protection) {
  uintptr_t first = (uintptr_t)start;
  check_protection("mprotect", protection);
  if (first % PAGE) return fail_with(EINVAL);
  if (size >> 47 || (size && is_void(start, size))) return fail_with(ENOMEM);
  if (is_shared(first)) return SYSCALL(mprotect, first, size, protection);
  for (uintptr_t page = first; page < first + size; page += PAGE) {
    int old = private_marks("mprotect", page);
    if (old & PAGE_UNMAPPED) return fail_with(ENOMEM);
    change_marks(page, old, (old & ~(PAGE_NO_READ | PAGE_NO_WRITE)) | marks_for(protection));
  }
  return 0;
}

/* check_mapped is all that a call does if it only tells the kernel where to keep pages. */
static int check_mapped(const char *call, const void *start, size_t size) {
  uintptr_t first = (uintptr_t)start & -PAGE, end = (uintptr_t)start + size;
  if (size >> 47 || (size && is_void(start, size))) return fail_with(ENOMEM);
  if (is_shared(first)) return send_string(call), SYSCALL(check_mapped, first, end - first);
  for (uintptr_t page = first; page < end && in_heap(page); page += PAGE)
    if (page_marks(page) == PAGE_UNMAPPED) return fail_with(ENOMEM);
  return 0;
}

int msync(void *start, size_t size, int flags) {
  if ((uintptr_t)start % PAGE || flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE) || (flags & MS_ASYNC && flags & MS_SYNC)) return fail_with(EINVAL);
  return check_mapped("msync", start, size);
}

static int discard(uintptr_t first, size_t size) {
  for (uintptr_t page = first; page < first + size; page += PAGE) {
    int marks = private_marks("MADV_DONTNEED", page);
    if (marks & PAGE_UNMAPPED) return fail_with(ENOMEM);
    if (marks & PAGE_OF_FILE) {
      if (!(marks & PAGE_NO_WRITE)) refuse("MADV_DONTNEED of a private, writable mapping of a file is not modelled");
      continue;
    }
    mark_page(page, 0);
    touch((void *)page, PAGE, VS_WRITES);
    memset((void *)page, 0, PAGE);
    mark_page(page, marks);
  }
  return 0;
}

int madvise(void *start, size_t size, int advice) {
  if ((uintptr_t)start % PAGE) return fail_with(EINVAL);
  switch (advice) {
  case MADV_DONTNEED:
    return is_shared((uintptr_t)start) ? check_mapped("madvise", start, size) : discard((uintptr_t)start, size);
  case MADV_NORMAL:
  case MADV_RANDOM:
  case MADV_SEQUENTIAL:
  case MADV_WILLNEED:
  case MADV_DOFORK:
  case MADV_HUGEPAGE:
  case MADV_NOHUGEPAGE:
  case MADV_DONTDUMP:
  case MADV_DODUMP: return check_mapped("madvise", start, size);
  }
  refuse("madvise with the advice %d is not modelled", advice);
}

int posix_madvise(void *start, size_t size, int advice) {
  if (advice == POSIX_MADV_DONTNEED) return 0; /* it may not discard anything */
  int kept = errno, error = madvise(start, size, advice) ? errno : 0;
  return errno = kept, error;
}

static void assume_lockable(void) { assume("locking memory stays within RLIMIT_MEMLOCK"); }

int mlock(const void *start, size_t size) { return assume_lockable(), check_mapped("mlock", start, size); }

int munlock(const void *start, size_t size) { return check_mapped("munlock", start, size); }

int mlockall(int flags) {
  if (!(flags & (MCL_CURRENT | MCL_FUTURE)) || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) return fail_with(EINVAL);
  return assume_lockable(), 0;
}

int munlockall(void) { return 0; }

/* Preloaded into lm, this makes one of its calls go wrong. FAULT is "CALLS NUMBER EFFECT":
 *   CALLS   write, flush, read, or the allocations of lua, sqlite, libc or the rest, which is core
 *   EFFECT  once: it fails. always: so do all later ones. kill, interrupt: that signal comes.
 * With the number 0 nothing fails, and the count of such calls is printed at the end. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's headers give parameters reserved names. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static char calls[16], effect[16];
static long number;
static atomic_long count;

/* Counting starts when lm has set up its signals: before that, it is the interpreter that runs. */
int sigaction(int which, const struct sigaction *action, struct sigaction *old) {
  int (*real)(int, const struct sigaction *, struct sigaction *);
  *(void **)&real = dlsym(RTLD_NEXT, "sigaction");
  const char *fault = getenv("FAULT"); // NOLINT(concurrency-mt-unsafe)
  char digits[16];
  if (which == SIGXFSZ && fault && sscanf(fault, "%15s %15s %15s", calls, digits, effect) == 3)
    number = strtol(digits, NULL, 10);
  return real(which, action, old);
}

__attribute__((destructor)) static void report(void) {
  if (!number)
    (void)fprintf(stderr, "calls: %ld\n", (long)count);
}

static bool is(const char *word, const char *other) {
  return strcmp(word, other) == 0;
}

static bool is_due(const char *kind) {
  if (!is(calls, kind))
    return false;
  long now = ++count;
  return number && (now == number || (now > number && is(effect, "always")));
}

static bool strike(int reason) {
  if (is(effect, "kill") || is(effect, "interrupt"))
    return kill(getpid(), is(effect, "kill") ? SIGKILL : SIGINT);
  errno = reason;
  return true;
}

static bool no_memory(void *caller) {
  struct dl_find_object found;
  if (!*calls || _dl_find_object(caller, &found))
    return false;
  const char *file = found.dlfo_link_map->l_name;
  if (strstr(file, "/libc.so") || strstr(file, "/ld-"))
    return is_due("libc") && strike(ENOMEM);
  return is_due(!*file ? "lua" : strstr(file, "libsqlite") ? "sqlite" : "core") && strike(ENOMEM);
}

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t items, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

void *malloc(size_t size) {
  return no_memory(__builtin_return_address(0)) ? NULL : libc_malloc(size);
}

void *calloc(size_t items, size_t size) {
  return no_memory(__builtin_return_address(0)) ? NULL : libc_calloc(items, size);
}

void *realloc(void *old, size_t size) {
  return size && no_memory(__builtin_return_address(0)) ? NULL : libc_realloc(old, size);
}

void *mmap(void *at, size_t size, int rights, int flags, int file, off_t offset) {
  void *(*real)(void *, size_t, int, int, int, off_t);
  *(void **)&real = dlsym(RTLD_NEXT, "mmap");
  return no_memory(__builtin_return_address(0)) ? MAP_FAILED
                                                : real(at, size, rights, flags, file, offset);
}

/* A failure that lasts is a full disk, and a single one an I/O error. */
static int disk_error(void) {
  return is(effect, "always") ? ENOSPC : EIO;
}

static bool no_write(void) {
  return is_due("write") && strike(disk_error());
}

/* The write that goes wrong is torn: half of it happens. */
static ssize_t write_by(long call, int file, const void *bytes, size_t size, off_t offset) {
  struct stat about;
  if (fstat(file, &about) || !S_ISREG(about.st_mode) || file <= STDERR_FILENO || !is_due("write"))
    return syscall(call, file, bytes, size, offset);
  if (!is(effect, "interrupt"))
    syscall(call, file, bytes, size / 2, offset);
  return strike(disk_error()) ? -1 : syscall(call, file, bytes, size, offset);
}

ssize_t write(int file, const void *bytes, size_t size) {
  return write_by(SYS_write, file, bytes, size, 0);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t offset) {
  return write_by(SYS_pwrite64, file, bytes, size, offset);
}

ssize_t pread64(int file, void *to, size_t size, off_t offset) {
  return is_due("read") && strike(EIO) ? -1 : syscall(SYS_pread64, file, to, size, offset);
}

/* The machine stays up, so nothing need reach the disk. */
int fsync(int file) {
  (void)file;
  return -no_write();
}

int fdatasync(int file) {
  return is_due("flush") && strike(EIO) ? -1 : fsync(file);
}

int ftruncate64(int file, off_t size) {
  return no_write() ? -1 : (int)syscall(SYS_ftruncate, file, size);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
  return no_write() ? -1 : renameat2(from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to) {
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
  return no_write() ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

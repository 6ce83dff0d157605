// Preloaded into a run of the application, this lists the files that it opens for writing or renames.
// Each entry in the file $A3D_WRITES is where the writing starts, a space, an absolute path and a NUL.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "real_function.h"

namespace {

// An application's global may take the place of `open`, `write` or `close`, so these are system calls.
int open_unnoted(int folder, const char *path, int flags) { return syscall(SYS_openat, folder, path, flags | O_CLOEXEC); }

void note(int file, bool appends) {
  const char *list = getenv("A3D_WRITES");
  struct stat status;
  if (!list || syscall(SYS_fstat, file, &status) || !S_ISREG(status.st_mode)) return;

  char link[32], entry[PATH_MAX + 32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  int start = sprintf(entry, "%lld ", appends ? (long long)status.st_size : 0);
  ssize_t length = syscall(SYS_readlink, link, entry + start, PATH_MAX);
  if (length < 0) return;
  entry[start + length] = 0;

  // One write, so that the entries of several processes stay whole.
  int out = open_unnoted(AT_FDCWD, list, O_WRONLY | O_APPEND);
  syscall(SYS_write, out, entry, start + length + 1);
  syscall(SYS_close, out);
}

int opened(int file) {
  int error = errno, flags = fcntl(file, F_GETFL);
  if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) note(file, flags & O_APPEND);
  errno = error;
  return file;
}

FILE *opened(FILE *stream) {
  if (stream) opened(fileno(stream));
  return stream;
}

int renamed(int failure, int folder, const char *path) {
  int error = errno, file = failure ? -1 : open_unnoted(folder, path, O_PATH);
  if (file >= 0) note(file, false), syscall(SYS_close, file);
  errno = error;
  return failure;
}

// The last argument of open. If the caller gave none, the C library ignores what this finds.
#define MODE ({ va_list rest; va_start(rest, flags); int mode = va_arg(rest, int); va_end(rest); mode; })

}  // namespace

extern "C" {

#define A3D_OPENERS(SIZE)                                                                                     \
  int open##SIZE(const char *path, int flags, ...) { return opened(REAL(open##SIZE)(path, flags, MODE)); }    \
  int openat##SIZE(int folder, const char *path, int flags, ...) {                                            \
    return opened(REAL(openat##SIZE)(folder, path, flags, MODE));                                             \
  }                                                                                                           \
  int creat##SIZE(const char *path, mode_t mode) { return opened(REAL(creat##SIZE)(path, mode)); }            \
  FILE *fopen##SIZE(const char *path, const char *mode) { return opened(REAL(fopen##SIZE)(path, mode)); }     \
  FILE *freopen##SIZE(const char *path, const char *mode, FILE *stream) {                                     \
    return opened(REAL(freopen##SIZE)(path, mode, stream));                                                   \
  }
A3D_OPENERS()
A3D_OPENERS(64)

int rename(const char *from, const char *to) noexcept { return renamed(REAL(rename)(from, to), AT_FDCWD, to); }

int renameat(int source, const char *from, int folder, const char *to) noexcept {
  return renamed(REAL(renameat)(source, from, folder, to), folder, to);
}

int renameat2(int source, const char *from, int folder, const char *to, unsigned flags) noexcept {
  return renamed(syscall(SYS_renameat2, source, from, folder, to, flags), folder, to);
}
}

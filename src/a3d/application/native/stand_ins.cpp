// Preloaded into a build, this leads a compiler that is started by its absolute path to a3d's stand-in of that name.
//
// The compiler need not exist, since a Makefile may name the one on its author's machine. A script, such as a site's
// own wrapper, runs as it is, and is caught when it starts the real compiler. A3D_BUILD names the build's folder.
//
// All of this may run between vfork and exec, so it allocates nothing.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

struct Tool {
  const char *name, *folder;
};
const Tool TOOLS[] = {{"cc", "compilers"},    {"gcc", "compilers"},     {"clang", "compilers"}, {"c++", "compilers"},
                      {"g++", "compilers"},   {"clang++", "compilers"}, {"nvcc", "cuda/bin"},   {"bin2c", "cuda/bin"}};

// Whether a file's name is the tool's, with this machine's triple before it or a version after it.
bool is_named(const char *file, const char *tool) {
  const char *end = file + strlen(file), *dash = strrchr(file, '-');
  if (dash && dash[1] && dash + 1 + strspn(dash + 1, "0123456789.") == end)
    end = dash;
  size_t length = strlen(tool);
  if (size_t(end - file) < length || strncmp(end - length, tool, length))
    return false;
  const char *start = end - length;
  return start == file || (start[-1] == '-' && !strncmp(file, "x86_64-", 7) && strstr(file, "-linux-"));
}

bool exists(const char *path) { return syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0; }

bool is_script(const char *path) {
  char start[2] = {};
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return false;
  bool has_start = read(file, start, 2) == 2;
  close(file);
  return has_start && start[0] == '#' && start[1] == '!';
}

// A program's path, or that of its stand-in.
class Program {
public:
  explicit Program(const char *given) : path(given) {
    const char *build = getenv("A3D_BUILD");
    if (!build || !given || given[0] != '/')
      return;
    // The application may itself make a program of such a name.
    size_t length = strlen(build);
    if (!strncmp(given, build, length) && given[length] == '/')
      return;
    int error = errno;
    for (const Tool &tool : TOOLS) {
      if (!is_named(strrchr(given, '/') + 1, tool.name) || is_script(given))
        continue;
      snprintf(stand_in, sizeof stand_in, "%s/%s/%s", build, tool.folder, tool.name);
      if (exists(stand_in))
        path = stand_in;
    }
    errno = error;
  }

  const char *path;

private:
  char stand_in[PATH_MAX];
};

// Make looks for a program before it starts it. Only Make is told that a missing compiler is there, and only in a
// folder named bin, so that other searches of the file system get true answers.
class Lookup : public Program {
public:
  explicit Lookup(const char *given) : Program(is_make() ? given : nullptr) {
    int error = errno;
    if (!path || path == given || !is_in_bin(given) || exists(given))
      path = given;
    errno = error;
  }

private:
  static bool is_make() {
    return !strcmp(program_invocation_short_name, "make") || !strcmp(program_invocation_short_name, "gmake");
  }
  static bool is_in_bin(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash - path >= 4 && !strncmp(slash - 4, "/bin", 4);
  }
};

int count_arguments(va_list rest) {
  int count = 1;
  while (va_arg(rest, char *))
    count++;
  return count;
}

// The C library's functions are looked up when we are loaded, unless another library's constructor calls one first.
#define NEXT(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))
#define REAL(name) (next_##name ? next_##name : NEXT(name))
auto next_execve = NEXT(execve), next_execvpe = NEXT(execvpe);
auto next_posix_spawn = NEXT(posix_spawn), next_posix_spawnp = NEXT(posix_spawnp);
auto next_eaccess = NEXT(eaccess);

} // namespace

// The C library's execl and its kin do not call its execve through the symbol, so each is replaced. After this,
// `words` holds the arguments and `rest` is at what follows them.
#define COLLECT_WORDS(first)                                                                                           \
  va_list rest;                                                                                                        \
  va_start(rest, first);                                                                                               \
  int count = count_arguments(rest);                                                                                   \
  va_end(rest);                                                                                                        \
  char **words = static_cast<char **>(__builtin_alloca((count + 1) * sizeof(char *)));                                 \
  words[0] = const_cast<char *>(first);                                                                                \
  va_start(rest, first);                                                                                               \
  for (int i = 1; i <= count; i++)                                                                                     \
  words[i] = va_arg(rest, char *)

extern "C" {

int execve(const char *path, char *const words[], char *const variables[]) noexcept {
  return REAL(execve)(Program(path).path, words, variables);
}

int execvpe(const char *path, char *const words[], char *const variables[]) noexcept {
  return REAL(execvpe)(Program(path).path, words, variables);
}

int execv(const char *path, char *const words[]) noexcept { return execve(path, words, environ); }

int execvp(const char *path, char *const words[]) noexcept { return execvpe(path, words, environ); }

int execl(const char *path, const char *first, ...) noexcept {
  COLLECT_WORDS(first);
  va_end(rest);
  return execv(path, words);
}

int execlp(const char *path, const char *first, ...) noexcept {
  COLLECT_WORDS(first);
  va_end(rest);
  return execvp(path, words);
}

int execle(const char *path, const char *first, ...) noexcept {
  COLLECT_WORDS(first);
  char **variables = va_arg(rest, char **);
  va_end(rest);
  return execve(path, words, variables);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const variables[]) {
  return REAL(posix_spawn)(child, Program(path).path, actions, attributes, words, variables);
}

int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const words[], char *const variables[]) {
  return REAL(posix_spawnp)(child, Program(path).path, actions, attributes, words, variables);
}

int eaccess(const char *path, int mode) noexcept { return REAL(eaccess)(Lookup(path).path, mode); }

// Programs call one or the other, by the age of the C library that they were built for. On x86-64 both are the
// system call, with its layout of the result.
int status_of(const char *path, void *status) __asm__("stat");
int status_of(const char *path, void *status) { return syscall(SYS_newfstatat, AT_FDCWD, Lookup(path).path, status, 0); }

int old_status_of(int, const char *path, void *status) __asm__("__xstat");
int old_status_of(int, const char *path, void *status) {
  return syscall(SYS_newfstatat, AT_FDCWD, Lookup(path).path, status, 0);
}

} // extern "C"

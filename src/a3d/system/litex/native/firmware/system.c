// What a C program expects of an operating system: arguments, standard streams and a clock. There are no files.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#include "soc.h"

// An application may have its own.
#define DEFAULT __attribute__((weak))

int main(int argc, char **argv);
void __libc_init_array(void);

static int put(char byte, FILE *stream) {
  if (byte == '\n') uart_put('\r');
  uart_put(byte);
  return (unsigned char)byte;
}

// As a terminal does, it shows what is typed, and takes Ctrl-D for the end.
static int get(FILE *stream) {
  int byte;
  while ((byte = uart_poll()) < 0) continue;
  return byte == 4 ? _FDEV_EOF : put(byte == '\r' ? '\n' : byte, stream);
}

static FILE serial_port = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
FILE *const stdin = &serial_port, *const stdout = &serial_port, *const stderr = &serial_port;

// The line's first words may set variables, as in a shell. Nothing can be quoted.
void a3d_start(void) {
  static char line[1024], *words[sizeof line / 2 + 2] = {"firmware"};
  int count = 1;
  fputs("a3d: arguments? ", stderr);
  fgets(line, sizeof line, stdin);
  for (char *word = strtok(line, " \t\n"); word; word = strtok(NULL, " \t\n")) {
    if (count == 1 && *word != '-' && strchr(word, '=')) putenv(word);
    else words[count++] = word;
  }
  __libc_init_array();
  exit(main(count, words));
}

void _exit(int status) {
  fprintf(stderr, "a3d: the program ended with status %d\n", status);
  for (;;) continue;
}

void a3d_trap(unsigned cause, void *place) {
  fprintf(stderr, "a3d: exception %u at %p\n", cause, place);
  _exit(134);
}

DEFAULT int getpid(void) { return 1; }
DEFAULT int kill(int process, int signal) { _exit(128 + signal); }

DEFAULT int gettimeofday(struct timeval *moment, void *zone) {
  uint64_t cycles = cycles_since_reset();
  moment->tv_sec = cycles / CLOCK_HZ;
  moment->tv_usec = cycles % CLOCK_HZ / (CLOCK_HZ / 1000000);
  return 0;
}

DEFAULT clock_t times(struct tms *spent) {
  *spent = (struct tms){.tms_utime = cycles_since_reset() * CLOCKS_PER_SEC / CLOCK_HZ};
  return spent->tms_utime;
}

static int no_files(void) {
  errno = ENOSYS;
  return -1;
}

DEFAULT int open(const char *name, int flags, ...) { return no_files(); }
DEFAULT int close(int file) { return no_files(); }
DEFAULT ssize_t read(int file, void *bytes, size_t count) { return no_files(); }
DEFAULT ssize_t write(int file, const void *bytes, size_t count) { return no_files(); }
DEFAULT off_t lseek(int file, off_t offset, int whence) { return no_files(); }

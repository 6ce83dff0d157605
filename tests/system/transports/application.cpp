// Each argument is a number of rounds for a call of rig.py's `spin`, or `fork` for a child that makes one call.
// It prints each call's status, and whether a clean one was right.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "card.h"

static void spin(uint32_t rounds) {
  uint32_t table[3] = {7, 8, 9}, expected[3] = {7, 8, 9}, x = 7;
  void *ports[] = {&rounds, table};
  uint64_t counts[] = {1, 3};
  uint32_t status = a3d::card::run(1, ports, counts, nullptr);
  for (uint32_t i = 0; i < rounds; i++) x = x * 1664525u + 1013904223u;
  if (!status) expected[x % 3] = x;
  printf(memcmp(table, expected, sizeof table) ? "wrong\n" : "%u\n", status);
  fflush(stdout);
}

int main(int count, char **words) {
  static pid_t parent = getpid();
  atexit([] {
    if (getpid() != parent) printf("child\n");  // Only the rest of its exit flushes this.
  });
  for (int n = 1; n < count; n++) {
    if (strcmp(words[n], "fork")) {
      spin(atoi(words[n]));
      continue;
    }
    usleep(300'000);  // XRT's thread has then begun to wait.
    if (pid_t child = fork()) {
      int ending;
      waitpid(child, &ending, 0);
      if (!WIFEXITED(ending) || WEXITSTATUS(ending) != 7) return 1;
    } else {
      alarm(20);
      spin(1);
      exit(7);
    }
  }
}

/* Arrays in an anonymous mapping with a guard page, in a mapped file, and in an arena that is opened bit by bit. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "random.h"

long kernel(const int *counts, const unsigned char *text, const double *levels, double *sums, int n) {
  long total = 0;
  for (int i = 0; i < n; i++) {
    total += counts[i] * text[i];
    sums[i] = levels[i] + counts[i];
  }
  return total;
}

static char *arena;
static void *take(size_t bytes) { return (arena += bytes) - bytes; }

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  char *guarded = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(guarded + 4096, 4096, PROT_NONE);
  int *counts = (int *)(guarded + 4096) - 40;
  const unsigned char *text = mmap(NULL, 1 << 20, PROT_READ, MAP_SHARED, open("random.h", O_RDONLY), 0);
  arena = mmap(NULL, 1L << 32, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  mprotect(arena, 4096, PROT_READ | PROT_WRITE);
  double *sums = take(40 * sizeof(double)), *levels = take(40 * sizeof(double));
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < 40; i++) counts[i] = draw() % 100, levels[i] = draw() / 7.0;
    printf("%ld\n", kernel(counts, text, levels, sums, 40));
    printf("%.17g %.17g\n", sums[3], sums[39]);
  }
}

"""What a call does beyond its arrays, to the heap and the output, happens once or not at all."""

import pytest
from extraction.extraction import Extraction

LATE_FAILURE = """#include <malloc.h>
#include "random.h"
int *kernel(int *old, int n) {
  int *next = malloc(200 * sizeof(int));
  for (int i = 0; i < 4; i++) printf("%d ", next[i] = old[i] + n);
  free(old);
  if (n == 5) next[0] = getenv("HOME") != NULL;
  return next;
}
int main(int argc, char **argv) {
  int *values = calloc(4, sizeof(int)), seed = atoi(argv[1]);
  size_t used = 0;
  for (int call = 0; call < 600; call++) {
    values = kernel(values, call % 3 + 3 * (seed - 1));
    if (call == 100) used = mallinfo2().uordblks;
  }
  if (seed > 1) printf("%d\\n", mallinfo2().uordblks > used + 30000);
}
"""


def test_a_call_that_falls_back_late_has_printed_and_freed_nothing(tmp_path):
    """The program also prints whether its heap has grown."""
    assert Extraction(tmp_path, {"main.c": LATE_FAILURE}).prepare().offloaded(2) == (400, 200)


def test_output_on_a_path_that_is_cut_for_another_reason(tmp_path):
    source = """#include "random.h"
int kernel(int n) {
  if (n > 5) printf("%d\\n", n), n += getenv("HOME") != NULL;
  return n * n;
}
int main(int argc, char **argv) { printf("%d\\n", kernel(atoi(argv[1]))); }
"""
    assert Extraction(tmp_path, {"main.c": source}).prepare().offloaded(2, 7) == (1, 1)


WARNING = """#include "random.h"
typedef struct { int *data, room; } Buffer;
void kernel(Buffer *buffer, int n) {
  if (n > buffer->room) buffer->data = realloc(buffer->data, (buffer->room = n) * sizeof(int));
  for (int i = 0; i < n; i++) buffer->data[i] = i * i;
  if (n == 2) printf("only %d\\n", n);
}
int main(int argc, char **argv) {
  Buffer buffer = {malloc(8 * sizeof(int)), 8};
  kernel(&buffer, atoi(argv[1]));
  printf("%d\\n", buffer.data[0]);
}
"""


@pytest.mark.slow
def test_growth_and_output_that_no_run_has_cost_no_ports(tmp_path):
    done = Extraction(tmp_path, {"main.c": WARNING}, run="./app 7").prepare()
    assert "_blocks" not in done.text
    assert "printed" not in done.text
    assert done.offloaded(2, 5, 9) == (1, 2)


TWO_VIEWS = """#include <sys/mman.h>
#include "random.h"
void kernel(const int *from, int *to, int n) {
  for (int i = 1; i < n; i++) to[i] = from[i - 1] + 1;
}
int main(int argc, char **argv) {
  FILE *file = tmpfile();
  fwrite((int[64]){0}, sizeof(int), 64, file), fflush(file);
  int *from = mmap(0, 256, PROT_READ, MAP_SHARED, fileno(file), 0), *to = calloc(64, sizeof(int));
  if (atoi(argv[1]) == 2) {
    to = mmap(0, 256, PROT_READ, MAP_SHARED, fileno(file), 0);
    mprotect(to, 256, PROT_READ | PROT_WRITE);
  }
  kernel(from, to, 64);
  printf("%d\\n", to[63]);
}
"""


def test_a_shared_mapping_that_becomes_writable_stays_on_the_processor(tmp_path):
    assert Extraction(tmp_path, {"main.c": TWO_VIEWS}).prepare().offloaded(1, 2) == (1, 1)

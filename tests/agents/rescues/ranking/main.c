/* The kernel sorts with the C library's qsort, whose source the tools do not have. */
#include <stdio.h>
#include <stdlib.h>

static unsigned state;
static unsigned draw(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

typedef struct { int key, serial; } Item;

static int by_key(const void *one, const void *other) {
  const Item *a = one, *b = other;
  return a->key != b->key ? a->key - b->key : a->serial - b->serial;
}

long rank_by_key(Item *items, int n) {
  qsort(items, n, sizeof *items, by_key);
  long moved = 0;
  for (int i = 0; i < n; i++) moved += abs(items[i].serial - i);
  return moved;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  Item items[200];
  for (int call = 0; call < 4; call++) {
    int n = 200 - 30 * call;
    for (int i = 0; i < n; i++) items[i] = (Item){draw() % 150, i};
    printf("%ld\n", rank_by_key(items, n));
    for (int i = 0; i < n; i++) printf("%d %d\n", items[i].key, items[i].serial);
  }
}

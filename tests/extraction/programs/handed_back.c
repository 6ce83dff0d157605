/* Heap blocks that outlive a call, or that the call frees: kept, resized, replaced and dangling ones. */
#include "random.h"

typedef struct Node { int value; struct Node *next; } Node;
typedef struct {
  double *cache;            /* made on first use */
  int *log, length, room;   /* grown by realloc */
  short *latest;            /* freed and made again, often at the same address */
  long *scratch;            /* left dangling */
  Node *stack;
} State;

char *kernel(State *s, const int *data, int n) {
  if (!s->cache) s->cache = calloc(16, sizeof(double));
  s->scratch = malloc(n * sizeof(long));
  for (int i = 0; i < n; i++) s->scratch[i] = data[i] * 3L;
  for (int i = 0; i < n; i++) {
    s->cache[data[i] % 16] += s->scratch[n - 1 - i] * 0.5;
    if (s->length == s->room) s->log = realloc(s->log, (s->room = 2 * s->room + 1) * sizeof(int));
    s->log[s->length++] = data[i];
  }
  free(s->scratch);

  short first = s->latest ? s->latest[3] : 7;
  free(s->latest);
  s->latest = malloc(4 * sizeof(short));
  for (int i = 0; i < 4; i++) s->latest[i] = first + data[i];

  for (int i = 0; i < n; i++) {
    if (i % 3 == 2 || (i == 0 && s->stack)) {
      Node *top = s->stack;
      s->stack = top->next;
      free(top);
    } else {
      Node *node = malloc(sizeof(Node));
      node->value = data[i], node->next = s->stack;
      s->stack = node;
    }
  }

  char *word = malloc(n + 1);
  for (int i = 0; i < n; i++) word[i] = 'a' + data[i] % 26;
  word[n] = 0;
  return word;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  State s = {0};
  for (int call = 0; call < 5; call++) {
    int data[12], n = 8 + call;
    for (int i = 0; i < n; i++) data[i] = draw() % 1000;
    char *word = kernel(&s, data, n);
    printf("%s %d %d %g\n", word, s.latest[0], s.scratch != NULL, s.cache[data[0] % 16]);
    free(word);
  }
  for (int i = 0; i < s.length; i++) printf("%d ", s.log[i]);
  for (Node *node = s.stack, *next; node; node = next) printf("%d\n", node->value), next = node->next, free(node);
  free(s.cache), free(s.log), free(s.latest);
}

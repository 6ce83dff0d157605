// The first loop of each function is judged. Its name says what the verdict must be: `tolerated` is yes under a tolerance.
#include <math.h>
#include <string.h>
#include <vector>

struct Cell { double *value, *next; int count; };
static unsigned seed;
static unsigned draw() { return seed = seed * 69069u + 1; }
static int greater(int a, int b) { return a > b ? a : b; }
static void push(double *y, int at, double term) { y[at] += term; }
static void smooth(double *to, const double *from, int n) {
  for (int i = 1; i < n; i++) to[i] = from[i] + from[i - 1];
}
static int longest_run(const char *text, int n) {
  int lengths[64] = {0}, best = 0;
  for (int i = 0; i < n; i++) best = greater(best, ++lengths[text[i] & 63]);
  return best;
}

extern "C" {
void yes_map(double *y, const double *x, int n) { for (int i = 0; i < n; i++) y[i] = sqrt(x[i]); }
void yes_in_place(double *x, int n) { for (int i = 0; i < n; i++) x[i] = x[i] * x[i]; }
void yes_stencil(double *y, const double *x, int n) { for (int i = 1; i < n; i++) y[i] = x[i - 1] + x[i + 1]; }
void yes_members(Cell *c) { for (int i = 1; i < c->count; i++) c->next[i] = c->value[i - 1]; }
void yes_pointers(double *y, const double *x, const double *end) { while (x < end) *y++ = 2 * *x++; }
double yes_sum(const double *x, int n) { double s = 0; for (int i = 0; i < n; i++) s += x[i] * x[i]; return s; }
void yes_sum_in_memory(double *s, const double *x, int n) { for (int i = 0; i < n; i++) *s += x[i]; }
int yes_greatest(const int *x, int n) { int m = 0; for (int i = 0; i < n; i++) if (x[i] > m) m = x[i]; return m; }
void yes_gather(double *y, const double *x, const int *at, int n) { for (int i = 0; i < n; i++) y[i] = x[at[i]]; }
void yes_old_style(double *y, const double *a, int n) {
  int i, j;
  double s;
  for (i = 0; i < n; i++) {
    s = 1;
    for (j = 0; j < n; j++) s = s * a[i * n + j] + 1;
    y[i] = s;
  }
}
void yes_rows(double *y, const double *x, int n) { for (int r = 0; r < n; r++) smooth(y + r * n, x + r * n, n); }
void yes_private_table(int *y, const char *text, int n) { for (int i = 0; i < n; i++) y[i] = longest_run(text + i, 9); }
void yes_vector(std::vector<double> &y, const std::vector<double> &x) { for (size_t i = 0; i < x.size(); i++) y[i] = x[i]; }
void yes_range(std::vector<double> &y) { for (double &each : y) each *= 3; }
void yes_scatter(int *count, const int *bin, int n) { for (int i = 0; i < n; i++) { int b = bin[i]; count[b]++; } }

void tolerated_scatter(double *y, const int *at, int n) { for (int i = 0; i < n; i++) push(y, at[i], 0.1 * i); }
void tolerated_forces(double **f, double **x, int **neighbours, const int *list, int n) {
  for (int ii = 0; ii < n; ii++) {
    int i = list[ii], *row = neighbours[i];
    for (int k = 0; k < 9; k++) {
      int j = row[k];
      double d = x[i][0] - x[j][0];
      f[i][0] += d * d;
      f[j][0] -= d * d;
    }
  }
}

void no_prefix(double *x, int n) { for (int i = 1; i < n; i++) x[i] = x[i - 1] * 0.5 + x[i]; }
void no_filter(double *y, const double *x, int n) { double s = 0; for (int i = 0; i < n; i++) y[i] = s += x[i]; }
double no_horner(const double *c, double x, int n) { double s = 0; for (int i = 0; i < n; i++) s = s * x + c[i]; return s; }
void no_random(unsigned *y, int n) { for (int i = 0; i < n; i++) y[i] = draw(); }
void no_ranks(int *rank, int *count, const int *bin, int n) { for (int i = 0; i < n; i++) rank[i] = count[bin[i]]++; }
void no_capped_scatter(int *count, const int *bin, int n) { for (int i = 0; i < n; i++) if (count[bin[i]] < 9) count[bin[i]]++; }
void no_permutation(int *y, const int *at, int n) { for (int i = 0; i < n; i++) y[at[i]] = i; }
void no_scatter_and_reset(int *count, const int *bin, int n) { for (int i = 0; i < n; i++) count[bin[i]]++, count[i] = 0; }
void no_float_scatter(float *y, const int *at, int n) { for (int i = 0; i < n; i++) y[at[i]] += 0.1f * i; }
int no_append(int *y, const int *x, int n) { int k = 0; for (int i = 0; i < n; i++) if (x[i]) y[k++] = i; return k; }
void no_time_steps(double *a, double *b, int n) { for (int t = 0; t < n; t++) smooth(b, a, n), smooth(a, b, n); }
void no_repeats(double *a, double *b, int n) { for (int t = 0; t < n; t++) smooth(b, a, n); }
void no_two_buffers(double *a, int n) { for (int t = 0; t < n; t++) smooth(a + t % 2 * n, a + (t + 1) % 2 * n, n); }
void no_inner_sweeps(double *x, int n) { for (int t = 0; t < n; t++) for (int i = 0; i < n; i++) x[i] = sqrt(x[i]); }
void no_relaxation(double *x, const int *at, int n) { for (int i = 0; i < n; i++) x[i] = x[at[i]] / 2; }
int no_chase(const int *next, int at) { while (next[at]) at = next[at]; return at; }
}

// Output from inside a kernel, between that of the host: C's and C++'s, to known streams and to given ones.
#include <iomanip>
#include <iostream>
#include <string>

#include "random.h"

static void report(std::ostream &to, int step, float size) { to << std::setw(4) << step << ' ' << std::fixed << size << std::endl; }

double kernel(double *x, int n, const std::string &name, FILE *log, std::ostream &out) {
  char mark[4] = "a.";
  double residual = 0;
  for (int step = 0; step < 5; step++) {
    residual = 0;
    for (int i = 1; i < n; i++) residual += x[i] = (x[i] + x[i - 1]) * 0.45;
    mark[0]++;
    printf("step %2d \"%s\" %.17g %lu %c 100%% %g\n", step, mark, residual, 1ul << (60 + step % 4), 'x' + step % 2, -0.0);
    if (residual > 1e9) fprintf(stderr, "it diverges: %p\n", x);
    if (residual < 0) puts("never");
    if (step % 2) fprintf(log, "%5.2f|%-4s|\n", x[0], name.c_str());
    std::cout << name << ": " << std::setprecision(3 + step) << std::scientific << residual << " " << (step > 2) << '\n';
    report(out, step, x[1]);
    putchar('.');
    fflush(stdout);
  }
  return residual;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  for (int call = 0; call < 3; call++) {
    double x[9];
    for (double &value : x) value = draw() % 1000 / 7.0;
    printf("call %d\n", call);
    printf("%g\n", kernel(x, 9, call ? "solver" : "a name that is too long to be kept inline", stdout, std::cout));
  }
}

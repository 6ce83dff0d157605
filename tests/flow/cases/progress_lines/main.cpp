// A solver that prints its residual in each iteration, and returns the residuals in a vector that grows.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

std::vector<double> relax(double *u, int n, const char *name) {
  std::vector<double> residuals;
  for (int iteration = 0; iteration < 6; iteration++) {
    double residual = 0;
    for (int i = 1; i < n - 1; i++) {
      double change = 0.5 * (u[i - 1] + u[i + 1]) - u[i];
      u[i] += change;
      residual += change * change;
    }
    printf("%s %d %.17g\n", name, iteration, residual);
    residuals.push_back(residual);
  }
  std::cout << "iterations " << residuals.size() << std::endl;
  return residuals;
}

int main(int argc, char **argv) {
  srand(atoi(argv[1]));
  for (const char *name : {"first", "second"}) {
    double u[24];
    for (double &value : u) value = rand() / (double)RAND_MAX;
    printf("%.17g\n", relax(u, 24, name).back());
  }
}

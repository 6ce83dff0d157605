// Whole numbers, with each kind of loop and of return.
#include "a3d_kernel.h"

using a3d::at;

constexpr int N = 16;

extern "C" void whole(
    const int next[N],  // a chain that ends with -1
    int out[N],
    const int &count,
    int &steps  // its length
) {
  if (count == 0) return;
  steps = 0;
  int i = 1;
  LOOP_CHAIN: while (i >= 0) i = next[at(i, count)], steps++;
  LOOP_I:
  for (int k = 0; k < count; k++) {
    int sum = 0;
    LOOP_TAPS:
    for (int tap = 0; tap < 3; tap++) {
      sum += next[at((k + tap) & 7, count)];
    }
    out[at(k, count)] = sum;
  }
}

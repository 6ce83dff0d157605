// What a kernel's IR needs to run as C++: its operations, as ir/semantics.py defines them, and its counters.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#include "a3d_call.h"

template <int W> using U = unsigned _BitInt(W);
template <int W> using S = _BitInt(W + 1);

template <int W> S<W> sign(U<W> a) { return (S<W>)((U<W + 1>)a << 1) >> 1; }
template <class T> T divide(T a, T b) { return b ? a / b : (T)0; }
template <class T> T modulo(T a, T b) { return b ? a % b : (T)0; }

// A shift's amount, or the limit if it is larger.
template <int W> unsigned at_most(U<W> amount, unsigned limit) { return (U<W + 32>)amount < limit ? amount : limit; }

template <int W> U<W> isqrt(U<W> x) {
  U<W + 2> root = 0;
  for (U<W + 2> bit = (U<W + 2>)1 << (W - 1) / 2; bit; bit >>= 1)
    if ((root | bit) * (root | bit) <= x) root |= bit;
  return root;
}

inline float real(U<32> a) { return __builtin_bit_cast(float, a); }
inline double real(U<64> a) { return __builtin_bit_cast(double, a); }
inline U<32> bits(float x) { return __builtin_bit_cast(U<32>, x); }
inline U<64> bits(double x) { return __builtin_bit_cast(U<64>, x); }
inline unsigned order(double a, double b) { return a == b ? 1 : a > b ? 2 : a < b ? 4 : 8; }
inline __int128 whole(double x) { return __builtin_fabs(x) < 0x1p127 ? (__int128)x : 0; }

constexpr uint64_t JUNK = 0x5A5A5A5A5A5A5A5B;

// A RAM word that holds several neighbouring elements of an array.
template <int W, int LANES, class T> U<W> packed(const T *array, uint64_t elements, uint64_t index) {
  U<W> word = 0;
  for (uint64_t lane = 0; lane < LANES && index < elements && index * LANES + lane < elements; lane++)
    word |= (U<W>)(U<W / LANES>)array[index * LANES + lane] << lane * (W / LANES);
  return word;
}

// By number of iterations, how many entries of a loop ran that many.
struct Trips {
  struct Length {
    uint64_t iterations, entries;
    Length *next;
  } *lengths[1024];
  uint64_t iterations;

  __attribute__((noinline)) void leave() {
    Length **link = &lengths[iterations % 1024];
    while (*link && (*link)->iterations != iterations) link = &(*link)->next;
    if (!*link) *link = new Length{iterations, 0, nullptr};
    (*link)->entries++;
    iterations = 0;
  }
};

// Appends one call's counts to the file that A3D_COUNTS names, as a line of JSON, and clears them.
inline void report(uint64_t *exits, int exit_count, Trips *loops, int loop_count) {
  FILE *out = fopen(getenv("A3D_COUNTS"), "a");
  if (!out) abort();
  fputs("[[", out);
  for (int n = 0; n < exit_count; exits[n++] = 0) fprintf(out, "%s%lu", n ? "," : "", exits[n]);
  fputs("],[", out);
  const char *comma = "";
  for (int n = 0; n < loop_count; loops[n++] = {})
    for (Trips::Length *length : loops[n].lengths)
      for (; length; length = length->next, comma = ",")
        fprintf(out, "%s[%d,%lu,%lu]", comma, n, length->iterations, length->entries);
  fputs("]]\n", out);
  if (fclose(out)) abort();
}

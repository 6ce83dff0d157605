// Compares one elementary function with this machine's C library, on seeded arguments. A3D_SET is the namespace of ours.
//
//   c_library NAME TYPE COUNT PLACES    prints `x, y, result` for a few arguments,
//                                       or `differs x y` if the two are over PLACES last places apart
//
// The printed ones are those on which the library is not correctly rounded. They tell it apart from other libraries.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmath>
#include <random>

#include "a3d_glibc.h"

static bool failed;
extern "C" void a3d_check(bool ok, uint32_t) noexcept { failed |= !ok; }

namespace {

constexpr int MOST_PRINTED = 32;

std::mt19937_64 bits;

double uniform(double low, double high) { return low + (high - low) * (bits() >> 11) * 0x1p-53; }

// Any bits, an ordinary size, the whole range of an exponential, or a neighbour of a short fraction.
template <class T> T argument() {
  switch (uint64_t word = bits(); word % 6) {
    case 0: return word = bits(), *(T *)&word;
    case 1: return uniform(-4, 4);
    case 2: return uniform(-1100, 1100) / (sizeof(T) == 4 ? 7 : 1);
    case 3: return rint(uniform(-256, 256)) / 64 + ldexp(uniform(-1, 1), uniform(-60, -4));
    default: return copysign(exp2(uniform(-8, 5)), uniform(-1, 1));
  }
}

template <class T> bool is_within(int places, T result, T wanted) {
  if (!memcmp(&result, &wanted, sizeof result)) return true;
  return places && is_within<T>(places - 1, std::nextafter(result, wanted), wanted);
}

template <class T, class Ours, class Library, class Exact>
int compare(long count, int places, Ours ours, Library library, Exact exact) {
  for (int printed = 0; count--;) {
    T x = argument<T>(), y = argument<T>();
    failed = false;
    T result = ours(x, y), wanted = library(x, y);
    if (failed) continue;
    if (!is_within(places, result, wanted)) return printf("differs %a %a\n", x, y), 0;
    // Long doubles are slow, and the last arguments are enough.
    bool is_telling = count < 200000 && printed < MOST_PRINTED && isnormal(wanted) && isfinite(y) && wanted != (T)exact(x, y);
    if (is_telling) printf("%a, %a, %a\n", x, y, wanted), printed++;
  }
  return 0;
}

}  // namespace

int main(int, char **words) {
#define A3D_COMPARE_AS(T, name, ...)                                                                 \
  if (!strcmp(words[1], #name) && !strcmp(words[2], #T))                                             \
    return compare<T>(                                                                               \
        atol(words[3]), atoi(words[4]), [](T x, T y) { return A3D_SET::name(__VA_ARGS__); },         \
        [](T x, T y) { return a3d::libm::name(__VA_ARGS__); }, [](T x, T y) { return name##l(__VA_ARGS__); });
#define A3D_COMPARE(name, ...) A3D_COMPARE_AS(float, name, __VA_ARGS__) A3D_COMPARE_AS(double, name, __VA_ARGS__)
  A3D_COMPARISONS
  return 1;
}

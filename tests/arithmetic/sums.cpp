// Adds up `count` terms, the first being the start. The odd ones are subtracted with their sign changed.
#include "a3d_sums.h"

template <class Group, class Sum> double total(const double *terms, int count) {
  Group sum = Group(terms[0]);
  Sum accumulator(sum);
  for (int i = 1; i < count; i++) {
    if (i % 2) accumulator -= a3d::Ieee<double>(-terms[i]);
    else accumulator += a3d::Ieee<double>(terms[i]);
  }
  accumulator.store(sum);
  return __builtin_bit_cast(double, a3d::core::double_bits(sum));
}

extern "C" void sums(const int &kind, const double *terms, const int &count, double &result) {
  using namespace a3d;
  using Narrow = Fixed<20, 8>;
  if (kind == 0) result = total<float64, RealSum<float64, -80, 20, 8, 20>>(terms, count);
  if (kind == 1) result = total<Ieee<double>, RealSum<Ieee<double>, -3, 4, 8>>(terms, count);
  if (kind == 2) result = total<Narrow, FixedSum<Narrow, 8>>(terms, count);
  if (kind == 3) result = Drifting<double, -13>(terms[0]) < Ieee<double>(terms[1]);
}

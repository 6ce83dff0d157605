// Sines and cosines with glibc's bits; see a3d_glibc.h. A cosine is the sine of a quarter turn more.
#pragma once
#include "a3d_glibc_exp_log.h"

namespace a3d::core::glibc {

constexpr double HALF_PI_HEAD = 0x1.921fb54442d18p0, HALF_PI_TAIL = 0x1.1a62633145c07p-54;
constexpr double INVERSE_HALF_PI = 0x1.45f306dc9c883p-1;

// quarters * pi / 2 + head + tail.
struct Angle {
  int32_t quarters;
  Double head, tail;
};

// Cody and Waite's reduction, with pi / 2 in four parts.
inline Angle reduced(Double x) {
  Steps quarters(fma(x, INVERSE_HALF_PI, 0x1.8p52), 0x1.8p52);
  auto less = [&](Double rest, double part) { return fma(quarters.value, -part, rest); };
  constexpr double third_part = -0x1.cb3b398p-55, fourth_part = -0x1.d747f23e32ed7p-83;
  Double second = less(less(x, 0x1.921fb58p0), -0x1.dde973cp-27);
  Double third = less(second, third_part), fourth = less(third, fourth_part);
  return {quarters.count, fourth, less(second - third, third_part) + less(third - fourth, fourth_part)};
}

// The sine of a head below 0.126 and its tail.
inline Double small_sin(Double head, Double tail) {
  Double square = head * head;
  Double series = fma(square, -0x1.addffc2fcdf59p-26, 0x1.71de27b9a7ed9p-19);
  series = fma(square, fma(square, series, -0x1.a01a019db08b8p-13), 0x1.1111111110ecep-7);
  series = fma(square, series, -0x1.5555555555555p-3);
  return head + fma(square, fma(series, head, tail * as_double(-0.5)), tail);
}

// The sine or the cosine of |head + tail|, by the addition theorem around the nearest multiple of 1/128.
inline Double from_table(bool is_cosine, Double head, Double signed_tail) {
  Steps node(fabs(head) + as_double(0x1.8p45), 0x1.8p45);
  Double tail = negated_if(head < as_double(0.0), signed_tail), offset = fabs(head) - node.value;
  Double r = is_cosine ? offset + tail : offset, square = r * r;

  Double odd = fma(r * square, fma(square, 0x1.11110e829872fp-7, -0x1.5555555555515p-3), is_cosine ? r : tail);
  Double even = square * fma(square, fma(square, 0x1.6c16bedd9e239p-10, -0x1.5555555555535p-5), 0.5);
  Double sine = is_cosine ? -odd : r + odd;  // negated for a cosine, whose slope is minus a sine
  Double versine = is_cosine ? even : fma(r, tail, even);

  int own = (node.count & 127) << 1 | is_cosine, other = own ^ 1;
  Double correction = fma(-versine, TURN_HEAD[own], fma(sine, TURN_TAIL[other], TURN_TAIL[own]));
  return as_double(TURN_HEAD[own]) + fma(sine, TURN_HEAD[other], correction);
}

// Where glibc changes to another reduction, at about 10^8, this raises PRECISION.
inline Double turned_sin(Double x, int quarters) {
  Double size = fabs(x), tail = as_double(HALF_PI_TAIL);
  require(size < as_double(0x1.921fbp26), PRECISION);
  Angle angle = reduced(x);
  angle.quarters += quarters;
  if (size < as_double(0x1.b6p-1)) {
    angle = {quarters, x, as_double(0.0)};
  } else if (size < as_double(0x1.368fdp1)) {
    Double rest = as_double(HALF_PI_HEAD) - size, sum = rest + tail;
    angle = quarters ? Angle{0, sum, rest - sum + tail} : Angle{x < as_double(0.0) ? 3 : 1, rest, tail};
  }

  bool is_cosine = angle.quarters & 1, is_small = fabs(angle.head) < as_double(0.126);
  Double value = !is_cosine & is_small ? small_sin(angle.head, angle.tail) : from_table(is_cosine, angle.head, angle.tail);
  return negated_if(angle.quarters & 2, is_cosine ? value : copysign(value, angle.head));
}

// Payne and Hanek's reduction of a float: only 96 bits of 2 / pi matter to the fraction of the product.
inline Angle reduced_far(Double x) {
  uint64_t bits = bits_of(x);
  int exponent = (bits >> 52) - 1024, first = exponent >> 3 & 15;
  uint64_t digits = (uint32_t)(bits << 12 >> 41 | 1 << 23) << (exponent & 7);
  uint64_t product = digits * TWO_OVER_PI_BITS[first] << 32;
  product += digits * TWO_OVER_PI_BITS[first + 4] + (digits * TWO_OVER_PI_BITS[first + 8] >> 32);

  int32_t quarters = (product + (1ull << 61)) >> 62;
  Double rest = as_double((int64_t)(product << 2) >> 2) * as_double(HALF_PI_HEAD * 0x1p-62);
  return {bits >> 63 ? -quarters : quarters, negated_if(bits >> 63, rest), as_double(0.0)};
}

// The nearest number of quarter turns, for a float below 120.
inline int32_t nearest_quarter(Double x) {
  return (integer<int32_t>(x * as_double(INVERSE_HALF_PI * 0x1p24)) + (1 << 23)) >> 24;
}

inline Single turned_sin(Single narrow, int quarters) {
  Double x = as_double(narrow);
  require(fabs(x) < infinity<Double>(), PRECISION);
  bool is_far = !(fabs(x) < as_double(120.0));
  Double near = is_far ? as_double(0.0) : x;
  int32_t turns = nearest_quarter(near);
  Angle angle = is_far ? reduced_far(x) : Angle{turns, fma(turns, -HALF_PI_HEAD, near), as_double(0.0)};

  // The two polynomials have one form: first + a * power + (b + c r^2) * power * r^2.
  bool is_cosine = (angle.quarters + quarters) & 1;
  Double r = angle.head, square = r * r, power = square * (is_cosine ? square : r);
  Double first = is_cosine ? fma(square, -0x1.ffffffd0c621cp-2, 1.0) : r;
  double a = is_cosine ? 0x1.55553e1068f19p-5 : -0x1.555545995a603p-3;
  double b = is_cosine ? -0x1.6c087e89a359dp-10 : 0x1.1107605230bc4p-7;
  double c = is_cosine ? 0x1.99343027bf8c3p-16 : -0x1.994eb3774cf24p-13;
  Double value = fma(fma(square, c, b), power * square, fma(power, a, first));
  value = is_cosine ? value : copysign(value, r);  // for the sign of a zero
  return binary<float>(negated_if((angle.quarters + quarters) & 2, value));
}

template <class R> R sin(R x) { return turned_sin(x, 0); }
template <class R> R cos(R x) { return turned_sin(x, 1); }

}  // namespace a3d::core::glibc

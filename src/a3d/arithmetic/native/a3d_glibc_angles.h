// The tangent and the inverse trigonometric functions of doubles, with glibc's bits; see a3d_glibc.h.
// Near zero each is an odd polynomial. Elsewhere it is Gal's method: a series around a node of an accurate table.
#pragma once
#include "a3d_glibc_angle_tables.h"
#include "a3d_glibc_sin.h"

namespace a3d::core::glibc {

// A polynomial by Horner's rule in fused operations. The coefficients are by rising power.
inline Double fused_horner(Double, double last) { return as_double(last); }
template <class... Later> Double fused_horner(Double x, double first, Later... later) {
  return fma(x, fused_horner(x, later...), first);
}

// Any other argument raises PRECISION. It becomes zero, which is safe to turn into an index.
inline Double within(Double x, double limit) {
  bool is_inside = fabs(x) <= as_double(limit);
  require(is_inside, PRECISION);
  return is_inside ? x : as_double(0.0);
}

// What the rounding of a + b loses, by Dekker's method.
inline Double lost_in_sum(Double a, Double b) {
  bool is_ordered = fabs(a) > fabs(b);
  return (is_ordered ? a : b) - (a + b) + (is_ordered ? b : a);
}

// dividend - quotient * divisor.
inline Double remainder_of(Double dividend, Double divisor, Double quotient) {
  Double product = divisor * quotient;
  return dividend - product - fma(divisor, quotient, -product);
}

inline Angle reduced_for_tangent(Double x) {
  Angle far = reduced(x);
  if (fabs(x) > as_double(25.0)) return {far.quarters, far.head + far.tail, lost_in_sum(far.head, far.tail)};

  // For a few turns, pi / 2 in three parts is enough.
  constexpr double third_part = -0x1.cb3b399d747f2p-55;
  Double quarters = as_double(far.quarters), second = fma(quarters, 0x1.dde973cp-27, fma(quarters, -0x1.921fb58p0, x));
  Double head = fma(quarters, -third_part, second);
  return {far.quarters, head, fma(quarters, -third_part, second - head)};
}

// Where glibc changes to another reduction, at 10^8, this raises PRECISION.
inline Double tan(Double argument) {
  Double x = within(argument, 1e8);
  bool is_reduced = fabs(x) > as_double(0x1.92f1ap-1);
  Angle angle = is_reduced ? reduced_for_tangent(x) : Angle{0, x, as_double(0.0)};
  bool is_cotangent = angle.quarters & 1, is_negative = angle.head < as_double(0.0);
  Double size = fabs(angle.head), one = as_double(1.0);

  if (size <= as_double(0x1.f212dp-5)) {
    Double square = size * size;
    Double series = fused_horner(square, 0x1.5555555555555p-2, 0x1.11111111107c6p-3, 0x1.ba1ba1cdb8745p-5,
                                 0x1.664ed49cfc666p-6, 0x1.2385a3cf2e4eap-7);
    Double rest = fma(angle.head * square, series, is_reduced ? angle.tail : x);
    if (!is_cotangent) return is_reduced ? angle.head + rest : rest;

    Double tangent = angle.head + rest, inverse = one / tangent;
    Double correction = fma(-lost_in_sum(angle.head, rest), inverse, remainder_of(one, tangent, inverse)) / tangent;
    Double sum = inverse + correction;
    return -(inverse - sum + correction + sum);
  }

  // The addition theorem, with the tangent of the distance from the node.
  int node = integer<int>(fma(size, 256.0, -15.5)) & 255;
  Double r = size - as_double(TAN_NODE[node]) + negated_if(is_negative, angle.tail), square = r * r;
  Double step = fma(r * square, fma(square, 0x1.11112e0a6b45fp-3, 0x1.5555555554dbdp-2), r);
  Double tangent = as_double(TAN_VALUE[node]), cotangent = as_double(COT_VALUE[node]);
  Double change = step * (tangent + cotangent) / (is_cotangent ? tangent + step : cotangent - step);
  return negated_if(is_negative != is_cotangent, is_cotangent ? cotangent - change : tangent + change);
}

// The arctangent of a number up to 1, in the parts that atan and atan2 put together in their several ways.
struct Arctangent {
  Double u, cube, series;  // below 1/16 it is u + cube * series
  int node;
  Double distance, at_node;

  explicit Arctangent(Double u) : u(u) {
    Double square = u * u;
    cube = u * square;
    series = fused_horner(square, -0x1.5555555555555p-2, 0x1.99999999997fdp-3, -0x1.24924923f7603p-3,
                          0x1.c71c6e5129a3bp-4, -0x1.7458022b13c25p-4, 0x1.375f08b31cbcep-4);
    node = (Steps(u + as_double(0x1.8p44), 0x1.8p44).count - 16) & 255;
    distance = u - as_double(ATAN_NODE[node]), at_node = as_double(ATAN_SERIES<0>[node]);
  }

  // At r from the node it is at_node + r * slope(r), and that slope is the node's own plus r * curve(r).
  Double curve(Double r) const {
    return fused_horner(r, ATAN_SERIES<2>[node], ATAN_SERIES<3>[node], ATAN_SERIES<4>[node], ATAN_SERIES<5>[node]);
  }
  Double slope(Double r) const { return fma(r, curve(r), ATAN_SERIES<1>[node]); }

  // head + tail, plus or minus the arctangent of a small u + rest.
  Double small_beside(Double head, Double tail, bool subtracts, Double rest) const {
    Double first = negated_if(subtracts, u), sum = head + first;
    return head - sum + first + tail + negated_if(subtracts, rest) + negated_if(subtracts, cube * series) + sum;
  }
};

// From 1 on it is pi / 2 - atan(1 / x).
inline Double atan(Double x) {
  require_number(x);
  Double one = as_double(1.0), half_pi = as_double(HALF_PI_HEAD), size = fabs(x);
  bool is_steep = size >= one;
  Double inverse = one / size, remainder = remainder_of(one, size, inverse);
  Arctangent parts(is_steep ? inverse : size);

  Double r = is_steep ? fma(remainder, inverse, parts.distance) : parts.distance, slope = parts.slope(r);
  Double angle = is_steep ? half_pi - parts.at_node + fma(-slope, r, HALF_PI_TAIL) : fma(slope, r, parts.at_node);
  if (size < as_double(0x1p-4)) angle = fma(parts.cube, parts.series, size);
  if (size >= as_double(16.0)) angle = parts.small_beside(half_pi, as_double(HALF_PI_TAIL), true, remainder * inverse);
  return copysign(size >= as_double(0x1.49ff2p52) ? half_pi : angle, x);
}

// The sizes of a point's coordinates. One with an infinity, or the origin, becomes a plain point at the same angle.
template <class R> struct Direction {
  R up, across;
  bool is_left;

  Direction(R y, R x) : up(fabs(y)), across(fabs(x)), is_left(bits_of(as_double(x)) >> 63) {
    require_number(x), require_number(y);
    R zero = number<R>(0), one = number<R>(1);
    bool is_far_up = up == infinity<R>(), is_far_across = across == infinity<R>();
    if (is_far_up | is_far_across) up = is_far_up ? one : zero, across = is_far_across ? one : zero;
    if (up == zero) across = one;
  }
};

// The arctangent of the smaller coordinate over the larger, measured from the nearer axis.
inline Double atan2(Double y, Double x) {
  Direction<Double> point(y, x);
  bool is_steep = point.is_left ? point.across < point.up : point.across <= point.up;
  Double smaller = is_steep ? point.across : point.up, larger = is_steep ? point.up : point.across;

  // The remainder must neither underflow nor overflow. It cannot matter if the two are far apart.
  bool are_far_apart = (int)(bits_of(larger) >> 52) - (int)(bits_of(smaller) >> 52) >= 57;
  double factor = smaller < as_double(0x1p-500) ? 0x1p500 : larger > as_double(0x1p500) ? 0x1p-500 : 1.0;
  Double scale = as_double(are_far_apart ? 1.0 : factor), dividend = smaller * scale, divisor = larger * scale;
  Arctangent parts(dividend / divisor);
  Double rest = are_far_apart ? as_double(0.0) : remainder_of(dividend, divisor, parts.u) / divisor;

  bool is_small = parts.u < as_double(0x1p-4);
  Double r = parts.distance + rest, curve = parts.curve(r), own_slope = as_double(ATAN_SERIES<1>[parts.node]);
  if (!is_steep & !point.is_left) {
    Double change = fma(r, own_slope, fma(lost_in_sum(parts.distance, rest), own_slope, r * r * curve));
    return copysign(is_small ? parts.u + fma(parts.cube, parts.series, rest) : parts.at_node + change, y);
  }

  bool subtracts = !(is_steep & point.is_left);
  Double head = as_double(is_steep ? HALF_PI_HEAD : 2 * HALF_PI_HEAD);
  Double tail = as_double(is_steep ? HALF_PI_TAIL : 2 * HALF_PI_TAIL);
  Double angle = head + negated_if(subtracts, parts.at_node) + fma(negated_if(subtracts, r), parts.slope(r), tail);
  return copysign(is_small ? parts.small_beside(head, tail, subtracts, rest) : angle, y);
}

// What asin and acos have in common, for |x|.
struct Arcsine {
  bool is_small, is_near_one;
  Double cube, series;     // near zero it is x + cube * series
  Double at_node, change;  // in the table's range it is their sum
  Double z;                // near one it is pi / 2 - 2 asin(sqrt(z))
  Double root, factor;     // their product is that root

  explicit Arcsine(Double x) {
    Double size = fabs(within(x, 1)), half = as_double(0.5);
    is_small = size < as_double(0.125), is_near_one = size >= as_double(0.96875);
    z = is_near_one ? half * (as_double(1.0) - size) : size * size;
    cube = x * z;
    series = fused_horner(z, 0x1.55555555554f9p-3, 0x1.333333336127dp-4, 0x1.6db6dae42c0e4p-5, 0x1.f1c7e04f4ad99p-6,
                          0x1.6e442c822d419p-6, 0x1.292d80f453c72p-6);

    int node = (integer<int>(size * as_double(256.0)) - 32) & 255;
    Double r = size - as_double(ASIN_NODE[node]);
    Double curve = fused_horner(r, ASIN_SERIES<2>[node], ASIN_SERIES<3>[node], ASIN_SERIES<4>[node],
                                ASIN_SERIES<5>[node], ASIN_SERIES<6>[node], ASIN_SERIES<7>[node],
                                ASIN_SERIES<8>[node], ASIN_SERIES<9>[node], ASIN_SERIES<10>[node]);
    at_node = as_double(ASIN_SERIES<0>[node]);
    change = fma(r, ASIN_SERIES<1>[node], fma(r * r, curve, ASIN_TAIL[node]));

    // The table's guess at 1 / sqrt(z) is improved by a polynomial, and then by a step of Newton's method.
    Double guess = times_power(as_double(INVERSE_ROOT[bits_of(z) >> 46 & 127]), 511 - (int64_t)(bits_of(z) >> 53));
    Double inverse = guess * fused_horner(fma(-(guess * guess), z, 1.0), 0x1.fffffffecc1ddp-1, 0x1.fffffff757304p-2,
                                          0x1.800496769c91ap-2, 0x1.4006318d1dab9p-2);
    root = inverse * z, factor = fma(-root, inverse * half, 1.5);
  }

  // sqrt(z) - head, for some leading bits of the root.
  Double root_tail(Double head) const { return fma(-head, head, z) / fma(factor, root, head); }
};

inline Double asin(Double x) {
  Arcsine parts(x);
  if (parts.is_small) return fma(parts.series, parts.cube, x);
  if (!parts.is_near_one) return copysign(parts.at_node + parts.change, x);

  Double head = Steps(parts.root + as_double(0x1p24), 0x1p24).value, tail = parts.root_tail(head), root = head + tail;
  Double lost = fma(-(root + root), parts.series * parts.z, fma(tail, -2.0, HALF_PI_TAIL));
  return copysign(parts.z == as_double(0.0) ? as_double(HALF_PI_HEAD) : lost + fma(head, -2.0, HALF_PI_HEAD), x);
}

inline Double acos(Double x) {
  Arcsine parts(x);
  Double half_pi = as_double(HALF_PI_HEAD), half_pi_tail = as_double(HALF_PI_TAIL);
  bool is_positive = x > as_double(0.0);
  if (parts.is_small) {
    Double rest = half_pi - x;
    return rest + fma(-parts.series, parts.cube, half_pi - rest - x + half_pi_tail);
  }
  if (!parts.is_near_one)
    return half_pi + negated_if(is_positive, parts.at_node) + (half_pi_tail + negated_if(is_positive, parts.change));

  Double head = fma(parts.root, -0x1p27, fma(parts.root, 0x1p27, parts.root)), tail = parts.root_tail(head);
  Double excess = parts.series * parts.z * (head + tail);
  Double half = is_positive ? tail + excess + head : half_pi_tail - tail - excess + (half_pi - head);
  if (parts.z == as_double(0.0)) half = is_positive ? as_double(0.0) : half_pi;
  return half + half;
}

}  // namespace a3d::core::glibc

// The tangent and the inverse trigonometric functions of floats, with glibc's bits; see a3d_glibc.h.
// They are computed in float, with no fused operation.
#pragma once
#include "a3d_glibc_angles.h"
#include "a3d_glibc_derived.h"

namespace a3d::core::glibc {

inline Single single(double value) { return number<Single>(value); }

// The first twelve bits, whose products are exact.
inline Single leading_bits(Single x) { return binary<float>(from_bits(bits_of(as_double(x)) >> 41 << 41)); }

// tan(x + tail), or minus its inverse, within an eighth of a turn. Near that end it uses the distance from there.
inline Single reduced_tangent(Single x, Single tail, bool is_cotangent) {
  Single one = single(1), two = single(2), sign = is_cotangent ? -one : one;
  bool is_negative = x < single(0), is_mirrored = fabs(x) >= single(0x1.59428p-1);
  Single r = is_mirrored ? single(0x1.921fb4p-1) - fabs(x) + (single(0x1.4442dp-25) - negated_if(is_negative, tail)) : x;
  if (is_mirrored) tail = single(0);

  Single square = r * r, cube = square * r, fourth = square * square;
  Single low = horner(fourth, 0x1.111112p-3, 0x1.664f48p-6, 0x1.d6d22cp-9, 0x1.344d9p-11, 0x1.47e88ap-14, -0x1.375cbep-16);
  Single high = horner(fourth, 0x1.ba1ba2p-5, 0x1.226e3ep-7, 0x1.7dbc9p-10, 0x1.026f72p-12, 0x1.2b80f4p-14, 0x1.b2a708p-16);
  Single excess = tail + square * (cube * (low + square * high) + tail) + single(0x1.555556p-2) * cube;
  bool is_tiny = fabs(r) < single(0x1p-13);
  Single tangent = is_tiny ? r : r + excess;

  Single ratio = (is_mirrored ? tangent * tangent : -one) / (is_mirrored ? tangent + sign : tangent);
  if (is_mirrored) return negated_if(is_negative, sign - two * (is_tiny ? r : r - (ratio - excess)));
  if (!is_cotangent) return tangent;

  // One step of Newton's method on the inverse.
  Single head = leading_bits(tangent), inverse = leading_bits(ratio);
  return is_tiny ? ratio : inverse + ratio * (one + inverse * head + inverse * (excess - (head - r)));
}

inline Single tan(Single narrow) {
  Double x = as_double(narrow);
  require(fabs(x) < infinity<Double>(), PRECISION);
  bool is_far = !(fabs(x) < as_double(120.0)), is_reduced = fabs(narrow) > single(0x1.921fb4p-1);
  int32_t turns = is_reduced ? nearest_quarter(is_far ? as_double(0.0) : x) : 0;
  Angle angle = is_far ? reduced_far(x) : Angle{turns, x - as_double(turns) * as_double(HALF_PI_HEAD), as_double(0.0)};
  Single head = binary<float>(angle.head);
  return reduced_tangent(head, binary<float>(angle.head - as_double(head)), angle.quarters & 1);
}

// The addition theorem takes the argument near to 0, 1/2, 1, 3/2 or infinity, whose arctangents are known.
inline Single atan(Single x) {
  static constexpr double HEADS[4] = {0x1.dac67p-2, 0x1.921fb4p-1, 0x1.f730bcp-1, 0x1.921fb4p0};
  static constexpr double TAILS[4] = {0x1.586ed2p-28, 0x1.4442dp-25, 0x1.281f68p-25, 0x1.4442dp-24};
  require_number(x);
  Single size = fabs(x), one = single(1);
  bool is_small = size < single(0.4375);
  int node = size < single(0.6875) ? 0 : size < single(1.1875) ? 1 : size < single(2.4375) ? 2 : 3;
  Single centre = single(node == 0 ? 0.5 : node == 1 ? 1.0 : 1.5);
  Single ratio = (node == 3 ? -one : size - centre) / (node == 3 ? size : one + centre * size);

  Single r = is_small ? size : ratio, square = r * r, fourth = square * square;
  Single low = horner(fourth, 0x1.555556p-2, 0x1.24924ap-3, 0x1.745cdcp-4, 0x1.10d66ap-4, 0x1.97b4b2p-5, 0x1.0ad3aep-6);
  Single high = horner(fourth, -0x1.99999ap-3, -0x1.c71c7p-4, -0x1.3b0f2ap-4, -0x1.dde2d6p-5, -0x1.2b4442p-5);
  Single excess = r * (square * low + fourth * high);
  Single angle = is_small ? r - excess : single(HEADS[node]) - (excess - single(TAILS[node]) - r);
  return copysign(size >= single(0x1p25) ? single(HALF_PI_HEAD) : angle, x);
}

inline Single atan2(Single y, Single x) {
  Direction<Single> point(y, x);
  Single angle = atan(point.up / point.across);
  bool is_mirrored = point.is_left & (point.across != single(0));
  return copysign(is_mirrored ? single(0x1.921fb6p1) - (angle + single(0x1.777a5cp-24)) : angle, y);
}

// From 1/2 on it is pi / 2 - 2 asin(sqrt((1 - x) / 2)).
inline Single asin(Single x) {
  Single size = fabs(x), half = single(0.5), two = single(2);
  require(size <= single(1), PRECISION);
  Single z = size < half ? x * x : (single(1) - size) * half;
  Single excess = z * horner(z, 0x1.5555c8p-3, 0x1.3301e4p-4, 0x1.747e4ap-5, 0x1.8c283cp-6, 0x1.596d28p-5);
  if (size < half) return x + x * excess;

  Single quarter_pi = single(0x1.921fb6p-1), half_pi_tail = single(-0x1.777a5cp-25), root = core::sqrt(z);
  if (size >= single(0x1.f33334p-1)) return copysign(two * quarter_pi - (two * (root + root * excess) - half_pi_tail), x);
  Single head = leading_bits(root), tail = (z - head * head) / (root + head);
  return copysign(quarter_pi - (two * root * excess - (half_pi_tail - two * tail) - (quarter_pi - two * head)), x);
}

// The same identity, around a rational function for the arcsine.
inline Single acos(Single x) {
  Single size = fabs(x), half = single(0.5), two = single(2);
  Single half_pi = single(0x1.921fb4p0), half_pi_tail = single(0x1.4442dp-24);
  require(size <= single(1), PRECISION);
  Single z = size < half ? x * x : (single(1) - size) * half;
  Single numerator = horner(z, 0x1.555556p-3, -0x1.4d612p-2, 0x1.9c155p-3, -0x1.48228cp-5, 0x1.9efe08p-11, 0x1.23de1p-15);
  Single excess = z * numerator / horner(z, 1.0, -0x1.33a272p1, 0x1.02ae5ap1, -0x1.6066c2p-1, 0x1.3b8c5cp-4);
  if (size <= single(0x1p-26)) return half_pi + half_pi_tail;
  if (size < half) return half_pi - (x - (half_pi_tail - x * excess));

  Single root = core::sqrt(z), head = leading_bits(root);
  if (x < single(0)) return two * half_pi - two * (root + (excess * root - half_pi_tail));
  return z == single(0) ? z : two * (head + (excess * root + (z - head * head) / (root + head)));
}

}  // namespace a3d::core::glibc

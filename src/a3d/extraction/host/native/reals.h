// The cases in which the hardware's IEEE arithmetic need not give the processor's bits. Such a call falls back.
#pragma once
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "walk.h"

namespace a3d::host {

// The hardware always rounds to nearest, keeps subnormals and never traps. A program can tell its processor otherwise.
inline bool has_default_arithmetic() {
#if defined __x86_64__
  constexpr unsigned DENORMALS_ARE_ZERO = 0x40;
  bool traps = _MM_GET_EXCEPTION_MASK() != _MM_MASK_MASK;
  return !traps && !(_mm_getcsr() & (_MM_ROUND_MASK | _MM_FLUSH_ZERO_MASK | DENORMALS_ARE_ZERO));
#elif defined __aarch64__
  uint64_t control;  // Every such choice is a bit of this register.
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return !control;
#elif defined __riscv && !defined __riscv_flen
  return true;  // Arithmetic in software has no modes.
#else
#error "the floating-point modes of this processor are not known"
#endif
}

inline bool is_nan(const Field &field, const char *bytes) {
  float single;
  double wide;
  if (field.bytes == sizeof single) return memcpy(&single, bytes, sizeof single), __builtin_isnan(single);
  return memcpy(&wide, bytes, sizeof wide), __builtin_isnan(wide);
}

// A NaN with other bits than arithmetic makes, such as a statistics package's mark for a missing value.
inline bool has_payload(const Field &field, const char *bytes) {
  if (!is_nan(field, bytes)) return false;
  if (field.bytes == sizeof(float)) return load_element<uint32_t>(bytes, 0) << 1 != 0xff800000;
  return load_element<uint64_t>(bytes, 0) << 1 != 0xfff0000000000000;
}

inline bool is_negative(const Field &field, const char *bytes) {
  if (field.bytes == sizeof(float)) return load_element<uint32_t>(bytes, 0) >> 31;
  return load_element<uint64_t>(bytes, 0) >> 63;
}

// The quick test, which nearly always says no.
template <class Real> bool has_nan(const void *values, uint64_t count) {
  Unsigned<sizeof(Real)> found = 0;
  for (uint64_t n = 0; n < count; n++) found |= __builtin_isnan(load_element<Real>(values, n));
  return found;
}

inline bool results_have_nan(const Plan &plan, const Ports &ports) {
  for (const Field &field : plan.fields) {
    if (!field.real || !(field.access & WRITE) || field.port < 0 || ports.pieces[field.port].size) continue;
    auto test = field.bytes == sizeof(float) ? has_nan<float> : has_nan<double>;
    if (test(ports.results[field.port], ports.counts[field.port])) return true;
  }
  return false;
}

// Whether `test` holds for any real that the kernel may access in this way.
template <class Test> bool any_real(const Walk &walk, Access access, Test test) {
  bool found = false;
  for (const Segment &segment : walk.segments)
    for (const Field &field : walk.fields(segment.region))
      if (field.real && field.access & access && field.port >= 0)
        walk.each(segment, field, [&](char *slot, int64_t position) { found |= test(field, slot, position); });
  return found;
}

inline bool is_minus_one(const Field &field, const char *bytes) {
  if (field.bytes == sizeof(float)) return load_element<float>(bytes, 0) == -1;
  return load_element<double>(bytes, 0) == -1;
}

// The signs with which a NaN among a call's results is certainly the application's, if no negation has touched it.
// The NaNs among the inputs and literals must all have that sign. The hardware makes a NaN negative if it is new, or if
// any operand is a negative NaN, so a positive one has never met a new one.
inline Signs certain_nan_signs(const Walk &walk, const Ports &ports) {
  Signs given = walk.plan.nan_literals;
  bool is_spoilt = any_real(walk, READ, [&](const Field &field, const char *slot, int64_t) {
    if (is_nan(field, slot)) (is_negative(field, slot) ? given.negative : given.positive) = true;
    // A compiler that inlines the call may turn a product with this argument into a negation.
    bool may_negate = ports.counts[field.port] == 1 && is_minus_one(field, slot);
    return may_negate || has_payload(field, slot);
  });
  if (is_spoilt || (given.positive && given.negative)) return {};
#ifndef __x86_64__
  given.negative = false;  // Other processors make positive NaNs.
#endif
  return given;
}

// Whether a call's results, which are still on the ports, hold a new NaN whose bits depend on the application's compiler.
inline bool has_uncertain_nan(const Walk &walk, const Ports &ports) {
  if (!results_have_nan(walk.plan, ports)) return false;
  Signs certain = certain_nan_signs(walk, ports);
  return any_real(walk, WRITE, [&](const Field &field, const char *slot, int64_t position) {
    if (ports.pieces[field.port].size) return false;  // It is in a narrow format, which has no NaN.
    const char *result = (const char *)ports.results[field.port] + position * field.bytes;
    if (!is_nan(field, result) || !memcmp(result, slot, field.bytes)) return false;
    return field.sign_may_change || !(is_negative(field, result) ? certain.negative : certain.positive);
  });
}

}  // namespace a3d::host

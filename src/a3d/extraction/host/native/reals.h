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

// Whether a call's results, which are still on the ports, hold a NaN that can only have come from an invalid operation.
// Its sign is printed, and depends on where the application's compiler put each negation. A NaN that may have lost an
// input's payload counts too, as does one from NaNs of both signs: which wins depends on the compiler's order of operands.
inline bool made_nan(const Walk &walk, const Ports &ports) {
  auto is_new_nan = [&](const Field &field, const char *slot, int64_t position) {
    if (ports.pieces[field.port].size) return false;  // It is in a narrow format, which has no NaN.
    const char *result = (const char *)ports.results[field.port] + position * field.bytes;
    return is_nan(field, result) && memcmp(result, slot, field.bytes);
  };
  auto was_nan = [](const Field &field, const char *slot, int64_t) { return is_nan(field, slot); };
  auto had_payload = [](const Field &field, const char *slot, int64_t) { return has_payload(field, slot); };
  auto had_nan = [&](bool negative) {
    return any_real(walk, READ, [&](const Field &field, const char *slot, int64_t) {
      return is_nan(field, slot) && is_negative(field, slot) == negative;
    });
  };
  if (!results_have_nan(walk.plan, ports) || !any_real(walk, WRITE, is_new_nan)) return false;
  if (!walk.may_overreach && any_real(walk, READ, had_payload)) return true;
  if (!walk.may_overreach && had_nan(true) && had_nan(false)) return true;
  if (walk.plan.names_nan) return false;
  return walk.may_overreach || !any_real(walk, READ, was_nan);  // What lies past an object is no input.
}

}  // namespace a3d::host

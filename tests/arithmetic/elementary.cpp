// Each elementary function on arrays: as the hardware computes it, as the C library does, and in long double.
#include "a3d_kernel.h"
#ifdef CHOICES
#include CHOICES
#endif

// As in an external tool's hardware, a failed guard is only noted, and the function runs on.
static uint32_t failed;
extern "C" void a3d_check(bool ok, uint32_t status) noexcept { failed |= ok ? 0 : status; }

template <class T, class Function, class... A> T hardware(Function function, A... x) {
  auto result = function(a3d::Ieee<T>(x)...).value;
  return *(T *)&result;  // An ac_ieee_float holds just the bits.
}

#define DEFINE(name, T, ...)                                                                                \
  extern "C" void name##_##T(long count, T *x, T *y, T *ours, T *library, long double *exact, int *status) { \
    for (long i = 0; i < count; i++) {                                                                      \
      failed = 0;                                                                                           \
      ours[i] = hardware<T>([](auto... x) { return a3d::name(x...); }, __VA_ARGS__);                        \
      status[i] = failed;                                                                                   \
      library[i] = a3d::libm::name(__VA_ARGS__);                                                            \
      exact[i] = __builtin_##name##l(__VA_ARGS__);                                                          \
    }                                                                                                       \
  }
#define UNARY(name) DEFINE(name, float, x[i]) DEFINE(name, double, x[i])
#define BINARY(name) DEFINE(name, float, x[i], y[i]) DEFINE(name, double, x[i], y[i])
A3D_UNARY_FUNCTIONS(UNARY)
A3D_BINARY_FUNCTIONS(BINARY)

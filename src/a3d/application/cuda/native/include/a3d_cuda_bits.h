// The intrinsics on integers and their bits.
#pragma once

#include "a3d_cuda_math.h"

// Each of the selector's four low digits picks one of the eight bytes of `high` and `low`.
A3D_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long long bytes = (unsigned long long)high << 32 | low;
  unsigned result = 0;
  for (int place = 0; place < 4; place++)
    result |= unsigned(bytes >> 8 * (selector >> 4 * place & 7) & 0xff) << 8 * place;
  return result;
}

// The forms that end in c clamp the distance to 32, and the others wrap it.
A3D_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned distance) {
  return ((unsigned long long)high << 32 | low) << min(distance, 32u) >> 32;
}
A3D_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned distance) {
  return unsigned(((unsigned long long)high << 32 | low) >> min(distance, 32u));
}
A3D_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned distance) {
  return __funnelshift_lc(low, high, distance & 31);
}
A3D_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned distance) {
  return __funnelshift_rc(low, high, distance & 31);
}

// By halves, since the hardware's integers end at 64 bits.
A3D_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  unsigned long long aLow = unsigned(a), aHigh = a >> 32, bLow = unsigned(b), bHigh = b >> 32;
  unsigned long long first = aHigh * bLow + (aLow * bLow >> 32);
  unsigned long long second = aLow * bHigh + unsigned(first);
  return aHigh * bHigh + (first >> 32) + (second >> 32);
}
A3D_DEVICE long long __mul64hi(long long a, long long b) { return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }

// Means, rounded down or up.
A3D_DEVICE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
A3D_DEVICE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
A3D_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
A3D_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }

// The dot product of four bytes, added to a sum.
A3D_DEVICE int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum = unsigned(sum) + (signed char)(a >> shift) * (signed char)(b >> shift);
  return sum;
}
A3D_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += (a >> shift & 0xff) * (b >> shift & 0xff);
  return sum;
}

A3D_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
A3D_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
A3D_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
A3D_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
A3D_DEVICE int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
A3D_DEVICE int __ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
A3D_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
A3D_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
A3D_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
A3D_DEVICE int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8); }
A3D_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
A3D_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
A3D_DEVICE unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
A3D_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }

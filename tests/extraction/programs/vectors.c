/* SSE, AVX2 and FMA intrinsics, and GCC's vector types. The processor's own results are the reference. */
#include <immintrin.h>

#include "random.h"

#define TARGET __attribute__((target("avx2,fma")))
#define PUT(v) _mm256_storeu_si256((__m256i *)(whole + 8 * w++), v)
#define PUT_PD(v) _mm256_storeu_pd(wide + 4 * d++, v)
#define PUT_PS(v) _mm256_storeu_ps(single + 8 * s++, v)
typedef short Shorts __attribute__((vector_size(32)));

TARGET int kernel(const int *in, const double *x, const float *y, int *whole, double *wide, float *single) {
  int w = 0, d = 0, s = 0;
  __m256i a = _mm256_loadu_si256((const __m256i *)in), b = _mm256_loadu_si256((const __m256i *)(in + 8));
  __m256i places = _mm256_and_si256(a, _mm256_set1_epi32(7));
  PUT(_mm256_madd_epi16(a, b)), PUT(_mm256_sad_epu8(a, b)), PUT(_mm256_adds_epi16(a, b)), PUT(_mm256_subs_epu16(a, b));
  PUT(_mm256_packs_epi32(_mm256_srai_epi32(a, 15), b)), PUT(_mm256_hsub_epi32(a, b)), PUT(_mm256_mulhrs_epi16(a, b));
  PUT(_mm256_srlv_epi32(a, _mm256_and_si256(b, _mm256_set1_epi32(63)))), PUT(_mm256_slli_epi64(a, 5));
  PUT(_mm256_permutevar8x32_epi32(b, a)), PUT(_mm256_abs_epi32(_mm256_max_epi32(a, b))), PUT(_mm256_mul_epu32(a, b));
  PUT(_mm256_i32gather_epi32(in, places, 4)), PUT(_mm256_maskload_epi32(in + 1, b)), PUT((__m256i)((Shorts)a * (Shorts)b >> 3));
  PUT(_mm256_castsi128_si256(_mm_shuffle_epi8(_mm256_castsi256_si128(a), _mm256_extracti128_si256(b, 1))) & _mm256_set_epi64x(0, 0, -1, -1));

  __m256d p = _mm256_loadu_pd(x), q = _mm256_loadu_pd(x + 4), less = _mm256_cmp_pd(p, q, _CMP_LT_OQ);
  PUT_PD(_mm256_fmadd_pd(p, q, _mm256_loadu_pd(x + 8))), PUT_PD(_mm256_hadd_pd(p, q)), PUT_PD(_mm256_addsub_pd(p, q));
  PUT_PD(_mm256_blendv_pd(p, _mm256_min_pd(p, -q), less)), PUT_PD(_mm256_and_pd(less, q)), PUT_PD(_mm256_floor_pd(p));
  PUT_PD(_mm256_sqrt_pd(_mm256_andnot_pd(_mm256_set1_pd(-0.0), p))), PUT_PD(_mm256_permute4x64_pd(p, 0x1b));

  __m256 u = _mm256_loadu_ps(y), v = _mm256_loadu_ps(y + 8);
  PUT_PS(_mm256_fnmadd_ps(u, v, u)), PUT_PS(_mm256_dp_ps(u, v, 0xe5)), PUT_PS(_mm256_shuffle_ps(u, v, 0x9c));
  PUT(_mm256_cvtps_epi32(u));
  return _mm256_movemask_pd(less) + 16 * _mm_movemask_epi8(_mm256_castsi256_si128(_mm256_cmpgt_epi8(a, b)));
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  for (int call = 0; call < 4; call++) {
    int in[16], whole[17 * 8];
    double x[12], wide[8 * 4];
    float y[16], single[3 * 8];
    for (int i = 0; i < 16; i++) in[i] = draw() << 12 ^ draw(), y[i] = (int)(draw() - 8000000) / 7777.0;
    for (int i = 0; i < 12; i++) x[i] = (int)(draw() - 8000000) / 7777.0;
    printf("%d\n", kernel(in, x, y, whole, wide, single));
    for (int i = 0; i < 17 * 8; i++) printf("%d %a %a\n", whole[i], wide[i % 32], single[i % 24]);
  }
}

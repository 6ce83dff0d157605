// Operands for which a GPU does not do what the same C++ does on x86. Each line is two of them and their results.
#include <climits>
#include <cmath>
#include <cstdio>

template <class T> struct Case {
  T a, b, results[4];
};

template <class T> __global__ void divide(Case<T> *cases) {
  // Read twice, since nvcc would derive the remainder from the quotient, which gives the dividend where b is 0.
  volatile Case<T> &own = cases[threadIdx.x];
  own.results[0] = own.a / own.b;
  own.results[1] = own.a % own.b;
}

__global__ void shift(Case<long long> *cases) {
  Case<long long> &own = cases[threadIdx.x];
  own.results[0] = own.a << own.b;
  own.results[1] = own.a >> own.b;
  own.results[2] = (unsigned long long)own.a >> own.b;
  own.results[3] = int(own.a) << own.b;
}

__global__ void fastDivide(Case<float> *cases) {
  Case<float> &own = cases[threadIdx.x];
  own.results[0] = __fdividef(own.a, own.b);
  own.results[1] = fdividef(own.a, own.b);
}

__global__ void fastPower(Case<float> *cases) {
  Case<float> &own = cases[threadIdx.x];
  own.results[0] = __powf(own.a, own.b);
  own.results[1] = powf(own.a, own.b);
}

template <class T> void print(T x) { printf(" %lld", (long long)x); }
// The sign of a NaN and the last digits are each machine's own.
void print(float x) { printf(" %.4g", std::isnan(x) ? NAN : x); }

template <class T, int COUNT> void show(const char *name, void (*kernel)(Case<T> *), int results, const Case<T> (&given)[COUNT]) {
  Case<T> *cases, back[COUNT];
  cudaMalloc(&cases, sizeof given);
  cudaMemcpy(cases, given, sizeof given, cudaMemcpyHostToDevice);
  kernel<<<1, COUNT>>>(cases);
  cudaMemcpy(back, cases, sizeof back, cudaMemcpyDeviceToHost);
  for (Case<T> &each : back) {
    printf("%s", name), print(each.a), print(each.b), printf(":");
    for (int i = 0; i < results; i++)
      print(each.results[i]);
    puts("");
  }
}

int main() {
  constexpr long long HIGH = 1LL << 32;
  show<int>("int", divide<int>, 2, {{7, 0}, {-7, 0}, {0, 0}, {INT_MIN, -1}, {7, -1}, {INT_MIN, 3}});
  show<unsigned>("unsigned", divide<unsigned>, 2, {{7, 0}, {1u << 31, UINT_MAX}});
  show<long long>("long", divide<long long>, 2, {{HIGH, 0}, {-7, 0}, {LLONG_MIN, -1}, {-7, 2}});
  show<long long>("shift", shift, 4, {{-5, 1}, {-5, 64}, {-5, -1}, {-5, HIGH}, {-5, HIGH + 2}, {-5, HIGH + 64}});
  show<float>("divide", fastDivide, 2, {{1, 3}, {1e30f, 0x1p126f}, {1e30f, 2e38f}, {1e30f, -2e38f}, {INFINITY, 2e38f}, {1, 0}});
  show<float>("power", fastPower, 2, {{2, 3}, {9, 0.5f}, {-2, 2}, {0, 0}, {0, 2}, {0, -1}, {1, INFINITY}, {INFINITY, 0}});
}

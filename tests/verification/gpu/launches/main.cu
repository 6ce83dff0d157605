// A kernel with each kind of parameter and memory that a launch has to rebuild.
#include <cstdio>

struct Rows {
  double scale[3];
  float **rows;
};

__constant__ float weights[2];

static __global__ void blend(char sign, float4 bias, Rows in, float *out) {
  extern __shared__ float mirrored[];
  const float steps[] = {3, 1, 4, 1}; // clang keeps these in a variable, for which nvcc has no symbol.
  mirrored[blockDim.x - 1 - threadIdx.x] = in.rows[blockIdx.y][threadIdx.x] * weights[blockIdx.y] + steps[threadIdx.x % 4];
  __syncthreads();
  out[blockIdx.y * blockDim.x + threadIdx.x] = sign * mirrored[threadIdx.x] * in.scale[2] + bias.y * bias.w + SHIFT;
}

int main() {
  float *data, **rows, given[] = {2, 5};
  cudaMallocManaged(&data, 32 * sizeof *data);
  cudaMallocManaged(&rows, 2 * sizeof *rows);
  cudaMemcpyToSymbol(weights, given, sizeof given);
  rows[0] = data + 8, rows[1] = data;
  for (int round = 1; round <= 3; round++) {
    for (int i = 0; i < 16; i++)
      data[i] = i * round;
    blend<<<dim3(1, 2), 8, 8 * sizeof(float)>>>(-1, {1, 2, 3, 4}, {{0, 0, 0.5}, rows}, data + 16);
    cudaDeviceSynchronize();
    printf("%g %g\n", data[16], data[31]);
  }
}

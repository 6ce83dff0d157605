// Bodies that attract one another. Usage: nbody SEED
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BODIES = 96, STEPS = 40, TILE = 64;
constexpr float SOFTENING = 0.05f, STEP = 0.01f;

// Each block copies the bodies (x, y, z and mass) to shared memory a tile at a time. Each warp adds up its potential.
__global__ void attract(const float4 *bodies, float3 *pulls, float *potential, int count) {
  __shared__ float4 tile[TILE];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[min(i, count - 1)];
  float3 pull = make_float3(0, 0, 0);
  float depth = 0;
  for (int first = 0; first < count; first += TILE) {
    int size = min(TILE, count - first);
    if (threadIdx.x < size)
      tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < size; j++) {
      float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
      float well = tile[j].w * inverse, strength = well * inverse * inverse;
      pull.x += dx * strength;
      pull.y += dy * strength;
      pull.z += dz * strength;
      depth += well;
    }
    __syncthreads();
  }
  float energy = 0;
  if (i < count) {
    pulls[i] = pull;
    energy = -0.5f * own.w * depth;
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    energy += __shfl_down_sync(0xffffffff, energy, distance);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(potential, energy);
}

__global__ void advance(float4 *bodies, float3 *speeds, const float3 *pulls, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  bodies[i].x += STEP * (speeds[i].x += STEP * pulls[i].x);
  bodies[i].y += STEP * (speeds[i].y += STEP * pulls[i].y);
  bodies[i].z += STEP * (speeds[i].z += STEP * pulls[i].z);
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

int main(int count, char **words) {
  unsigned state = count > 1 ? std::atoi(words[1]) : 1;
  auto uniform = [&] { return ((state = state * 1664525 + 1013904223) >> 8) / float(1 << 24); };
  std::vector<float4> start(BODIES);
  for (float4 &body : start)
    body = {2 * uniform() - 1, 2 * uniform() - 1, 2 * uniform() - 1, (0.5f + uniform()) / BODIES};

  float4 *bodies;
  float3 *speeds, *pulls;
  float *potential;
  check(cudaMalloc(&bodies, BODIES * sizeof *bodies));
  check(cudaMalloc(&speeds, BODIES * sizeof *speeds));
  check(cudaMalloc(&pulls, BODIES * sizeof *pulls));
  check(cudaMalloc(&potential, sizeof *potential));
  check(cudaMemcpy(bodies, start.data(), BODIES * sizeof *bodies, cudaMemcpyHostToDevice));
  check(cudaMemset(speeds, 0, BODIES * sizeof *speeds));

  int blocks = (BODIES + TILE - 1) / TILE;
  for (int step = 0; step < STEPS; step++) {
    check(cudaMemset(potential, 0, sizeof *potential));
    attract<<<blocks, TILE>>>(bodies, pulls, potential, BODIES);
    advance<<<blocks, TILE>>>(bodies, speeds, pulls, BODIES);
    check(cudaGetLastError());
    float energy;
    check(cudaMemcpy(&energy, potential, sizeof energy, cudaMemcpyDeviceToHost));
    if (step % 5 == 0)
      std::printf("%.6f\n", energy);
  }
}

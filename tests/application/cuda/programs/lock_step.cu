// Warp-synchronous idioms, none with a barrier. Each is wrong if the threads of a warp run one after another.
template <class Cell> __device__ void reduce(Cell *cells, int t) {
  cells[t] += cells[t + 32];
  cells[t] += cells[t + 16];
  cells[t] += cells[t + 8];
  cells[t] += cells[t + 4];
  cells[t] += cells[t + 2];
  cells[t] += cells[t + 1];
}

template <class Cell> __global__ void sharedSum(int *values) {
  __shared__ int cells[64];
  int t = threadIdx.x;
  cells[t] = values[t];
  __syncthreads();
  if (t < 32)
    reduce<Cell>(cells, t);
  if (t == 0)
    values[0] = cells[0];
}

__global__ void globalSum(int *values) { reduce<volatile int>(values, threadIdx.x); }

__global__ void loopedSum(int *values) {
  extern __shared__ int cells[];
  int t = threadIdx.x;
  cells[t] = values[t];
  for (int half = 16; half; half /= 2)
    if (t < half)
      cells[t] += cells[t + half];
  values[t] = cells[0];
}

// The barrier is there, but the read and the write are not kept apart.
__global__ void scan(int *values) {
  __shared__ int cells[32];
  int t = threadIdx.x;
  cells[t] = values[t];
  for (int distance = 1; __syncthreads(), distance < 32; distance *= 2)
    if (t >= distance)
      cells[t] += cells[t - distance];
  values[t] = cells[t];
}

__global__ void broadcast(int *values) {
  __shared__ int chosen[2];
  int t = threadIdx.x;
  if (t % 32 == 31)
    chosen[t / 32] = values[t];
  values[t] = chosen[t / 32];
}

__global__ void flag(int *values) {
  __shared__ int found;
  found = 0;
  if (values[threadIdx.x] == 5)
    found = 1;
  __syncthreads();
  values[threadIdx.x] = found;
}

__global__ void counted(int *values) {
  __shared__ int count;
  count = 0;
  atomicAdd(&count, 2);
  values[threadIdx.x] = count;
}

__global__ void shifted(int *values) {
  __shared__ int4 cells[33];
  int t = threadIdx.x;
  cells[t] = make_int4(values[t], 0, 0, 0);
  __syncthreads();
  cells[t + 1] = cells[t];
  __syncthreads();
  values[t] = cells[t + 1].x;
}

__global__ void throughTable(int *values) {
  __shared__ int one[32], other[32];
  int t = threadIdx.x, *tables[] = {one, other};
  int *cells = tables[values[0] < 0];
  cells[t] = values[t + 1];
  values[t + 1] = cells[31 - t];
}

// The values start as 0, 1, 2 and so on.
void check(const char *name, void (*kernel)(int *), int threads, int index, int expected) {
  int *values;
  cudaMallocManaged(&values, 64 * sizeof *values);
  for (int i = 0; i < 64; i++)
    values[i] = i;
  kernel<<<1, threads, 32 * sizeof(int)>>>(values);
  printf("%s %s\n", name, values[index] == expected ? "right" : "wrong");
}

int main() {
  check("volatile_sum", sharedSum<volatile int>, 64, 0, 2016);
  check("plain_sum", sharedSum<int>, 64, 0, 2016);
  check("global_sum", globalSum, 32, 0, 2016);
  check("looped_sum", loopedSum, 32, 0, 496);
  check("scan", scan, 32, 31, 496);
  check("broadcast", broadcast, 64, 32, 63);
  check("flag", flag, 32, 0, 1);
  check("counted", counted, 32, 0, 64);
  check("shifted", shifted, 32, 31, 31);
  check("through_table", throughTable, 32, 1, 32);
}

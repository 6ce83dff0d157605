// The runtime API, and the calls that clang's host code makes to register and launch kernels.
#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "device.h"

using namespace a3d;

namespace {

thread_local cudaError_t lastError;

cudaError_t noted(cudaError_t status) { return status ? lastError = status : status; }

template <class T> cudaError_t answer(T *place, T value) {
  if (!place)
    return noted(cudaErrorInvalidValue);
  *place = value;
  return cudaSuccess;
}

// What is known of each kernel or variable, by its address in host code. A missing one gives zero.
template <class Value> class Registry {
public:
  static void add(const void *address, Value value) {
    std::lock_guard held(own().lock);
    own().values[address] = value;
  }
  static Value find(const void *address) {
    std::lock_guard held(own().lock);
    auto found = own().values.find(address);
    return found == own().values.end() ? Value() : found->second;
  }

private:
  static Registry &own() {
    static auto *registry = new Registry;
    return *registry;
  }
  std::mutex lock;
  std::map<const void *, Value> values;
};
using Kernels = Registry<Entry>;
using Variables = Registry<size_t>;
using LaunchBounds = Registry<int>;

int property(int number) {
  int value = 0;
  attribute(&value, number);
  return value;
}

int mostThreads(const void *kernel) {
  int bound = LaunchBounds::find(kernel), most = property(cudaDevAttrMaxThreadsPerBlock);
  return bound > 0 ? std::min(bound, most) : most;
}

cudaError_t checkSymbol(const void *symbol, size_t offset, size_t bytes) {
  size_t size = Variables::find(symbol);
  return noted(!size ? cudaErrorInvalidSymbol : offset > size || bytes > size - offset ? cudaErrorInvalidValue : cudaSuccess);
}

struct Configuration {
  dim3 grid, block;
  size_t sharedBytes;
  cudaStream_t stream;
};

// A stack, since working out one launch's arguments may launch another kernel.
thread_local std::vector<Configuration> configurations;

} // namespace

extern "C" {

void **__cudaRegisterFatBinary(void *image) { return static_cast<void **>(image); }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
// The translator has put the kernel's entry in place of its name.
void __cudaRegisterFunction(void **, const void *stub, Entry entry, const char *, int bound) {
  Kernels::add(stub, entry);
  LaunchBounds::add(stub, bound);
}
// The host and the device share a texture's variable, so there is nothing to connect.
void __cudaRegisterTexture() {}
void __cudaRegisterVar(void **, const void *variable, const char *, const char *, int, size_t bytes) {
  Variables::add(variable, bytes);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  configurations.push_back({grid, block, sharedBytes, stream});
  return 0;
}

void __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes, cudaStream_t *stream) {
  const Configuration &last = configurations.back();
  *grid = last.grid, *block = last.block, *sharedBytes = last.sharedBytes, *stream = last.stream;
  configurations.pop_back();
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes, cudaStream_t) {
  Entry entry = Kernels::find(kernel);
  return noted(entry ? launch(entry, arguments, grid, block, sharedBytes) : cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t sharedBytes) {
  if (!Kernels::find(kernel))
    return noted(cudaErrorInvalidDeviceFunction);
  if (threads <= 0)
    return noted(cudaErrorInvalidValue);
  size_t room = property(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  size_t byThreads = threads > mostThreads(kernel) ? 0 : property(cudaDevAttrMaxThreadsPerMultiProcessor) / threads;
  return answer(blocks, int(std::min(byThreads, room / std::max<size_t>(sharedBytes, 1))));
}

// Nothing here runs short of registers, so the largest block that is allowed is as good as any.
cudaError_t a3d_cuda_suggest_block(int *blocks, int *threads, const void *kernel, size_t sharedBytes, int most) {
  int size = most > 0 ? std::min(most, mostThreads(kernel)) : mostThreads(kernel);
  cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, size, sharedBytes);
  return status ? status : answer(threads, size);
}

long long clock64() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void a3d_cuda_refuse(const char *message) { a3d_cuda_fail(message); }

cudaError_t cudaPeekAtLastError() { return lastError; }
cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }

const char *cudaGetErrorName(cudaError_t error) {
#define NAME(name, driver, number, text) error == number ? "cudaError" #name:
#define OTHER(name, number) error == number ? "cudaError" #name:
  return A3D_ERRORS(NAME) A3D_OTHER_RUNTIME_ERRORS(OTHER) error ? "cudaErrorUnknown" : "cudaSuccess";
}

const char *cudaGetErrorString(cudaError_t error) {
#define TEXT(name, driver, number, text) error == number ? text:
  return A3D_ERRORS(TEXT) A3D_OTHER_RUNTIME_ERRORS(OTHER) error ? cudaGetErrorString(cudaErrorUnknown) : "no error";
}

cudaError_t cudaDriverGetVersion(int *version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int *version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int *count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int *device) { return answer(device, 0); }
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *) { return answer(device, 0); }
cudaError_t cudaSetDevice(int device) { return noted(device ? cudaErrorInvalidDevice : cudaSuccess); }

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr number, int device) {
  return noted(device ? cudaErrorInvalidDevice : attribute(value, number));
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  cudaDeviceProp &all = *properties = {};
  std::strcpy(all.name, DEVICE_NAME);
  all.totalGlobalMem = MEMORY_BYTES;
  all.sharedMemPerBlock = property(cudaDevAttrMaxSharedMemoryPerBlock);
  all.sharedMemPerBlockOptin = property(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  all.totalConstMem = property(cudaDevAttrTotalConstantMemory);
  all.memPitch = property(cudaDevAttrMaxPitch);
  all.textureAlignment = property(cudaDevAttrTextureAlignment);
  all.maxThreadsPerBlock = property(cudaDevAttrMaxThreadsPerBlock);
  for (int axis = 0; axis < 3; axis++) {
    all.maxThreadsDim[axis] = property(cudaDevAttrMaxBlockDimX + axis);
    all.maxGridSize[axis] = property(cudaDevAttrMaxGridDimX + axis);
  }
  all.maxThreadsPerMultiProcessor = property(cudaDevAttrMaxThreadsPerMultiProcessor);
  all.multiProcessorCount = property(cudaDevAttrMultiProcessorCount);
  all.major = property(cudaDevAttrComputeCapabilityMajor);
  all.minor = property(cudaDevAttrComputeCapabilityMinor);
  all.warpSize = property(cudaDevAttrWarpSize);
  all.regsPerBlock = property(cudaDevAttrMaxRegistersPerBlock);
  all.clockRate = property(cudaDevAttrClockRate);
  all.memoryClockRate = property(cudaDevAttrMemoryClockRate);
  all.memoryBusWidth = property(cudaDevAttrGlobalMemoryBusWidth);
  all.l2CacheSize = property(cudaDevAttrL2CacheSize);
  all.canMapHostMemory = property(cudaDevAttrCanMapHostMemory);
  all.unifiedAddressing = property(cudaDevAttrUnifiedAddressing);
  all.managedMemory = property(cudaDevAttrManagedMemory);
  return cudaSetDevice(device);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) { return noted(allocate(pointer, bytes)); }
cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaMallocHost(void **pointer, size_t bytes) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned) { return answer(pointer, host); }
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  return noted(allocateRows(pointer, pitch, width, height));
}

cudaError_t cudaFree(void *pointer) { return noted(release(pointer)); }
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaFreeHost(void *pointer) { return cudaFree(pointer); }

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  *available = *total = MEMORY_BYTES;
  return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
  if (!isValid(to, bytes))
    return noted(cudaErrorInvalidValue);
  std::memset(to, byte, bytes);
  return cudaSuccess;
}
cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t) { return cudaMemset(to, byte, bytes); }

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
  if (width > pitch || (height && !isValid(to, (height - 1) * pitch + width)))
    return noted(cudaErrorInvalidValue);
  for (size_t row = 0; row < height; row++)
    std::memset(static_cast<char *>(to) + row * pitch, byte, width);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) { return noted(copy(to, from, bytes)); }
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind) {
  return noted(copyRows(to, toPitch, from, fromPitch, width, height));
}
cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy2D(to, toPitch, from, fromPitch, width, height, kind);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  cudaError_t status = checkSymbol(symbol, offset, bytes);
  return status ? status : cudaMemcpy((char *)symbol + offset, from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  cudaError_t status = checkSymbol(symbol, offset, bytes);
  return status ? status : cudaMemcpy(to, (const char *)symbol + offset, bytes, kind);
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  cudaError_t status = checkSymbol(symbol, 0, 0);
  return status ? status : answer(address, const_cast<void *>(symbol));
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  cudaError_t status = checkSymbol(symbol, 0, 0);
  return status ? status : answer(bytes, Variables::find(symbol));
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return answer(stream, new CUstream_st); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return delete stream, cudaSuccess; }

cudaError_t cudaEventCreate(cudaEvent_t *event) { return answer(event, new CUevent_st); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) { return answer(event, {std::chrono::steady_clock::now()}); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start || !end)
    return noted(cudaErrorInvalidValue);
  return answer(milliseconds, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

#define IDLE(name, ...)                                                                                                \
  cudaError_t name(__VA_ARGS__) { return cudaSuccess; }
A3D_IDLE_RUNTIME_CALLS(IDLE)
}

// The driver API. A module is a shared library, and its image is a short text that says where that library is.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <string>

#include "cuda.h"
#include "device.h"

using namespace a3d;

namespace {

// As image.py writes it.
constexpr char IMAGE_START[] = "// a3d CUDA module ";

// A row of the table that the translator adds to a module. Kernels have no size.
struct Export {
  const char *name;
  void *address;
  size_t bytes;
};

const Export *find(CUmodule module, const char *name, bool kernel) {
  for (auto *row = static_cast<const Export *>(dlsym(module, "a3d_cuda_exports")); row && row->name; row++)
    if (!std::strcmp(row->name, name) && kernel == !row->bytes)
      return row;
  return nullptr;
}

// Both APIs number their errors alike.
CUresult result(cudaError_t status) { return CUresult(status); }

void *at(CUdeviceptr address) { return reinterpret_cast<void *>(address); }

template <class T> CUresult fill(CUdeviceptr to, T value, size_t count) {
  if (count > MEMORY_BYTES || !isValid(at(to), count * sizeof value))
    return CUDA_ERROR_INVALID_VALUE;
  std::fill_n(static_cast<T *>(at(to)), count, value);
  return CUDA_SUCCESS;
}

} // namespace

extern "C" {

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAME(runtime, name, number, text) error == number ? "CUDA_ERROR_" #name:
#define OTHER(name, number) error == number ? "CUDA_ERROR_" #name:
  *name = A3D_ERRORS(NAME) A3D_OTHER_DRIVER_ERRORS(OTHER) error ? "CUDA_ERROR_UNKNOWN" : "CUDA_SUCCESS";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = cudaGetErrorString(cudaError_t(error));
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return result(cudaDriverGetVersion(version)); }
CUresult cuDeviceGetCount(int *count) { return result(cudaGetDeviceCount(count)); }
CUresult cuDeviceGet(CUdevice *device, int number) { return (*device = number) ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice) { return std::snprintf(name, room, "%s", DEVICE_NAME), CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute number, CUdevice) { return result(attribute(value, number)); }
CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice) {
  attribute(major, cudaDevAttrComputeCapabilityMajor);
  return result(attribute(minor, cudaDevAttrComputeCapabilityMinor));
}
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return cuMemGetInfo(bytes, bytes); }
CUresult cuCtxCreate(CUcontext *context, unsigned, CUdevice device) { return cuDevicePrimaryCtxRetain(context, device); }

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  static char only;
  *context = reinterpret_cast<CUcontext>(&only);
  return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pointer, size_t bytes) { return result(allocate(pointer, bytes)); }
CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned) { return cuMemAllocHost(pointer, bytes); }
CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes) { return cuMemAllocHost(reinterpret_cast<void **>(pointer), bytes); }
CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t bytes, unsigned) { return cuMemAlloc(pointer, bytes); }
CUresult cuMemAllocPitch(CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height, unsigned) {
  return result(allocateRows(reinterpret_cast<void **>(pointer), pitch, width, height));
}
CUresult cuMemFreeHost(void *pointer) { return result(release(pointer)); }
CUresult cuMemFree(CUdeviceptr pointer) { return cuMemFreeHost(at(pointer)); }
CUresult cuMemGetInfo(size_t *available, size_t *total) { return result(cudaMemGetInfo(available, total)); }

#define TRANSFER(name, action, ...)                                                                                    \
  CUresult name(__VA_ARGS__) { return action; }                                                                        \
  CUresult name##Async(__VA_ARGS__, CUstream) { return action; }

TRANSFER(cuMemcpyHtoD, result(copy(at(to), from, bytes)), CUdeviceptr to, const void *from, size_t bytes)
TRANSFER(cuMemcpyDtoH, result(copy(to, at(from), bytes)), void *to, CUdeviceptr from, size_t bytes)
TRANSFER(cuMemcpyDtoD, result(copy(at(to), at(from), bytes)), CUdeviceptr to, CUdeviceptr from, size_t bytes)
TRANSFER(cuMemsetD8, fill(to, value, count), CUdeviceptr to, unsigned char value, size_t count)
TRANSFER(cuMemsetD16, fill(to, value, count), CUdeviceptr to, unsigned short value, size_t count)
TRANSFER(cuMemsetD32, fill(to, value, count), CUdeviceptr to, unsigned value, size_t count)

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy) {
  if (copy->srcMemoryType == CU_MEMORYTYPE_ARRAY || copy->dstMemoryType == CU_MEMORYTYPE_ARRAY)
    return CUDA_ERROR_NOT_SUPPORTED;
  auto *from = static_cast<const char *>(copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost : at(copy->srcDevice));
  auto *to = static_cast<char *>(copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost : at(copy->dstDevice));
  return result(copyRows(to + copy->dstY * copy->dstPitch + copy->dstXInBytes, copy->dstPitch,
                         from + copy->srcY * copy->srcPitch + copy->srcXInBytes, copy->srcPitch, copy->WidthInBytes,
                         copy->Height));
}
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream) { return cuMemcpy2D(copy); }

CUresult cuStreamCreate(CUstream *stream, unsigned) { return result(cudaStreamCreate(stream)); }
CUresult cuStreamDestroy(CUstream stream) { return result(cudaStreamDestroy(stream)); }
CUresult cuEventCreate(CUevent *event, unsigned) { return result(cudaEventCreate(event)); }
CUresult cuEventDestroy(CUevent event) { return result(cudaEventDestroy(event)); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return result(cudaEventRecord(event, stream)); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return result(cudaEventElapsedTime(milliseconds, start, end));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  const char *text = static_cast<const char *>(image);
  if (std::strncmp(text, IMAGE_START, sizeof IMAGE_START - 1)) {
    std::fputs("a3d: the program loads a CUDA module that its build did not compile from source\n", stderr);
    return CUDA_ERROR_INVALID_IMAGE;
  }
  text += sizeof IMAGE_START - 1;
  size_t length = 0;
  while (text[length] && text[length] != '\n')
    length++;
  *module = static_cast<CUmodule>(dlopen(std::string(text, length).c_str(), RTLD_NOW));
  if (!*module)
    std::fprintf(stderr, "a3d: cannot load a CUDA module: %s\n", dlerror());
  return *module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) { return cuModuleLoadData(module, image); }

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  for (unsigned n = 0; n < count; n++)
    if (options[n] == CU_JIT_INFO_LOG_BUFFER || options[n] == CU_JIT_ERROR_LOG_BUFFER)
      *static_cast<char *>(values[n]) = '\0';
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *file) {
  std::string line;
  return std::getline(std::ifstream(file), line) ? cuModuleLoadData(module, line.c_str()) : CUDA_ERROR_FILE_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule module) { return module && !dlclose(module) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name) {
  const Export *row = find(module, name, true);
  *kernel = row ? static_cast<CUfunction>(row->address) : nullptr;
  return row ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  const Export *row = find(module, name, false);
  if (row && address)
    *address = reinterpret_cast<CUdeviceptr>(row->address);
  if (row && bytes)
    *bytes = row->bytes;
  return row ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream, void **arguments, void **extra) {
  if (extra)
    a3d_cuda_fail("cuLaunchKernel's `extra` is not supported; pass the kernel's arguments in the parameter before it");
  if (!kernel)
    return CUDA_ERROR_INVALID_VALUE;
  dim3 grid(gridX, gridY, gridZ), block(blockX, blockY, blockZ);
  return launch(reinterpret_cast<Entry>(kernel), arguments, grid, block, sharedBytes) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

#define IDLE(name, ...)                                                                                                \
  CUresult name(__VA_ARGS__) { return CUDA_SUCCESS; }
A3D_IDLE_DRIVER_CALLS(IDLE)
}

// Texture references that are bound to linear memory and read with tex1Dfetch. Arrays and filtering are left out.
#pragma once

#include <type_traits>

#include "a3d_cuda_primitives.h"
#include "cuda_runtime_api.h"

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone
};
enum cudaTextureReadMode { cudaReadModeElementType };
enum { cudaTextureType1D = 1 };
// A fetch from linear memory ignores these two.
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };

struct cudaChannelFormatDesc {
  int x, y, z, w; // Bits.
  cudaChannelFormatKind f;
};

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

namespace a3d_cuda {
// The type of a vector's members, or a scalar's own.
template <class T> auto channel(int) -> decltype(T::x);
template <class T> T channel(...);
} // namespace a3d_cuda

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = decltype(a3d_cuda::channel<T>(0));
  int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
  cudaChannelFormatKind kind = std::is_floating_point<Channel>::value ? cudaChannelFormatKindFloat
                               : std::is_signed<Channel>::value       ? cudaChannelFormatKindSigned
                                                                      : cudaChannelFormatKindUnsigned;
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

// The attribute makes each variable of this type one of the device, which the host sees too.
template <class T, int dimensions = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
  static_assert(dimensions == 1, "a3d has only one-dimensional textures on linear memory");
  const T *elements;
  int count;

  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

template <class T> A3D_DEVICE T tex1Dfetch(const texture<T> &source, int index) {
  return index >= 0 && index < source.count ? source.elements[index] : T();
}

template <class T>
cudaError_t cudaBindTexture(size_t *offset, const texture<T> &target, const void *memory, size_t bytes = ~0u) {
  const size_t most = 1 << 27; // Elements, at compute capability 7.0.
  texture<T> &bound = const_cast<texture<T> &>(target);
  bound.elements = static_cast<const T *>(memory);
  bound.count = int(bytes / sizeof(T) < most ? bytes / sizeof(T) : most);
  if (offset)
    *offset = 0;
  return cudaSuccess;
}
template <class T>
cudaError_t cudaBindTexture(size_t *offset, const texture<T> &target, const void *memory,
                            const cudaChannelFormatDesc &format, size_t bytes = ~0u) {
  cudaChannelFormatDesc own = cudaCreateChannelDesc<T>();
  if (__builtin_memcmp(&format, &own, sizeof own))
    a3d_cuda_refuse("a texture is bound with another channel format than that of its elements");
  return cudaBindTexture(offset, target, memory, bytes);
}
template <class T>
cudaError_t cudaBindTexture(size_t *offset, const texture<T> *target, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes = ~0u) {
  return cudaBindTexture(offset, *target, memory, *format, bytes);
}

template <class T> cudaError_t cudaUnbindTexture(const texture<T> &target) { return cudaBindTexture(0, target, 0, 0); }
template <class T> cudaError_t cudaUnbindTexture(const texture<T> *target) { return cudaUnbindTexture(*target); }

// Mutual exclusion where there can be threads.
#pragma once

#ifdef __linux__
#include <mutex>

namespace a3d {
using Mutex = std::mutex;
using Lock = std::lock_guard<Mutex>;
}  // namespace a3d
#else
namespace a3d {
struct Mutex {};
struct Lock {
  explicit Lock(Mutex &) {}
};
}  // namespace a3d
#endif

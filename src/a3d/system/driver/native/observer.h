// What a simulation learns of each call. A driver for a real card has no observer.
#pragma once

namespace a3d::host {

struct Observer {
  // Around the attempt to offload a call of the kernel with this number. `problem` is null if the card took the call.
  void (*begin)(int kernel);
  void (*end)(int kernel, const char *problem);
  // The original code has finished a call that this thread could not offload.
  void (*fell_back)(int kernel);
  // The process is ending, and no further call is offloaded.
  void (*finish)();
};

[[gnu::weak]] extern const Observer OBSERVER;

}  // namespace a3d::host

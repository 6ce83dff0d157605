// Lets a forked child of a process that uses XRT exit. Only xrt_transport.cpp includes this.
//
// XRT's destructors wait for a thread of its own, which a child does not have, so the child would hang. It must skip
// them, and still run the application's. Those of XRT's local statics lie among the application's, so they are marked as
// they are registered. Those of its globals come after this library's, where the child ends.
#pragma once
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <iostream>

namespace a3d::card {
namespace {

pid_t xrt_owner;
int exit_status = -1;
thread_local bool is_in_xrt;

bool is_forked() { return xrt_owner && getpid() != xrt_owner; }

// Before XRT's first use.
void own_xrt() {
  xrt_owner = getpid();
  on_exit([](int status, void *) { exit_status = status & 0xff; }, nullptr);
}

// Around each use.
struct InXrt {
  InXrt() { is_in_xrt = true; }
  ~InXrt() { is_in_xrt = false; }
};

struct ExitHandler {
  void (*function)(void *);
  void *argument;
};

void run_unless_forked(void *marked) {
  auto *handler = (ExitHandler *)marked;
  if (!is_forked()) handler->function(handler->argument);
}

__attribute__((destructor(101))) void end_child() {
  if (exit_status < 0 || !is_forked()) return;
  std::cout.flush();
  fflush(nullptr);
  _exit(exit_status);
}

}  // namespace
}  // namespace a3d::card

extern "C" __attribute__((visibility("default"))) int __cxa_atexit(void (*function)(void *), void *argument, void *library) noexcept {
  using namespace a3d::card;
  auto next = (decltype(&__cxa_atexit))dlsym(RTLD_NEXT, "__cxa_atexit");
  if (!is_in_xrt) return next(function, argument, library);
  return next(run_unless_forked, new ExitHandler{function, argument}, library);
}

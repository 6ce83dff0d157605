// What the transport to a simulated card counts.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace a3d::card {

struct Traffic {
  uint64_t cycles, launches, transfers, bytes_to_device, bytes_from_device;
  uint64_t simulator_ns;  // processor time that a real card and its link would not take
  uint64_t kept_bytes;    // that the DMA did not have to load
};

// Where it is counted at present.
extern Traffic *traffic;

// Gives the simulator's memory back to the system. No call may follow.
void close_simulator();

// A file that all processes of a run add to. The process ends if it cannot be mapped.
void *map_shared(const char *path, size_t bytes);

// This thread's, in nanoseconds.
uint64_t processor_time();

}  // namespace a3d::card

// Preloaded, it puts a simulated card behind XRT's no-op device. XRT itself still places the arguments, by kernel.xml.
// BRIDGE_TROUBLE=late makes a wait run out, and BRIDGE_TROUBLE=copy makes a copy throw ("large copy": one of over 1 MB).
#include <dlfcn.h>
#include <ert.h>
#include <stdio.h>
#include <string.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_kernel.h>

#include <stdexcept>

#include "registers.h"
#include "simulator.h"

using namespace a3d::card;

static const Simulator &card() {
  static auto *loaded = (const Simulator *)dlsym(dlopen(getenv("A3D_SIMULATOR"), RTLD_NOW), "a3d_simulator");
  return *loaded;
}

static bool has_trouble(const char *kind) { return getenv("BRIDGE_TROUBLE") && !strcmp(getenv("BRIDGE_TROUBLE"), kind); }

static char *board_memory;
static uint64_t board_bytes, device_address;

void xrt::bo::sync(xclBOSyncDirection direction, size_t bytes, size_t offset) {
  if (has_trouble("large copy") && bytes > 1 << 20) throw std::runtime_error("the link is down");
  if (has_trouble("copy")) throw std::runtime_error("the link is down");
  char *host = map<char *>();
  if (direction == XCL_BO_SYNC_BO_TO_DEVICE) {
    if (size() != board_bytes) board_memory = card().memory(board_bytes = size());
    device_address = address();
    memcpy(board_memory + offset, host + offset, bytes);
  } else {
    memcpy(host + offset, board_memory + offset, bytes);
  }
}

ert_cmd_state xrt::run::wait(const std::chrono::milliseconds &limit) const {
  if (has_trouble("late")) {
    fprintf(stderr, "limit %ld\n", long(limit.count()));
    return ERT_CMD_STATE_TIMEOUT;
  }
  // As XRT's scheduler does: all registers from the fifth on, and then the start.
  auto *command = (ert_start_kernel_cmd *)get_ert_packet();
  uint32_t *registers = command->data + command->extra_cu_masks;
  for (uint32_t n = 4; n < command->count - 1u - command->extra_cu_masks; n++) card().set(4 * n, registers[n]);
  // The no-op device makes its addresses up.
  if (memcmp(registers + BUFFER / 4, &device_address, 8)) return ERT_CMD_STATE_ERROR;
  card().set(BUFFER, card().address);
  card().set(BUFFER + 4, card().address >> 32);
  card().set(CONTROL, START);
  while (!(card().get(CONTROL) & DONE)) card().run(100);
  return state();
}

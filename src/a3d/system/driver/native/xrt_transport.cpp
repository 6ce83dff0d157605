// The transport to an AMD card, through XRT's native API.
//
//   A3D_XCLBIN   the device binary (default: vitis/a3d_accelerator.xclbin of the package that holds this library)
//   A3D_DEVICE   the card's index, or its PCIe address (default: 0)
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <stdexcept>
#include <string>

#include "card.h"
#include "transport.h"
#include "xrt_fork.h"

namespace a3d::card {
namespace {

// As vitis/kernel.xml numbers them.
enum Argument : int { BUFFER, KERNEL_NUMBER, SERIAL, PATIENCE, EXPECTED_BUILD };

// XRT reports by exceptions, and the application may be C. Returns whether `action` ended without one.
template <class Action> bool attempt(char *why, size_t room, Action action) {
  InXrt inside;
  try {
    action();
    return true;
  } catch (const std::exception &error) {
    snprintf(why, room, "%s", error.what());
  } catch (...) {
    snprintf(why, room, "XRT failed without saying why");
  }
  return false;
}

template <class Action> bool attempt_aloud(const char *task, Action action) {
  char why[512];
  if (attempt(why, sizeof why, action)) return true;
  say("XRT could not %s: %s", task, why);
  return false;
}

std::string chosen_xclbin() {
  if (const char *path = getenv("A3D_XCLBIN")) return path;
  Dl_info self;
  std::string library = dladdr((void *)&chosen_xclbin, &self) ? self.dli_fname : "";
  return library.substr(0, library.rfind('/') + 1) + "../vitis/a3d_accelerator.xclbin";
}

xrt::device chosen_device() {
  const char *chosen = getenv("A3D_DEVICE");
  std::string name = chosen && *chosen ? chosen : "0";
  if (name.find(':') != name.npos) return xrt::device(name);
  if (name.size() > 4 || name.find_first_not_of("0123456789") != name.npos)
    throw std::runtime_error("A3D_DEVICE is neither an index nor a PCIe address");
  return xrt::device(unsigned(std::stoi(name)));
}

class Xrt final : public Transport {
 public:
  explicit Xrt(const std::string &xclbin)
      : device(chosen_device()), kernel(device, device.load_xclbin(xclbin), "a3d_accelerator"), call(kernel) {}

  const char *obstacle() override { return is_forked() ? "XRT's handles belong to the parent of this process" : nullptr; }

  char *buffer(uint64_t bytes) override {
    // Some room to spare saves the next call an allocation, but the board may not have it.
    if (bytes > room && !allocate(bytes + bytes / 4)) allocate(bytes);
    return host_view;
  }

  bool send(uint64_t offset, uint64_t bytes) override { return finish_sending() && copy_to_card(offset, bytes); }

  // XRT's own asynchronous copy is not implemented for these cards, so a thread waits for the plain one.
  bool begin_send(uint64_t offset, uint64_t bytes) override {
    if (bytes < WORTH_A_THREAD) return send(offset, bytes);
    auto copy = [=, this] { return copy_to_card(offset, bytes); };
    return finish_sending() && attempt_aloud("start a copy", [&] { sending = std::async(std::launch::async, copy); });
  }

  bool fetch(uint64_t offset, uint64_t bytes) override {
    return attempt_aloud("copy from the card", [&] { memory.sync(XCL_BO_SYNC_BO_FROM_DEVICE, bytes, offset); });
  }

  // XRT owns the registers, so the status comes in the receipt alone.
  uint32_t launch(const Launch &launch, double seconds) override {
    // To XRT, 0 means no limit, and it passes the rest on as an int.
    std::chrono::milliseconds limit(int(std::clamp(1e3 * seconds, 1.0, double(INT_MAX))));
    bool is_done = false;
    attempt_aloud("run the call", [&] {
      call.set_arg(BUFFER, memory);
      call.set_arg(KERNEL_NUMBER, launch.kernel);
      call.set_arg(SERIAL, launch.serial);
      call.set_arg(PATIENCE, launch.patience);
      call.set_arg(EXPECTED_BUILD, launch.build);
      call.start();
      // A late call is not aborted, as that waits without a limit. The driver never uses this buffer again.
      is_done = call.wait(limit) == ERT_CMD_STATE_COMPLETED;
    });
    return is_done ? OK : NO_ANSWER;
  }

 private:
  static constexpr uint64_t WORTH_A_THREAD = 1 << 20;

  bool copy_to_card(uint64_t offset, uint64_t bytes) {
    return attempt_aloud("copy to the card", [&] { memory.sync(XCL_BO_SYNC_BO_TO_DEVICE, bytes, offset); });
  }

  bool finish_sending() { return !sending.valid() || sending.get(); }

  bool allocate(uint64_t bytes) {
    room = 0;
    host_view = nullptr;
    return attempt(nullptr, 0, [&] {
      memory = xrt::bo();  // The board may not hold both.
      memory = xrt::bo(device, bytes, kernel.group_id(BUFFER));
      host_view = memory.map<char *>();
      room = bytes;
    });
  }

  xrt::device device;
  xrt::kernel kernel;
  xrt::run call;
  xrt::bo memory;
  char *host_view = nullptr;
  uint64_t room = 0;
  std::future<bool> sending;
};

}  // namespace

Transport *open_transport(char *why, size_t room) {
  Transport *opened = nullptr;
  attempt(why, room, [&] {
    std::string xclbin = chosen_xclbin();
    if (faccessat(AT_FDCWD, xclbin.c_str(), R_OK, 0)) {
      std::string cause = strerror(errno);
      throw std::runtime_error("cannot read " + xclbin + " (" + cause + "), which vitis/build.sh makes");
    }
    own_xrt();
    opened = new Xrt(xclbin);
  });
  return opened;
}

}  // namespace a3d::card

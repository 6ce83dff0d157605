// A transport that works the accelerator's registers by itself. rtl/a3d_control.v lists them.
#pragma once
#include "a3d_call.h"
#include "transport.h"

namespace a3d::card {

enum Register : uint32_t {
  CONTROL = 0x00,
  ALLOW_INTERRUPT = 0x04,
  INTERRUPT_CAUSES = 0x08,
  INTERRUPT_STATUS = 0x0c,
  BUFFER = 0x10,
  KERNEL = 0x18,
  SERIAL = 0x1c,
  PATIENCE = 0x20,
  EXPECTED_BUILD = 0x28,
  STATUS = 0x30,
  CYCLES = 0x38,
  OWN_BUILD = 0x40,
};
enum ControlBit : uint32_t { START = 1, DONE = 2, IDLE = 4 };

class RegisterTransport : public Transport {
 public:
  uint32_t launch(const Launch &launch, double seconds) override {
    // Other hardware could do anything with a start, so it gets none.
    if (get_wide(OWN_BUILD) != launch.build) return OTHER_BUILD;
    if (!(get(CONTROL) & IDLE)) return NO_ANSWER;  // The read also clears an earlier done.
    set_wide(BUFFER, buffer_address());
    set(KERNEL, launch.kernel);
    set(SERIAL, launch.serial);
    set_wide(PATIENCE, launch.patience);
    set_wide(EXPECTED_BUILD, launch.build);
    set(CONTROL, START);
    return wait_until_done(seconds) ? get(STATUS) : NO_ANSWER;
  }

 protected:
  virtual uint32_t get(uint32_t offset) = 0;
  virtual void set(uint32_t offset, uint32_t value) = 0;
  // Where the accelerator finds the buffer.
  virtual uint64_t buffer_address() = 0;
  virtual bool wait_until_done(double seconds) = 0;

  uint64_t get_wide(uint32_t offset) { return get(offset) | uint64_t(get(offset + 4)) << 32; }
  void set_wide(uint32_t offset, uint64_t value) {
    set(offset, value);
    set(offset + 4, value >> 32);
  }
};

}  // namespace a3d::card

// How the driver reaches a card. A build has one of these.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

namespace a3d::card {

// The arguments of one start.
struct Launch {
  uint32_t kernel, serial;
  uint64_t patience, build;
  uint64_t kept_bytes = 0;  // of the arrays that are on the chip already
};

// In `kernel`, if there are any. The card refuses such a call if it has had another user meanwhile.
constexpr uint32_t RELIES_ON_CHIP = 1u << 31;

class Transport {
 public:
  // Why this process may not use the card, such as that it is a fork of the one that opened it. Null if it may.
  virtual const char *obstacle() { return nullptr; }
  // The host's view of a buffer in the board's memory that has at least this size, or null. It is aligned to 64 bytes,
  // and its earlier contents may be lost. Until this is next called, only transfers and launches change either side.
  virtual char *buffer(uint64_t bytes) = 0;
  // Makes a part of the host's view visible to the card.
  virtual bool send(uint64_t offset, uint64_t bytes) = 0;
  // As `send`, but the transfer may go on while the host gathers what follows. The next `send` waits for it, and
  // reports its failure.
  virtual bool begin_send(uint64_t offset, uint64_t bytes) { return send(offset, bytes); }
  // The reverse of `send`.
  virtual bool fetch(uint64_t offset, uint64_t bytes) = 0;
  // Starts a call on the buffer and waits for it. Gives NO_ANSWER, or else the status register, or 0 if that is unknown.
  virtual uint32_t launch(const Launch &launch, double seconds) = 0;

  // The driver needs no C++ library.
  static void *operator new(size_t size) noexcept { return malloc(size); }
  static void operator delete(void *memory) { free(memory); }

 protected:
  ~Transport() = default;  // One is never destroyed, since calls may come from exit handlers.
};

// The card, or null with the reason in `why`.
Transport *open_transport(char *why, size_t room);

}  // namespace a3d::card

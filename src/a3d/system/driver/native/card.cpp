// A call has one buffer in the board's memory, which goes to the card in one transfer and comes back in another:
//
//   receipt, header, written arrays | arrays that are only read | scratch arrays
//   <------------ fetched ---------->
//   <--------------------------- sent ------------------------->
//
// The card writes the receipt last. Nothing is taken from the buffer unless that is this call's, and clean.
#include "card.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lock.h"
#include "transport.h"

namespace a3d::card {
namespace {

constexpr uint64_t BLOCK = 64, HEADER = BLOCK;
constexpr int MOST_FAULTS = 3;      // bus errors and time-outs, after which the card is left alone
constexpr double GRACE_SECONDS = 5;  // beyond the watchdog's own limit

struct Receipt {
  uint64_t build;
  uint32_t status, serial;
};

// An array's slot of the header.
struct Place {
  uint32_t block, bytes;
};

// The ends of the buffer's parts.
struct Extents {
  uint64_t fetched, sent, all;
};

Mutex one_call_at_a_time;
Transport *transport;
uint32_t given_up;  // the status that was the reason
uint32_t serial;
int faults;

uint32_t give_up(uint32_t status, const char *problem, const char *detail = nullptr) {
  say("%s%s%s. The application runs on the processor.", problem, detail ? ": " : "", detail ? detail : "");
  __atomic_store_n(&given_up, status, __ATOMIC_RELAXED);
  return status;
}

// Calls `use` with a value of the unsigned type of this size.
template <class Use> void with_size(int bytes, Use use) {
  switch (bytes) {
    case 1: return use(uint8_t());
    case 2: return use(uint16_t());
    case 4: return use(uint32_t());
    default: return use(uint64_t());
  }
}

template <class Change> void copy(char *to, int to_bytes, const char *from, int from_bytes, uint64_t count, Change change) {
  with_size(to_bytes, [&](auto result) {
    with_size(from_bytes, [&](auto value) {
      for (uint64_t i = 0; i < count; i++) {
        memcpy(&value, from + i * sizeof value, sizeof value);
        result = change(value);
        memcpy(to + i * sizeof result, &result, sizeof result);
      }
    });
  });
}

bool is_verbatim(const Slot &slot) { return slot.bits == 8 * slot.host_bytes && slot.host_bytes == slot.card_bytes; }

// On the card, the bits above an element's own are zeros.
void narrow(const Slot &slot, char *card, const void *host, uint64_t count) {
  if (is_verbatim(slot)) return (void)memcpy(card, host, count * slot.host_bytes);
  uint64_t mask = ~0ull >> (64 - slot.bits);
  copy(card, slot.card_bytes, (const char *)host, slot.host_bytes, count, [=](uint64_t value) { return value & mask; });
}

void widen(const Slot &slot, void *host, const char *card, uint64_t count) {
  if (is_verbatim(slot)) return (void)memcpy(host, card, count * slot.host_bytes);
  uint64_t sign = uint64_t(slot.is_signed) << (slot.bits - 1);
  copy((char *)host, slot.host_bytes, card, slot.card_bytes, count, [=](uint64_t value) { return (value ^ sign) - sign; });
}

uint64_t array_bytes(const Slot &slot, const uint64_t *counts) {
  return slot.kind == SCRATCH ? slot.scratch_bytes : counts[slot.port] * slot.card_bytes;
}

// Calls `visit` with each array's slot number and offset.
template <class Visit> Extents lay_out(const Core &core, const uint64_t *counts, Visit visit) {
  uint64_t end = HEADER + BUILD.header_bytes;
  auto append = [&](Kind kind, bool written) {
    for (int n = 0; n < core.size; n++) {
      const Slot &slot = core.slots[n];
      if (slot.kind != kind || (kind == ARRAY && slot.written != written)) continue;
      visit(n, end);
      end += (array_bytes(slot, counts) + BLOCK - 1) / BLOCK * BLOCK;
    }
    return end;
  };
  return {append(ARRAY, true), append(ARRAY, false), append(SCRATCH, true)};
}

void pack(const Core &core, void *const *ports, const uint64_t *counts, char *buffer) {
  memset(buffer, 0, HEADER + BUILD.header_bytes);
  char *header = buffer + HEADER;
  for (int n = 0; n < core.size; n++)
    if (const Slot &slot = core.slots[n]; slot.kind == SCALAR) narrow(slot, header + 8 * n, ports[slot.port], 1);
  lay_out(core, counts, [&](int n, uint64_t offset) {
    const Slot &slot = core.slots[n];
    Place place = {uint32_t(offset / BLOCK), uint32_t(array_bytes(slot, counts))};
    memcpy(header + 8 * n, &place, sizeof place);
    if (slot.kind == ARRAY) narrow(slot, buffer + offset, ports[slot.port], counts[slot.port]);
  });
}

void unpack(const Core &core, void *const *ports, const uint64_t *counts, const char *buffer) {
  for (int n = 0; n < core.size; n++)
    if (const Slot &slot = core.slots[n]; slot.kind == SCALAR && slot.written)
      widen(slot, ports[slot.port], buffer + HEADER + 8 * n, 1);
  lay_out(core, counts, [&](int n, uint64_t offset) {
    const Slot &slot = core.slots[n];
    if (slot.kind == ARRAY && slot.written) widen(slot, ports[slot.port], buffer + offset, counts[slot.port]);
  });
}

uint64_t patience_of(const Core &core) {
  const char *chosen = getenv("A3D_WATCHDOG");
  uint64_t cycles = chosen ? strtoull(chosen, nullptr, 10) : 0;
  return cycles ? cycles : core.patience;
}

// Sends a packed call, waits for it and fetches its results.
uint32_t exchange(int number, const char *buffer, const Extents &extents) {
  Launch launch = {uint32_t(number), ++serial, patience_of(BUILD.cores[number]), BUILD.id};
  if (!transport->send(0, extents.sent)) return NO_ANSWER;
  if (uint32_t status = transport->launch(launch, launch.patience / (BUILD.clock_mhz * 1e6) + GRACE_SECONDS)) return status;
  if (!transport->fetch(0, extents.fetched)) return NO_ANSWER;

  Receipt receipt;
  memcpy(&receipt, buffer, sizeof receipt);
  if (!receipt.build || receipt.serial != launch.serial) return NO_ANSWER;
  return receipt.build == BUILD.id ? receipt.status : OTHER_BUILD;
}

// A failed check is the call's own matter. Anything else counts against the card.
uint32_t judge(uint32_t status) {
  if (status & OTHER_BUILD) return give_up(status, "the card holds a bitstream from another build");
  if (status & NO_ANSWER) return give_up(status, "the card did not answer");
  if (status & (BUS_ERROR | TIMEOUT) && ++faults == MOST_FAULTS)
    return give_up(status, "the card keeps failing", status & BUS_ERROR ? "bus errors" : "calls reach the limit of cycles");
  return status;
}

}  // namespace

void say(const char *format, ...) {
  if (getenv("A3D_QUIET")) return;
  char line[1200];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  fprintf(stderr, "a3d: %s\n", line);
}

bool is_given_up() { return __atomic_load_n(&given_up, __ATOMIC_RELAXED); }

uint32_t run(int number, void *const *ports, const uint64_t *counts, uint64_t *) {
  Lock held(one_call_at_a_time);
  if (given_up) return given_up;
  if (char why[512] = ""; !transport && !(transport = open_transport(why, sizeof why)))
    return give_up(NO_CARD, "there is no card to run on", why);
  if (const char *why = transport->obstacle()) return give_up(NO_CARD, "there is no card to run on", why);

  const Core &core = BUILD.cores[number];
  bool lengths_fit = true;  // with a cache line to spare in 32 bits
  Extents extents = lay_out(core, counts, [&](int n, uint64_t) { lengths_fit &= array_bytes(core.slots[n], counts) < 0xffff0000; });
  char *buffer = lengths_fit && extents.all <= BUILD.memory_bytes ? transport->buffer(extents.all) : nullptr;
  if (!buffer) return NO_MEMORY;

  pack(core, ports, counts, buffer);
  if (uint32_t status = exchange(number, buffer, extents)) return judge(status);
  unpack(core, ports, counts, buffer);
  return OK;
}

}  // namespace a3d::card

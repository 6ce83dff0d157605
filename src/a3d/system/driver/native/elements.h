// An element as a port has it and as the board's memory holds it. There, the bits above its own are zeros.
#pragma once
#include "a3d_exchange.h"
#include "card.h"

namespace a3d::card {

inline bool is_verbatim(const Slot &slot) { return slot.bits == 8 * slot.host_bytes && slot.host_bytes == slot.card_bytes; }

template <class Change> void copy(void *to, int to_bytes, const void *from, int from_bytes, uint64_t count, Change change) {
  with_size(to_bytes, [=](auto result) {
    with_size(from_bytes, [=](auto value) {
      for (uint64_t i = 0; i < count; i++) store_element<decltype(result)>(to, i, change(load_element<decltype(value)>(from, i)));
    });
  });
}

inline void narrow(const Slot &slot, char *card, const void *host, uint64_t count) {
  uint64_t mask = ~0ull >> (64 - slot.bits);
  copy(card, slot.card_bytes, host, slot.host_bytes, count, [=](uint64_t value) { return value & mask; });
}

inline void widen(const Slot &slot, void *host, const char *card, uint64_t count) {
  uint64_t sign = uint64_t(slot.is_signed) << (slot.bits - 1);
  copy(host, slot.host_bytes, card, slot.card_bytes, count, [=](uint64_t value) { return (value ^ sign) - sign; });
}

}  // namespace a3d::card
